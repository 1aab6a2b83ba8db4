"""The text that the task, the WER stage and TTS receive: markers, written forms and empty references."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest
from support import FakeModelClient

from endow_exp.cli.arguments import create_job_parser
from endow_exp.config.component_loader import ComponentPool
from endow_exp.config.hydra_composer import HydraComposer
from endow_exp.config.job_builder import build_job
from endow_exp.core.dataset import REFERENCE, Condition
from endow_exp.pipeline.audio_sources import SynthesizedAudioSource
from endow_exp.pipeline.evaluation import CurveEvaluation
from endow_exp.pipeline.prompt_origins import PromptOriginLog
from endow_exp.tts.base import SpeechSynthesizer

pytestmark = pytest.mark.usefixtures("working_directory")

MARKED_TEXT = "[noise] refund $30 <unk> please {cough}"
MARKED_TABLE = f"text,label,asr:vendor\n{MARKED_TEXT},refund,{MARKED_TEXT}\nhello,greeting,hello\n"


@dataclass
class UnusedSynthesizer(SpeechSynthesizer):
    voices: list[str] = field(default_factory=lambda: ["voice"])

    def speak(self, lines):
        raise AssertionError("listing the clips must not synthesize them")


def run_evaluation(executor, table, *overrides):
    """Return the evaluation of a CSV table with precomputed transcripts, and its result."""
    Path("calls.csv").write_text(table)
    arguments = ["task=classify", "task.path=calls.csv", "asr=given", "language.spacy_model=null", *overrides]
    composer = HydraComposer(create_job_parser("run").parse_args(arguments))
    job = build_job(*composer.compose_config(composer.expand_jobs()[0]), ComponentPool())
    evaluation = CurveEvaluation(job, executor, "sweep")
    client = FakeModelClient(lambda prompt: "refund")
    client.model, client.origins = job.model, PromptOriginLog()
    evaluation.clients = {"model": client}
    return evaluation, evaluation.run()


def test_markers_are_removed_from_reference_and_hypothesis(cache):
    evaluation, result = run_evaluation(cache, MARKED_TABLE)
    assert result.variants[Condition(REFERENCE)].texts == ["refund $30 please", "hello"]
    assert result.variants[Condition("vendor")].texts == ["refund $30 please", "hello"]
    assert [counts.error_count for counts in result.edit_counts[Condition("vendor")]] == [0, 0]
    prompts = "\n".join(prompt.text for prompt in evaluation.clients["model"].prompts)
    assert "refund $30 please" in prompts
    assert not any(marker in prompts for marker in ("[noise]", "<unk>", "{cough}"))


@pytest.mark.parametrize(
    ("normalizer", "expected"), [("spoken", "refund 30 dollars please"), ("paper", "refund $30 <unk> please")]
)
def test_tts_receives_expanded_text_unless_the_normalizer_is_paper(cache, normalizer, expected):
    evaluation, result = run_evaluation(cache, MARKED_TABLE, f"normalizer={normalizer}")
    audio_source = SynthesizedAudioSource(UnusedSynthesizer(), result.dataset, evaluation.job.config, cache)
    assert [clip.text for clip in audio_source.clips_by_utterance[0]] == [expected]


@pytest.mark.parametrize("reference", ["", "[noise]", "<unk>"])
def test_hypothesis_of_an_empty_reference_counts_as_insertions(cache, reference):
    table = (
        "conversation,speaker,text,label,asr:vendor\n"
        "1,caller,I want my refund,refund,I want my refund\n"
        f"1,agent,{reference},thanks,thank you\n"
        "2,caller,hello,greeting,hello\n"
    )
    _, result = run_evaluation(cache, table)
    counts, _ = result.edit_counts[Condition("vendor")]
    assert (counts.hits, counts.insertions, counts.compute_rate()) == (4, 2, 0.5)
