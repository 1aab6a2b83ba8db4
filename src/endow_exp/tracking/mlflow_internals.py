"""Every use of MLflow's private functions and table layout. Check both when the pinned version changes."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import create_engine, event


def create_schema(database_uri: str) -> None:
    """Create MLflow's tables in a new SQLite file, and close it. `MlflowClient` would keep its connections open."""
    from mlflow.store.db.utils import _initialize_tables  # slow to import

    engine = create_engine(database_uri)
    event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA journal_mode=MEMORY"))
    _initialize_tables(engine)  # type: ignore[no-untyped-call]
    engine.dispose()


def set_artifact_root(database_path: Path, experiment_tag: str, artifact_root_uri: str, timeout_seconds: int) -> None:
    """Point the experiments that have `experiment_tag`, and their runs, to `artifact_root_uri`."""
    is_outdated = (
        "experiment_id IN (SELECT experiment_id FROM experiments JOIN experiment_tags USING (experiment_id) "
        "WHERE key = :tag AND artifact_location != :root)"
    )
    parameters = {"tag": experiment_tag, "root": artifact_root_uri}
    with closing(sqlite3.connect(database_path, timeout=timeout_seconds)) as connection, connection:
        connection.execute(
            f"UPDATE runs SET artifact_uri = :root || '/' || run_uuid || '/artifacts' WHERE {is_outdated}", parameters
        )
        connection.execute(f"UPDATE experiments SET artifact_location = :root WHERE {is_outdated}", parameters)
