"""Running jobs and logging them to MLflow, on the fake components."""

import shutil
from pathlib import Path

import pandas as pd
import yaml
from support import (
    API_JOB_ARGS,
    FAKE_MODEL_ARGS,
    FAKE_PIPELINE_ARGS,
    PRECOMPUTED_TRANSCRIPT_ARGS,
    create_mlflow_client,
    get_artifact_path,
    get_runs,
    read_artifact_rows,
)
from support.processes import assert_process_succeeds, start_process

from endow_exp.cli import main

JOB_ARGS = [*PRECOMPUTED_TRANSCRIPT_ARGS, *FAKE_MODEL_ARGS]
FAULTY_CLEANER = """
class Cleaner:
    def __init__(self, divisor):
        self.divisor = divisor

    def clean(self, texts):
        1 / self.divisor
        return texts
"""


def test_fake_pipeline_gives_a_reproducible_wer_that_rises_with_noise(endow):
    endow("run", "-m", *FAKE_PIPELINE_ARGS, "noise.snrs=[0,-5]", "cache.dir=first,second")
    first_wers, second_wers = (
        [run.data.metrics[f"wer/{level}"] for level in ("dry", "0dB", "-5dB")] for run in get_runs()
    )
    assert first_wers == second_wers
    assert 0 == first_wers[0] < first_wers[1] < first_wers[2]


def test_failed_job_does_not_stop_the_sweep(endow):
    Path("faulty.py").write_text(FAULTY_CLEANER)
    assert main(["run", "-m", *JOB_ARGS, "+cleaner._target_=faulty.Cleaner", "+cleaner.divisor=1,0,3"]) == 1
    assert [run.info.status for run in get_runs()] == ["FINISHED", "FAILED", "FINISHED"]
    assert get_runs()[1].data.tags["endow.error"] == "division by zero"
    endow("analyze")
    assert set(pd.read_csv("results/summary.csv")["cleaner"]) == {"none", "Cleaner divisor=1", "Cleaner divisor=3"}


def test_hydra_chdir_does_not_affect_relative_paths(endow, working_directory):
    endow("run", "-m", *JOB_ARGS, "hydra.job.chdir=true", "cache.dir=cache")
    assert len(get_runs()) == 1
    database_directories = {path.parent for path in working_directory.rglob("*.db")}
    assert database_directories == {working_directory / "cache", working_directory / "mlruns"}


def test_long_values_and_keys_with_special_characters_are_logged(endow, api):
    prompt = "x" * 7000 + " {transcript} {question}"
    option = {"defaults": ["qa", "_self_"], "prompt": prompt, "columns": {"snr=5": "a"}}
    Path("custom/task").mkdir(parents=True)
    Path("custom/task/long.yaml").write_text(yaml.dump(option))
    endow("run", "--config-dir=custom", *API_JOB_ARGS, "task=long")
    config = yaml.safe_load(get_artifact_path(get_runs()[0], "config.yaml").read_text())
    assert (config["task"]["prompt"], config["task"]["columns"]["snr=5"]) == (prompt, "a")


def test_different_datasets_get_separate_curves(endow):
    endow("run", "-m", *JOB_ARGS, "task.limit=2,3")
    endow("analyze")
    assert pd.read_csv("results/summary.csv")["task"].nunique() == 2


def test_repeated_job_is_analyzed_once(endow):
    endow("run", *JOB_ARGS)
    endow("run", *JOB_ARGS)
    endow("analyze", "--experiment", "endow")
    assert sorted(pd.read_csv("results/summary.csv")["metric"]) == ["exact", "f1", "fuzzy"]


def test_editing_a_plugin_invalidates_its_cached_results(working_directory, api):
    module = Path("suffix.py")
    command = ["run", *API_JOB_ARGS, "+cleaner._target_=suffix.Cleaner"]
    for suffix in ("one", "two"):
        module.write_text(
            "class Cleaner:\n"
            "    def __init__(self, unused: KnownOnlyToTypeCheckers = None): ...\n"
            f"    def clean(self, texts): return [text + ' {suffix}' for text in texts]\n"
        )
        assert_process_succeeds(start_process(*command, log="log"))
    texts = [read_artifact_rows(run, "cleaned_transcripts.jsonl")[0]["text"] for run in get_runs()]
    assert [text.split()[-1] for text in texts] == ["one", "two"]


def test_runs_in_a_copied_directory_do_not_write_to_the_original(
    endow, working_directory, monkeypatch, tmp_path_factory
):
    endow("run", *JOB_ARGS)
    original_artifacts = sorted(working_directory.glob("mlruns/artifacts/*"))
    copied_directory = shutil.copytree(working_directory, tmp_path_factory.mktemp("other") / "copy")
    monkeypatch.chdir(copied_directory)
    endow("run", *JOB_ARGS)
    assert sorted(working_directory.glob("mlruns/artifacts/*")) == original_artifacts
    expected_uris = [(copied_directory / get_artifact_path(run, "")).as_uri() for run in get_runs()]
    assert [run.info.artifact_uri for run in get_runs()] == expected_uris
    assert [get_artifact_path(run, "points.csv").exists() for run in get_runs()] == [True, True]


def test_each_job_is_logged_to_its_configured_experiment(endow):
    endow("run", "-m", *JOB_ARGS, "tracking.experiment=a,b")
    assert [create_mlflow_client().get_experiment(run.info.experiment_id).name for run in get_runs()] == ["a", "b"]
    assert [run.info.status for run in (*get_runs(), *get_runs("sweep"))] == ["FINISHED"] * 3


def test_a_swept_group_takes_a_setting_that_its_default_option_lacks(endow):
    Path("terms.txt").write_text("Ashbourne\n")
    sweep = ["run", "-m", *FAKE_MODEL_ARGS, *PRECOMPUTED_TRANSCRIPT_ARGS, "cleaner=terms,glossary"]
    endow(*sweep, "cleaner.path=terms.txt", "cleaner.file=x", fails="unknown setting cleaner.file")
    endow(*sweep, "cleaner.path=terms.txt")
    assert [Path(run.data.params["cleaner.path"]).name for run in get_runs()] == ["terms.txt"] * 2


def test_a_judge_without_grades_is_named_as_the_cause(endow):
    arguments = [*FAKE_MODEL_ARGS, *PRECOMPUTED_TRANSCRIPT_ARGS, "metric=rubric", "model@judge=fake"]
    endow("run", *arguments, fails="the judge gave no grade at level reference")
