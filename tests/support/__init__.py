"""Shared command-line arguments, and readers of the runs and artifacts that a command logged."""

import json
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"
PLUGINS = Path(__file__).parent / "plugins"

FLAN = "google/flan-t5-small"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
WHISPER = "openai/whisper-tiny.en"
VOICE = "en_US-ljspeech-medium"

SMALL_MODEL_ARGS = [f"model.name={FLAN}"]
SMALL_ASR_ARGS = ["asr=whisper_tiny", "asr.window=speech"]
AUDIO_PIPELINE_ARGS = [*SMALL_ASR_ARGS, *SMALL_MODEL_ARGS, "task.limit=1", "noise.snrs=[-5]", "noise.rooms=1"]
FAKE_MODEL_ARGS = [f"--config-dir={PLUGINS}", "model=fake", "language.spacy_model=null"]
FAKE_PIPELINE_ARGS = [*FAKE_MODEL_ARGS, "tts=fake", "noise=fake", "asr=fake", "task.limit=2"]
"""The components of plugins/fakes.py, without a tagger. A later override replaces any of these."""
PRECOMPUTED_TRANSCRIPT_ARGS = [
    "task=qa",
    "task.path=examples/calls.csv",
    "task.questions=examples/questions.csv",
    "asr=given",
]
API_JOB_ARGS = [*PRECOMPUTED_TRANSCRIPT_ARGS, "model=gpt", "language.spacy_model=null"]
"""A job of 21 requests to the `api` fixture."""


def read_expected_values(name):
    return json.loads((SHARED / "expected" / f"{name}.json").read_bytes())


def create_mlflow_client(uri=None):
    from endow_exp.tracking.store import create_client, resolve_tracking_uri

    return create_client(resolve_tracking_uri(uri), create=False)


def get_runs(kind="job", uri=None):
    """Return the runs of all experiments, oldest first."""
    client = create_mlflow_client(uri)
    experiment_ids = [experiment.experiment_id for experiment in client.search_experiments()]
    return client.search_runs(experiment_ids, f"tags.`endow.kind` = '{kind}'", order_by=["start_time ASC"])


def get_artifact_path(run, name):
    return Path("mlruns/artifacts", run.info.run_id, "artifacts", name)


def read_artifact_rows(run, name):
    return [json.loads(line) for line in get_artifact_path(run, name).read_text().splitlines()]


def get_computed_counts(stage, uri=None):
    return [run.data.metrics.get(f"computed/{stage}", 0) for run in get_runs(uri=uri)]


def run_plan(endow, *arguments):
    plan = json.loads(endow("plan", "--json", *arguments).out)
    return pd.DataFrame(plan["stages"]), pd.DataFrame(plan["models"])


class FakeModelClient:
    """Counts one token for each word, records each prompt, and replies with `get_reply(prompt)`."""

    def __init__(self, get_reply, context=10_000):
        self.get_reply, self.context, self.prompts = get_reply, context, []

    def prompt_room(self, reply_tokens):
        return self.context - reply_tokens

    def count(self, texts):
        return [len(text.split()) for text in texts]

    def generate_completions(self, prompts):
        from endow_exp.core.generation import Completion

        self.prompts += prompts
        replies = [self.get_reply(prompt) for prompt in prompts]
        return [reply if isinstance(reply, Completion) else Completion(reply) for reply in replies]
