"""Checksummed bytes by key, in SQLite on one machine or PostgreSQL for several."""

import errno
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, cast

import platformdirs
import sqlalchemy as sql

from endow_exp.cache.locks import FileKeyLocks, KeyLocks, PostgresKeyLocks
from endow_exp.core.component import require_extra
from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.redaction import redact_secrets

CACHE_FORMAT = 1
CACHE_URL_VARIABLE = "ENDOW_CACHE_URL"
_DIRECTORY_VARIABLE = "ENDOW_CACHE_DIR"
_QUERY_KEY_COUNT = 200
_SCHEMA_LOCK = ["0" * 32]

_metadata = sql.MetaData()
_format_table = sql.Table("endow_format", _metadata, sql.Column("version", sql.Integer, nullable=False))
_entry_table = sql.Table(
    "endow_entries",
    _metadata,
    sql.Column("key", sql.String(32), primary_key=True),
    sql.Column("stage", sql.Text, nullable=False),
    sql.Column("created", sql.BigInteger, nullable=False),
    sql.Column("checksum", sql.BigInteger, nullable=False),
    sql.Column("value", sql.LargeBinary, nullable=False),
)


class StageStorageSize(NamedTuple):
    stage: str
    entry_count: int
    byte_count: int


class MissingCacheError(EndowError):
    def __init__(self, location: str) -> None:
        super().__init__(f"there is no cache at {location}; give --dir the cache.dir of your runs")


