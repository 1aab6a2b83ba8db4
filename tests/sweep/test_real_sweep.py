"""One sweep on real small models. It runs once, and each test gets a copy of its directory."""

import contextlib
import io
import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import (
    AUDIO_PIPELINE_ARGS,
    ROOT,
    get_artifact_path,
    get_computed_counts,
    get_runs,
    read_artifact_rows,
    run_plan,
)

from endow_exp.cli import main

JOB_ARGS = [*AUDIO_PIPELINE_ARGS, "task.limit=3", "noise.snrs=[-10,0]"]
SWEEP_ARGS = ["-m", "cleaner=nouns,ents", *JOB_ARGS, "cache.dir=cache"]


@pytest.fixture(scope="module")
def sweep_directory(tmp_path_factory):
    """Also holds the stdout of `endow plan --json` before the sweep in plan.out, and of the sweep in run.out."""
    directory = tmp_path_factory.mktemp("sweep")
    with contextlib.chdir(directory):
        for command in (["plan", "--json"], ["run"]):
            with contextlib.redirect_stdout(io.StringIO()) as stdout:
                assert main([*command, *SWEEP_ARGS]) == 0
            Path(f"{command[0]}.out").write_text(stdout.getvalue())
    return directory


@pytest.fixture(autouse=True)
def copy_sweep_directory(sweep_directory, working_directory):
    shutil.copytree(sweep_directory, working_directory, dirs_exist_ok=True)


def read_points(cleaner):
    points = pd.read_csv(get_artifact_path(get_runs()[0], "points.csv"))
    return points[(points["metric"] == "f1") & (points["cleaner"] == cleaner)].set_index("level")


def test_plan_predicts_asr_items_and_tokens():
    plan = json.loads(Path("plan.out").read_text())
    stages, (model,) = {row["stage"]: row for row in plan["stages"]}, plan["models"]
    assert stages["asr"]["to compute"] == sum(get_computed_counts("asr"))
    token_metrics = ("spent/model/input_tokens", "spent/model/output_tokens")
    token_count = sum(run.data.metrics[name] for run in get_runs() for name in token_metrics)
    assert model["input tokens"] + model["output tokens"] == pytest.approx(token_count, rel=0.15)


def test_plan_of_a_finished_sweep_is_empty(endow):
    stages, models = run_plan(endow, *SWEEP_ARGS)
    assert stages["needed"].sum() > 0
    assert stages["to compute"].sum() == models["calls"].sum() == 0


def test_jobs_are_children_of_one_parent_run():
    (parent_run,), job_runs = get_runs("sweep"), get_runs()
    assert [run.data.tags["mlflow.parentRunId"] for run in job_runs] == [parent_run.info.run_id] * 2
    assert {run.info.status for run in (parent_run, *job_runs)} == {"FINISHED"}
    assert job_runs[0].info.run_name == "nouns · flan_t5 (flan-t5-small) · sample"


@pytest.mark.parametrize("stage", ["tts", "asr"])
def test_second_job_reuses_the_speech_stages(stage):
    first_count, second_count = get_computed_counts(stage)
    assert first_count > 0
    assert second_count == 0


def test_wer_rises_with_noise():
    wer = read_points("none")["wer"]
    assert list(wer.index) == ["reference", "dry", "0dB", "-10dB"]
    assert wer.is_monotonic_increasing
    assert wer["dry"] < 0.2
    assert wer["-10dB"] > 0.7


def test_noise_lowers_the_score_and_repairing_nouns_raises_it():
    uncleaned, cleaned = read_points("none")["score"], read_points("nouns")["score"]
    assert uncleaned["reference"] > uncleaned["-10dB"] + 0.2
    assert cleaned["-10dB"] > uncleaned["-10dB"] + 0.2


def test_metrics_and_parameters_are_logged():
    nouns_run, _ = get_runs()
    assert {"auc", "ces", "wer/0dB", "score/f1/0dB", "seconds/asr"} <= set(nouns_run.data.metrics)
    assert nouns_run.data.params["noise.snrs"] == "[-10, 0]"
    assert "CES" in Path("run.out").read_text()


def test_artifacts_are_logged():
    (parent_run,), (nouns_run, _) = get_runs("sweep"), get_runs()
    points = pd.read_csv(get_artifact_path(nouns_run, "points.csv"))
    assert list(points) == ["cleaner", "level", "wer", "metric", "score", "lower", "upper", "n", "refinement"]
    for name in ("curve.png", "transcripts.jsonl", "cleaned_transcripts.jsonl", "prompts_and_replies.jsonl", "clips"):
        assert get_artifact_path(nouns_run, name).exists()
    assert get_artifact_path(parent_run, "report.html").exists()


def test_cached_sweep_needs_no_network_and_no_model_library():
    script = """
import socket, sys
socket.socket.connect = socket.getaddrinfo = None
from endow_exp.cli import main
assert main(sys.argv[1:]) == 0
assert not {"torch", "transformers", "piper", "spacy"} & set(sys.modules)
"""
    process = subprocess.run([sys.executable, "-c", script, "run", *SWEEP_ARGS], capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")
    points = [get_artifact_path(run, "points.csv").read_text() for run in get_runs()]
    assert points[2:] == points[:2]


def test_analyze_gives_the_logged_auc(endow):
    endow("analyze")
    summary = pd.read_csv("results/summary.csv")
    assert len(summary) == 3 * 3  # cleaners times metrics
    auc = summary.query("cleaner == 'nouns' and metric == 'fuzzy'")["auc"].item()
    assert auc == pytest.approx(get_runs()[0].data.metrics["auc"], rel=1e-5)


def test_subset_gets_the_same_transcripts_without_network(endow, monkeypatch):
    conversation = read_artifact_rows(get_runs()[0], "transcripts.jsonl")[0]["conversation"]
    for file in (ROOT / "src/endow_exp/task/data").glob("sample_*.tsv"):
        header, *rows = file.read_text().splitlines(keepends=True)
        Path(file.name).write_text(header + "".join(row for row in rows if row.startswith(conversation)))
    network_calls = []
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: network_calls.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **keywords: network_calls.append(arguments))
    endow("run", *JOB_ARGS, "task.path=sample_dialogues.tsv", "task.questions=sample_questions.tsv", "cache.dir=empty")
    full_rows, _, subset_rows = (read_artifact_rows(run, "transcripts.jsonl") for run in get_runs())
    assert [row for row in full_rows if row["conversation"] == conversation] == subset_rows
    assert get_computed_counts("asr")[-1] > 0
    assert not network_calls
