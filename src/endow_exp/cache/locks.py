"""Locks on the keys that are being computed. The system releases them when their process dies."""

import os
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Engine, text

if sys.platform == "win32":
    import msvcrt

    def _set_byte_lock(file: BinaryIO, offset: int, is_locked: bool) -> None:
        # The C runtime seeks to the byte, so the offset must be a valid file position. A collision only delays a key.
        file.seek(offset % 2**31)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK if is_locked else msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _set_byte_lock(file: BinaryIO, offset: int, is_locked: bool) -> None:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_locked else fcntl.LOCK_UN, 1, offset)


class KeyLocks(ABC):
    """Thread-safe. File and advisory locks are re-entrant for their owner, so a set of held keys guards them."""

    def __init__(self) -> None:
        self._mutex = threading.Lock()
        self._held_keys: set[str] = set()

    def try_acquire(self, keys: Sequence[str]) -> list[str]:
        """Locks those of `keys` that no thread or process holds, and returns them."""
        with self._mutex:
            acquired = self._try_lock([key for key in dict.fromkeys(keys) if key not in self._held_keys])
            self._held_keys.update(acquired)
        return acquired

    def release(self, keys: Sequence[str]) -> None:
        with self._mutex:
            held_keys = [key for key in dict.fromkeys(keys) if key in self._held_keys]
            self._unlock(held_keys)
            self._held_keys.difference_update(held_keys)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _try_lock(self, keys: Sequence[str]) -> list[str]: ...

    @abstractmethod
    def _unlock(self, keys: Sequence[str]) -> None: ...


@dataclass
class _LockFile:
    file: BinaryIO
    locked_keys: set[str] = field(default_factory=set)
    users: set[KeyLocks] = field(default_factory=set)


_lock_files: dict[tuple[int, Path], _LockFile] = {}
"""By process id and path. A process opens each file once, since closing any descriptor releases all its locks."""
_lock_files_mutex = threading.Lock()


class FileKeyLocks(KeyLocks):
    """One machine: a lock on one byte of a file for each key."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file_id = (os.getpid(), path.resolve())
        with _lock_files_mutex:
            if self._file_id not in _lock_files:
                _lock_files[self._file_id] = _LockFile(path.open("ab", buffering=0))
            self._lock_file = _lock_files[self._file_id]
            self._lock_file.users.add(self)

    def close(self) -> None:
        self.release(list(self._held_keys))
        with _lock_files_mutex:
            if self._lock_file.users == {self}:
                _lock_files.pop(self._file_id).file.close()
            self._lock_file.users.discard(self)

    def _try_lock(self, keys: Sequence[str]) -> list[str]:
        acquired = []
        with _lock_files_mutex:
            for key in keys:
                if key in self._lock_file.locked_keys:
                    continue
                try:
                    _set_byte_lock(self._lock_file.file, _get_lock_id(key), is_locked=True)
                except BlockingIOError, PermissionError:
                    continue
                self._lock_file.locked_keys.add(key)
                acquired.append(key)
        return acquired

    def _unlock(self, keys: Sequence[str]) -> None:
        with _lock_files_mutex:
            for key in keys:
                _set_byte_lock(self._lock_file.file, _get_lock_id(key), is_locked=False)
                self._lock_file.locked_keys.remove(key)


class PostgresKeyLocks(KeyLocks):
    """Several machines: an advisory lock for each key, held by one connection."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.connection = engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        # A machine that loses power never closes its connection; notice within two minutes.
        for setting in ("idle = 60", "interval = 10", "count = 6"):
            self.connection.exec_driver_sql(f"SET tcp_keepalives_{setting}")

    def close(self) -> None:
        self.connection.close()

    def _try_lock(self, keys: Sequence[str]) -> list[str]:
        results = self._call_lock_function("pg_try_advisory_lock", keys)
        return [key for key, is_acquired in zip(keys, results, strict=True) if is_acquired]

    def _unlock(self, keys: Sequence[str]) -> None:
        self._call_lock_function("pg_advisory_unlock", keys)

    def _call_lock_function(self, function: str, keys: Sequence[str]) -> Sequence[bool]:
        query = text(f"SELECT {function}(n) FROM unnest(CAST(:lock_ids AS bigint[])) AS n")
        return self.connection.scalars(query, {"lock_ids": [_get_lock_id(key) for key in keys]}).all()


def _get_lock_id(key: str) -> int:
    return int(key[:15], 16)
