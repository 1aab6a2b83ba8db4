import hashlib

import pytest

from endow_exp.core import hashing

CONTENT = b"model weights"
EXPECTED_DIGEST = hashlib.sha256(CONTENT).hexdigest()[:32]


@pytest.fixture
def large_file(tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "_MAX_REHASHED_BYTES", 1)
    monkeypatch.setattr(hashing, "get_user_cache_directory", lambda: tmp_path / "cache")
    path = tmp_path / "weights.bin"
    path.write_bytes(CONTENT)
    return path


def test_large_file_is_hashed_once_across_runs(large_file, monkeypatch):
    assert hashing.compute_file_digest(large_file) == EXPECTED_DIGEST
    hashing._load_file_digest.cache_clear()
    monkeypatch.delattr(hashing, "_hash_file")
    assert hashing.compute_file_digest(large_file) == EXPECTED_DIGEST


def test_large_file_is_hashed_when_the_cache_directory_is_unwritable(large_file, tmp_path):
    (tmp_path / "cache").touch()
    assert hashing.compute_file_digest(large_file) == EXPECTED_DIGEST
