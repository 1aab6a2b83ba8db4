"""Opens the MLflow store: the one in the working directory, or the one that MLFLOW_TRACKING_URI names."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy import make_url
from sqlalchemy.exc import SQLAlchemyError

from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.redaction import redact_secrets
from endow_exp.tracking import mlflow_internals

logger = logging.getLogger(__name__)

LOCAL_ARTIFACTS_TAG = "endow.artifacts_beside_store"
"""Marks an experiment whose artifacts are in `get_artifact_directory`."""

MAX_SEARCH_RESULTS = 50_000
"""MLflow's upper limit for `max_results`."""

_EXPERIMENT_PAGE_SIZE = 1000
_MAX_CAUSE_LENGTH = 160
_SQLITE_PREFIX = "sqlite:///"
_SQLITE_LOCK_TIMEOUT_SECONDS = 120


def resolve_tracking_uri(uri: str | None = None) -> str:
    """Return `uri`, or else MLFLOW_TRACKING_URI, or else the default store. A SQLite path is made absolute."""
    uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE_PREFIX}mlruns/mlflow.db"
    database_path = get_database_path(uri)
    return _format_sqlite_uri(database_path.resolve()) if database_path else uri


def get_database_path(uri: str) -> Path | None:
    """Return None unless `uri` names a SQLite store."""
    return Path(make_url(uri).database or "") if uri.startswith(_SQLITE_PREFIX) else None


def get_artifact_directory(uri: str) -> Path | None:
    """Return the artifact root of endow's experiments in a SQLite store, or None for another store."""
    database_path = get_database_path(uri)
    return database_path.parent / "artifacts" if database_path else None


def create_client(uri: str, create: bool) -> MlflowClient:
    """Connect to the store. A missing SQLite database is created if `create` is true, and is an error otherwise."""
    database_path = get_database_path(uri)
    if database_path is None:
        return MlflowClient(uri)
    if not database_path.exists():
        if not create:
            raise EndowError(
                f"there are no runs in {database_path.parent}; run `endow run` here, or set MLFLOW_TRACKING_URI"
            )
        _create_database(database_path)
    return MlflowClient(f"{_format_sqlite_uri(database_path)}?timeout={_SQLITE_LOCK_TIMEOUT_SECONDS}")


def list_experiment_ids(client: MlflowClient) -> list[str]:
    page = client.search_experiments(max_results=_EXPERIMENT_PAGE_SIZE)
    experiments = list(page)
    while page.token:
        page = client.search_experiments(max_results=_EXPERIMENT_PAGE_SIZE, page_token=page.token)
        experiments += page
    return [experiment.experiment_id for experiment in experiments]


def update_artifact_locations(uri: str) -> None:
    """Rewrite the absolute artifact paths in a SQLite store, which are stale after its directory is moved or copied."""
    database_path, artifact_directory = get_database_path(uri), get_artifact_directory(uri)
    if database_path and artifact_directory:
        mlflow_internals.set_artifact_root(
            database_path, LOCAL_ARTIFACTS_TAG, artifact_directory.as_uri(), _SQLITE_LOCK_TIMEOUT_SECONDS
        )


@contextmanager
def translate_mlflow_errors(uri: str) -> Iterator[None]:
    try:
        yield
    except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
        cause = redact_secrets(format_error(error))[:_MAX_CAUSE_LENGTH]
        raise EndowError(
            f"the MLflow store at {redact_secrets(uri)} failed ({cause}); check that it is reachable and has disk "
            "space, and run the same command again: computed results are cached"
        ) from error


def _create_database(database_path: Path) -> None:
    """Create the schema in a temporary file and rename it, so that no job opens a partial one, even after a crash."""
    database_path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{database_path}.lock"):
        if database_path.exists():
            return
        logger.debug("creating the MLflow database %s", database_path)
        temporary_path = database_path.with_suffix(".draft")
        temporary_path.unlink(missing_ok=True)
        mlflow_internals.create_schema(_format_sqlite_uri(temporary_path))
        temporary_path.rename(database_path)


def _format_sqlite_uri(database_path: Path) -> str:
    """Percent-encode characters such as ? and %, which SQLAlchemy decodes."""
    return _SQLITE_PREFIX + quote(database_path.as_posix(), safe="/:")
