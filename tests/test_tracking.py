import shutil
import sqlite3
from contextlib import closing

import pytest
from support import PRECOMPUTED_TRANSCRIPT_ARGS, create_mlflow_client, get_runs

from endow_exp.core.errors import EndowError
from endow_exp.tracking.run_repository import RunRepository
from endow_exp.tracking.store import resolve_tracking_uri
from endow_exp.tracking.tracker import KIND_TAG, SWEEP_TAG, Tracker


def log_job(tracker, artifact_directory):
    run_id = tracker.start_run("job", {KIND_TAG: "job", SWEEP_TAG: "sweep"})
    tracker.log_files(run_id, artifact_directory)
    tracker.finish_run(run_id, "FINISHED")
    return run_id


@pytest.mark.parametrize(("name", "is_new_store"), [("which asr? call%20study #2", True), ("100% é;a@b", False)])
def test_store_stays_inside_working_directory(tmp_path, monkeypatch, empty_store, name, is_new_store):
    working_directory = tmp_path / name
    (working_directory / "files").mkdir(parents=True)
    (working_directory / "files/note.txt").write_text("note")
    if not is_new_store:
        (working_directory / "mlruns").mkdir()
        shutil.copy(empty_store, working_directory / "mlruns")
    monkeypatch.chdir(working_directory)
    run_id = log_job(Tracker(resolve_tracking_uri(), "study"), working_directory / "files")
    (run,) = RunRepository(resolve_tracking_uri(resolve_tracking_uri())).select_runs()
    assert run.fetch_artifact("note.txt") == working_directory / "mlruns/artifacts" / run_id / "artifacts/note.txt"
    assert list(tmp_path.iterdir()) == [working_directory]


def test_runs_are_found_among_many_experiments(working_directory):
    tracker = Tracker(resolve_tracking_uri(), "oldest")
    run_id = log_job(tracker, working_directory / "examples/plugin")
    with closing(sqlite3.connect("mlruns/mlflow.db")) as database, database:
        database.executemany(
            "INSERT INTO experiments (name, lifecycle_stage, creation_time) VALUES (?, 'active', ?)",
            [(f"experiment {index}", 2**50) for index in range(1100)],
        )
    repository = RunRepository(resolve_tracking_uri())
    for selected_runs in (
        repository.select_runs(),
        repository.select_runs([run_id[:8]]),
        repository.select_runs(experiment="oldest"),
    ):
        assert [run.id for run in selected_runs] == [run_id]
    assert tracker.get_job_statuses("sweep") == {run_id: "FINISHED"}


def test_each_job_is_logged_to_its_experiment(endow, api):
    endow("run", "-m", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt", "tracking.experiment=first,2027")
    client = create_mlflow_client()
    assert [client.get_experiment(run.info.experiment_id).name for run in get_runs()] == ["first", "2027"]


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"ids": ["zzz"]}, "0 runs have an id that starts with zzz"),
        ({"ids": ["0" * 32]}, "0 runs have an id that starts with 0000"),
        ({"ids": ["a'b"]}, "invalid run id a'b"),
        ({"experiment": "other"}, "unknown experiment other"),
        ({}, "no finished runs yet"),
    ],
)
def test_selection_without_match_is_rejected(working_directory, selection, message):
    with pytest.raises(EndowError, match=message):
        RunRepository(resolve_tracking_uri()).select_runs(**selection)