class Store:
    locks: KeyLocks

    def __init__(self, directory: Path, url: str | None = None, create: bool = True) -> None:
        self.location = f"${CACHE_URL_VARIABLE}" if url else str(directory)
        with self._translate_database_errors():
            if url:
                if not url.startswith(("postgresql://", "postgresql+psycopg://")):
                    raise EndowError(f"{CACHE_URL_VARIABLE} must look like postgresql://user@host/database")
                require_extra("psycopg", "postgres", CACHE_URL_VARIABLE)
                database_url = sql.make_url(url).set(drivername="postgresql+psycopg")
                self.engine = sql.create_engine(database_url, pool_pre_ping=True, connect_args={"connect_timeout": 10})
                self.locks = PostgresKeyLocks(self.engine)
            else:
                if not create and not (directory / "cache.db").is_file():
                    raise MissingCacheError(self.location)
                directory.mkdir(parents=True, exist_ok=True)
                database_url = sql.URL.create("sqlite", database=str(directory.resolve() / "cache.db"))
                self.engine = sql.create_engine(database_url, connect_args={"timeout": 600})
                self.locks = FileKeyLocks(directory / "claims")
            try:
                if not create and not sql.inspect(self.engine).has_table(_format_table.name):
                    raise MissingCacheError(self.location)
                self._initialize_schema()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self.locks.close()
        self.engine.dispose()

    def get(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the entries that exist and have a valid checksum."""
        query = sql.select(_entry_table.c.key, _entry_table.c.checksum, _entry_table.c.value)
        query = query.where(_entry_table.c.key.in_(sql.bindparam("keys")))
        for start in range(0, len(keys), _QUERY_KEY_COUNT):
            with self._translate_database_errors(), self.engine.connect() as connection:
                rows = connection.execute(query, {"keys": keys[start : start + _QUERY_KEY_COUNT]}).all()
            yield from ((key, value) for key, checksum, value in rows if _has_valid_checksum(key, checksum, value))

    def put(self, stage: str, values: Mapping[str, bytes]) -> None:
        if not values:
            return
        statement = sql.text(
            "INSERT INTO endow_entries VALUES (:key, :stage, :created, :checksum, :value) ON CONFLICT (key) "
            "DO UPDATE SET created = excluded.created, checksum = excluded.checksum, value = excluded.value"
        )
        now = int(time.time())
        # Sorted, so that two writers of the same keys cannot deadlock.
        rows = [
            {"key": key, "stage": stage, "created": now, "checksum": _compute_checksum(key, value), "value": value}
            for key, value in sorted(values.items())
        ]
        with self._transaction() as connection:
            connection.execute(statement, rows)

    def get_stage_sizes(self) -> list[StageStorageSize]:
        query = sql.select(_entry_table.c.stage, sql.func.count(), sql.func.sum(sql.func.length(_entry_table.c.value)))
        with self._transaction() as connection:
            return sorted(StageStorageSize(*row) for row in connection.execute(query.group_by(_entry_table.c.stage)))

    def delete_corrupt_entries(self) -> int:
        query = sql.select(_entry_table.c.key, _entry_table.c.checksum, _entry_table.c.value).execution_options(
            yield_per=200
        )
        with self._transaction() as connection:
            corrupt_keys = [row.key for row in connection.execute(query) if not _has_valid_checksum(*row)]
        with self._transaction() as connection:
            for key in corrupt_keys:
                connection.execute(_entry_table.delete().where(_entry_table.c.key == key))
        return len(corrupt_keys)

    def prune(self, stages: Sequence[str], older_than_days: float) -> int:
        """Remove the entries of these stages (of all, if none is named) that are at least that old."""
        statement = _entry_table.delete().where(_entry_table.c.created <= time.time() - older_than_days * 86400)
        with self._transaction() as connection:
            result = connection.execute(statement.where(_entry_table.c.stage.in_(stages)) if stages else statement)
        with self._translate_database_errors(), self.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM")
        return result.rowcount

    def _initialize_schema(self) -> None:
        while not self.locks.try_acquire(_SCHEMA_LOCK):
            time.sleep(0.05)
        try:
            with self._transaction() as connection:
                if self.engine.name == "sqlite":
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                _format_table.create(connection, checkfirst=True)
                version = connection.scalar(sql.select(_format_table.c.version))
                if version is None:
                    _metadata.create_all(connection)
                    connection.execute(_format_table.insert().values(version=CACHE_FORMAT))
                elif version > CACHE_FORMAT:
                    raise EndowError(
                        f"the cache at {self.location} has format {version}, and this endow reads {CACHE_FORMAT}; "
                        "upgrade endow, or set another cache.dir"
                    )
        finally:
            self.locks.release(_SCHEMA_LOCK)

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        with self._translate_database_errors(), self.engine.begin() as connection:
            yield connection

    @contextmanager
    def _translate_database_errors(self) -> Iterator[None]:
        try:
            yield
        except (sql.exc.DBAPIError, OSError) as error:
            cause = error.orig if isinstance(error, sql.exc.DBAPIError) and error.orig else error
            message = (
                f"the cache at {self.location} failed ({redact_secrets(format_error(cause))}); {_get_remedy(cause)}"
            )
            raise EndowError(message) from error


def get_cache_url(directory: str | None) -> str | None:
    """The URL of the shared cache, unless `directory` overrides it. ENDOW_CACHE_DIR is only cache.dir's default."""
    if directory and directory != os.environ.get(_DIRECTORY_VARIABLE):
        return None
    return os.environ.get(CACHE_URL_VARIABLE) or None


def open_store(directory: str | None, create: bool = True) -> Store:
    """Opens the first that is set of `directory`, ENDOW_CACHE_URL, ENDOW_CACHE_DIR and the user's cache directory."""
    path = directory or os.environ.get(_DIRECTORY_VARIABLE) or platformdirs.user_cache_path("endow") / "results"
    return Store(Path(path).expanduser(), get_cache_url(directory), create)


def _get_remedy(error: BaseException) -> str:
    # The low byte of an extended SQLite result code is the primary code.
    is_sqlite_failure = type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError)
    sqlite_code = cast(sqlite3.Error, error).sqlite_errorcode & 0xFF if is_sqlite_failure else None
    if sqlite_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return "salvage cache.db with the .recover command of sqlite3, or delete it to start afresh"
    if sqlite_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or _is_disk_full(error):
        return "free some disk space and run the same command again; finished work is kept"
    return "check that it can be reached and written, and run the same command again"


def _is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    psycopg = sys.modules.get("psycopg")  # optional, and already imported if it raised the error
    return psycopg is not None and isinstance(error, psycopg.errors.DiskFull)


def _compute_checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _has_valid_checksum(key: str, checksum: int, value: object) -> bool:
    return isinstance(value, bytes) and checksum == _compute_checksum(key, value)
