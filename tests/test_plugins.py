"""The examples of docs/plugins.md. Each plug-in is one Python file and one YAML file outside the checkout."""

import io
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
import soundfile
from support import PLUGINS, PRECOMPUTED_TRANSCRIPT_ARGS, ROOT, get_computed_counts, get_runs, read_artifact_rows
from support.api import make_completion_response
from support.documented_files import write_plugin_examples

from endow_exp.asr import SpeechRecognizer
from endow_exp.cleaner import OracleCleaner, PromptedCleaner, TextCleaner
from endow_exp.core.component import Component
from endow_exp.metric import Metric
from endow_exp.model import LanguageModel
from endow_exp.noise import Noise, NoiseAsset
from endow_exp.tts import SpeechSynthesizer

FAKE_OVERRIDES = ["tts=fake", "noise=fake", "asr=fake", "model=fake", "language.spacy_model=null"]


@pytest.fixture
def run_job(endow, working_directory):
    """Runs a job with fakes for the components that its overrides do not replace, and returns the MLflow run."""
    write_plugin_examples(working_directory)
    shutil.copytree(PLUGINS, working_directory / "plugins", dirs_exist_ok=True)

    def run(*overrides):
        endow("run", "--config-dir", "plugins", *FAKE_OVERRIDES, *overrides)
        return get_runs()[-1]

    yield run
    for path in (working_directory / "plugins").glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def requested_voices(monkeypatch):
    """Serves one second of audio for each request at TTS_URL, and records the requested voices."""
    voices = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            voices.extend(parse_qs(urlsplit(self.path).query)["voice"])
            wav_file = io.BytesIO()
            soundfile.write(wav_file, 0.1 * np.sin(np.arange(8000)), 8000, format="WAV")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(wav_file.getvalue())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("TTS_URL", f"http://127.0.0.1:{server.server_port}/speech")
        yield voices
        server.shutdown()


def test_a_new_asr_backend_transcribes_real_speech_and_is_cached(run_job):
    overrides = ["asr=pipeline", "tts=piper", "task=topic", "task.limit=1", "noise.snrs=[-20]"]
    metrics = run_job(*overrides).data.metrics
    assert metrics["wer/dry"] < 0.3
    run_job(*overrides)
    assert get_computed_counts("asr") == [2, 0]


def test_a_new_task_loads_its_data_and_is_scored(run_job, api):
    api.fault = lambda prompt, count: make_completion_response("billing")
    metrics = run_job("task=topic", "model=gpt").data.metrics
    assert "Name the topic in one word: Where is my parcel?" in [request["prompt"] for request in api.requests]
    assert metrics["score/f1/reference"] == 0.5


def test_a_new_metric_scores_the_answers(run_job, api):
    api.fault = lambda prompt, count: make_completion_response("It is about billing")
    assert run_job("task=topic", "model=gpt", "metric=containment").data.metrics["score/containment/reference"] == 0.5


def test_a_new_tts_backend_receives_each_speakers_voice(run_job, requested_voices):
    run = run_job("tts=endpoint", "task.limit=1")
    assert set(requested_voices) == {"alto", "bass"}
    assert run.data.metrics["computed/tts"] == len(requested_voices)


def test_a_new_noise_defines_the_levels(run_job):
    run = run_job("noise=clipping", "task.limit=1")
    levels = {name.removeprefix("wer/") for name in run.data.metrics if name.startswith("wer/")}
    assert levels == {"reference", "dry", "gain10", "gain1000"}


def test_a_new_oracle_cleaner_repairs_only_deletions(run_job, working_directory):
    (working_directory / "row.csv").write_text(
        "text,label,asr:vendor\nplease cancel my red order,cancel,cancel my bed order\n"
    )
    overrides = ["task=classify", "task.path=row.csv", "asr=given", "language.spacy_model=en_core_web_sm"]
    run = run_job(*overrides, "cleaner=deletions")
    assert [row["text"] for row in read_artifact_rows(run, "cleaned_transcripts.jsonl")] == [
        "please cancel my bed order"
    ]


def test_a_new_model_receives_the_labels_as_choices(run_job, working_directory):
    (working_directory / "rows.csv").write_text("text,label,asr:vendor\ncancel it,cancel,it\nrefund it,refund,it\n")
    metrics = run_job("task=classify", "task.path=rows.csv", "asr=given", "model=keyword").data.metrics
    assert (metrics["score/accuracy/reference"], metrics["score/accuracy/vendor"]) == (1, 0.5)


def test_a_yaml_file_extends_a_built_in_option(run_job, api):
    run_job("task=support", "task.limit=1", "model=gpt")
    assert {request["prompt"].splitlines()[0] for request in api.requests} == {"Route this call to one team:"}


def test_a_plain_class_is_a_cleaner(endow, api):
    overrides = [*PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt", "language.spacy_model=null", "cleaner=spelling"]
    endow("run", "--config-dir", "examples/plugin", *overrides)
    (run,) = get_runs()
    assert run.data.metrics["wer/alder"] < run.data.metrics["uncleaned/wer/alder"]


@pytest.mark.parametrize(
    "base_class",
    [
        *(Component, SpeechRecognizer, SpeechSynthesizer, Noise, NoiseAsset, LanguageModel),
        *(TextCleaner, PromptedCleaner, OracleCleaner, Metric),
    ],
)
def test_the_reference_names_every_hook(base_class):
    page = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    hooks = {name for name in vars(base_class) if not name.startswith("_")} - {"cache_identity"}
    assert {name for name in hooks if f"`{name}`" not in page and f"`{name}(" not in page} == set()
