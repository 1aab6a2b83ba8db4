import json
import sys

import numpy as np
import pytest
from support import AUDIO_PIPELINE_ARGS, PRECOMPUTED_TRANSCRIPT_ARGS, get_artifact_path, get_computed_counts, get_runs
from support.api import make_completion_response

from endow_exp.core.audio import Audio
from endow_exp.sweep.comparison import is_same_audio


def test_run_reproduces_by_id_prefix_from_another_directory(endow, working_directory, monkeypatch):
    endow("run", *AUDIO_PIPELINE_ARGS, "cleaner=nouns")
    (original_run,) = get_runs()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{working_directory}/mlruns/mlflow.db")
    monkeypatch.chdir(working_directory / "examples")
    lines = endow("reproduce", original_run.info.run_id[:8]).out.splitlines()
    matching_stages = [line.split()[0] for line in lines if line.endswith(" same")]
    assert matching_stages == ["tts", "noise", "asr", "cleaner", "wer", "model", "metric"]
    assert get_runs()[1].data.tags["endow.reproduces"] == original_run.info.run_id
    assert get_computed_counts("asr")[1] == get_runs()[1].data.metrics["needed/asr"] > 0


def test_sweep_reproduction_names_first_differing_stage(endow, api):
    endow("run", "-m", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt", "cleaner=nouns,ents")
    sweep_id = get_runs("sweep")[0].info.run_id
    assert "in all 2 runs" in endow("reproduce", sweep_id).out
    api.fault = lambda prompt, request_count: make_completion_response("something new", prompt)
    assert 'and is "something new"' in endow("reproduce", sweep_id, fails="first differs at the model stage").out


def test_changed_dataset_blocks_reproduction_until_path_is_overridden(endow, api, working_directory):
    endow("run", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt")
    dataset_path, run_id = working_directory / "examples/calls.csv", get_runs()[0].info.run_id
    (working_directory / "moved.csv").write_text(dataset_path.read_text())
    dataset_path.write_text(dataset_path.read_text().replace("Tuesday", "Sunday", 1))
    assert "the dataset has changed" in endow("reproduce", run_id, fails="the inputs differ").out
    endow("reproduce", run_id, "task.path=moved.csv")


@pytest.mark.parametrize(
    ("group", "settings", "message"),
    [
        ("cleaner", {"_target_": "pathlib.Path"}, "uses code from outside endow"),
        ("cleaner", {"_target_": "endow_exp.core.files.Path"}, "uses code from outside endow"),
        ("model", {"extra": {"_target_": "pathlib.Path"}}, "uses code from outside endow"),
        ("model", {"base_url": "http://127.0.0.1:1"}, "sends its requests to"),
        ("task", {"path": None, "source": {"url": "http://127.0.0.1:1"}}, "downloads its data from"),
        ("model", {"api_key_env": "OTHER_KEY"}, "sends $OTHER_KEY"),
    ],
)
def test_untrusted_settings_require_trust_flag(endow, api, group, settings, message):
    endow("run", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt")
    record_path = get_artifact_path(get_runs()[0], "record.json")
    record = json.loads(record_path.read_text())
    record["config"][group] |= settings
    record_path.write_text(json.dumps(record))
    endow("reproduce", get_runs()[0].info.run_id, fails=message)


def test_trusted_sweep_imports_plugin_of_later_job(endow, api):
    import_path = list(sys.path)
    endow(
        "run", "-m", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt", "--config-dir=examples/plugin", "cleaner=none,spelling"
    )
    sys.path[:] = import_path
    del sys.modules["spelling"]
    assert "match, in all 2 runs" in endow("reproduce", get_runs("sweep")[0].info.run_id, "--trust").out


def test_secret_in_override_is_rejected(endow, api):
    endow("run", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt")
    endow("reproduce", get_runs()[0].info.run_id, "model.extra.x-api-key=typed-in", fails="holds a secret")


def test_override_of_unknown_group_is_rejected(endow, api):
    endow("run", *PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt")
    endow("reproduce", get_runs()[0].info.run_id, "modle.name=x", fails="unknown setting modle.name")


@pytest.mark.parametrize(("gain", "expected"), [(1.0001, True), (1.05, False)])
def test_clips_are_compared_with_rounding_tolerance(tmp_path, gain, expected):
    samples = 0.5 * np.sin(np.arange(16000, dtype="float32") / 8)
    (tmp_path / "original.mp3").write_bytes(Audio(samples, 16000).encode("MP3"))
    (tmp_path / "reproduced.mp3").write_bytes(Audio(samples * gain, 16000).encode("MP3"))
    assert is_same_audio(tmp_path / "original.mp3", tmp_path / "reproduced.mp3") == expected
