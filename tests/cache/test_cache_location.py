from contextlib import closing

import pytest

from endow_exp.cache.store import Store, get_cache_url, open_store
from endow_exp.core.errors import EndowError

INVALID_URL = "invalid-url"
"""Opening it fails, which shows that a command chose the shared cache."""


def create_cache(directory):
    with closing(Store(directory)) as store:
        store.put("model", {"a" * 32: b"reply"})


def test_prune_with_dir_ignores_environment(endow, working_directory, monkeypatch):
    create_cache(working_directory / "chosen")
    create_cache(working_directory / "default")
    monkeypatch.setenv("ENDOW_CACHE_URL", INVALID_URL)
    monkeypatch.setenv("ENDOW_CACHE_DIR", "default")
    assert "Removed 1 entries" in endow("cache", "prune", "--dir=chosen", "--all").out
    assert "model" in endow("cache", "--dir=default").out
    endow("cache", "prune", "--all", fails="ENDOW_CACHE_URL must look like")


def test_cache_dir_overrides_url_unless_it_is_the_default(tmp_path, monkeypatch):
    monkeypatch.setenv("ENDOW_CACHE_URL", INVALID_URL)
    monkeypatch.setenv("ENDOW_CACHE_DIR", "default")
    assert get_cache_url(None) == get_cache_url("default") == INVALID_URL
    with closing(open_store(str(tmp_path))) as store:
        assert store.location == str(tmp_path)


@pytest.mark.parametrize(
    ("argument", "message"), [("--dir=", "--dir is empty"), ("--older-than=-30", "--older-than is -30")]
)
def test_ambiguous_prune_is_refused(endow, working_directory, monkeypatch, argument, message):
    create_cache(working_directory / "default")
    monkeypatch.setenv("ENDOW_CACHE_DIR", "default")
    endow("cache", "prune", "--all", argument, fails=message)
    assert "model" in endow("cache").out


def test_missing_cache_is_not_created(endow, working_directory):
    assert "no cache at missing" in endow("cache", "--dir=missing").out
    assert "no cache at missing" in endow("cache", "verify", "--dir=missing").out
    endow("cache", "prune", "--dir=missing", "--all", fails="no cache at missing")
    assert not (working_directory / "missing").exists()


def test_remedy_depends_on_error_code_and_not_on_path(tmp_path):
    (tmp_path / "workspace full").write_text("a file, where a directory is expected")
    with pytest.raises(EndowError, match="check that it can be reached"):
        Store(tmp_path / "workspace full")
    (tmp_path / "cache.db").write_text("plain text" * 100)
    with pytest.raises(EndowError, match=r"salvage cache\.db"):
        Store(tmp_path)
