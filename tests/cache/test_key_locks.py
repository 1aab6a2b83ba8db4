import multiprocessing
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

from endow_exp.cache import locks
from endow_exp.cache.locks import FileKeyLocks
from endow_exp.core.hashing import compute_digest

KEYS = [compute_digest(index) for index in range(50)]


def count_free_keys_in_subprocess(path):
    process = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(len(FileKeyLocks(path).try_acquire(KEYS)))
    )
    process.start()
    process.join(30)
    return process.exitcode


def test_each_key_is_locked_by_one_thread(tmp_path):
    with (
        closing(FileKeyLocks(tmp_path / "locks")) as first,
        closing(FileKeyLocks(tmp_path / "locks")) as second,
        ThreadPoolExecutor(8) as pool,
    ):
        batches = list(pool.map(lambda locks: locks.try_acquire(KEYS), [first, second] * 4))
    assert sorted(key for batch in batches for key in batch) == sorted(KEYS)


def test_another_store_of_the_process_cannot_release_locks(tmp_path):
    with closing(FileKeyLocks(tmp_path / "locks")) as owner:
        owner.try_acquire(KEYS[:20])
        with closing(FileKeyLocks(tmp_path / "locks")) as other:
            other.release(KEYS)
        assert count_free_keys_in_subprocess(tmp_path / "locks") == 30
        owner.release(KEYS[:5])
        assert count_free_keys_in_subprocess(tmp_path / "locks") == 35


def test_windows_locks_without_fcntl(tmp_path, monkeypatch):
    modes = []
    msvcrt = SimpleNamespace(LK_NBLCK="lock", LK_UNLCK="unlock", locking=lambda _, mode, size: modes.append(mode))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "fcntl", None)
        patch.setitem(sys.modules, "msvcrt", msvcrt)
        patch.setattr(sys, "platform", "win32")
        module = runpy.run_path(locks.__file__)
    with closing(module["FileKeyLocks"](tmp_path / "locks")) as key_locks:
        assert key_locks.try_acquire(KEYS[:2]) == KEYS[:2]
    assert modes == ["lock", "lock", "unlock", "unlock"]
