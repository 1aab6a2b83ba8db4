"""Every release must read the runs and the cache that an earlier one stored. The samples are never regenerated."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import pytest
from support import get_runs
from support.format_1 import (
    AUDIO_RUN_ID,
    DISFLUENCY_RUN_ID,
    LLM_CLEANER_RUN_ID,
    ORACLE_RUN_ID,
    STORED_DIRECTORY,
    translate_arguments,
)

from endow_exp import load_results


def extract_sample(archive_name, directory):
    (directory / "mlruns/mlflow.db").unlink()
    with zipfile.ZipFile(STORED_DIRECTORY / archive_name) as archive:
        archive.extractall(directory)
    for name in ("mlruns/mlflow", "cache/cache"):
        with closing(sqlite3.connect(directory / f"{name}.db")) as database:
            database.execute("PRAGMA synchronous=OFF")
            database.executescript((directory / f"{name}.sql").read_text().replace("/FOLDER", str(directory)))
    for file in directory.glob("mlruns/artifacts/*/artifacts/record.json"):
        file.write_text(file.read_text().replace("/FOLDER", str(directory)))
    return directory


@pytest.fixture
def local_sample(working_directory):
    return extract_sample("format_1.zip", working_directory)


@pytest.fixture
def api_sample(working_directory, format_1_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    return extract_sample("format_1_api.zip", working_directory)


def rerun_sample(endow, directory):
    endow(*translate_arguments(json.loads((directory / "command.json").read_text())))


def test_format_1_runs_give_their_stored_tables(local_sample, endow):
    endow("analyze", "--experiment=endow")
    for name in ("summary.csv", "probe_scores.csv"):
        expected = pd.read_csv(local_sample / name)
        pd.testing.assert_frame_equal(pd.read_csv(local_sample / "results" / name)[expected.columns], expected)


def test_format_1_api_runs_are_analyzed(api_sample, endow):
    endow("analyze", "--experiment=endow")
    assert set(load_results(experiment="endow").summary["cleaner"]) == {"none", "llm", "nouns"}
    assert (api_sample / "results/report.html").stat().st_size > 0


def test_format_1_cache_entries_are_reused(local_sample, endow):
    assert "Removed 0 damaged" in endow("cache", "verify", "--dir=cache").out
    rerun_sample(endow, local_sample)
    metrics = get_runs()[-1].data.metrics
    # The asr keys contain the tts identity, and a cached transcript needs no clip.
    for stage in ("asr", "tags", "model"):
        assert metrics[f"needed/{stage}"] > 0
        assert metrics[f"computed/{stage}"] == 0


def test_format_1_api_completions_are_not_requested_again(api_sample, format_1_server, endow):
    rerun_sample(endow, api_sample)
    assert [run.data.metrics["computed/model"] for run in get_runs()[2:]] == [0, 0]
    assert format_1_server.requests == []


def test_format_1_api_run_reproduces(api_sample, endow):
    assert "The results match" in endow("reproduce", ORACLE_RUN_ID).out


def test_reproduction_names_stage_whose_definition_changed(api_sample, endow):
    """Format 1 scored one of the stored replies, which the reply parser classifies as unparsed."""
    endow("reproduce", LLM_CLEANER_RUN_ID, fails="first differs at the metric stage; see CHANGELOG.md")


@pytest.mark.parametrize("run_id", [AUDIO_RUN_ID, DISFLUENCY_RUN_ID])
def test_format_1_local_run_reproduces(local_sample, endow, run_id):
    assert "The results match" in endow("reproduce", run_id).out
