import resource
import sqlite3
from contextlib import closing

import pytest

from endow_exp.cache.store import Store
from endow_exp.core.errors import EndowError

KEYS = ["a" * 32, "b" * 32]


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "cache")) as store:
        store.put("square", {KEYS[0]: b"144", KEYS[1]: b"169"})
        yield store


def execute_sql(tmp_path, statement):
    with closing(sqlite3.connect(tmp_path / "cache/cache.db")) as connection, connection:
        connection.execute(statement)


def test_truncated_entry_is_a_cache_miss(store, tmp_path):
    execute_sql(tmp_path, f"UPDATE endow_entries SET value = substr(value, 1, 2) WHERE key = '{KEYS[0]}'")
    assert dict(store.get(KEYS)) == {KEYS[1]: b"169"}


@pytest.mark.usefixtures("store")
def test_cache_command_lists_stage_sizes(endow):
    assert endow("cache", "--dir=cache").out.split()[-3:-1] == ["square", "2"]


def test_verify_deletes_corrupt_entries(store, endow, tmp_path):
    execute_sql(tmp_path, f"UPDATE endow_entries SET value = x'00' WHERE key = '{KEYS[0]}'")
    assert " 1 " in endow("cache", "verify", "--dir=cache").out.splitlines()[0]
    assert store.get_stage_sizes()[0].entry_count == 1


def test_prune_deletes_only_the_selected_entries(store, endow):
    endow("cache", "prune", "--dir=cache", fails="--stage, --older-than or --all")
    endow("cache", "prune", "--dir=cache", "--older-than=1")
    assert len(dict(store.get(KEYS))) == 2
    endow("cache", "prune", "--dir=cache", "--stage=square")
    assert not store.get_stage_sizes()


@pytest.mark.usefixtures("store")
def test_newer_format_is_rejected(tmp_path):
    execute_sql(tmp_path, "UPDATE endow_format SET version = 2")
    with pytest.raises(EndowError, match="has format 2, and this endow reads 1; upgrade"):
        Store(tmp_path / "cache")


def test_full_disk_is_reported_and_keeps_earlier_entries(store):
    original_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, original_limits[1]))
    try:
        with pytest.raises(EndowError, match="free some disk space"):
            store.put("large", {"c" * 32: bytes(2_000_000)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)
    assert dict(store.get([*KEYS, "c" * 32])) == {KEYS[0]: b"144", KEYS[1]: b"169"}
