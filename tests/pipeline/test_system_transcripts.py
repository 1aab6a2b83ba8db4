"""Transcripts from files: what is checked before a run, what the task reads, and the error rates beside WER."""

import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import FAKE_MODEL_ARGS, SHARED, get_runs, read_artifact_rows

from endow_exp.asr.precomputed import PrecomputedTranscripts
from endow_exp.cleaner.oracle import WordTypeCleaner
from endow_exp.core.dataset import Condition
from endow_exp.core.errors import EndowError
from endow_exp.core.transcript import Entity, Segment
from endow_exp.pipeline.cleaning import CleaningStage
from endow_exp.pipeline.dry_run import estimate_tags
from endow_exp.pipeline.error_details import ErrorDetailStage
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.pipeline.transcript_sources import PrecomputedTranscriptSource
from endow_exp.task.base import MAX_UTTERANCE_CHARACTERS
from endow_exp.task.transcription import TranscriptionTask
from endow_exp.text.entity_errors import judge_entities
from endow_exp.text.error_rates import count_edits
from endow_exp.text.speaker_error_rate import count_speaker_edits
from endow_exp.text.standalone_normalization import normalize_text

SYSTEM_ARGS = [
    "task.path=examples/transcripts/reference",
    "asr=given",
    "+asr.systems={alder: examples/transcripts/alder, birch: examples/transcripts/birch}",
]
SHIFTED_TABLE = """conversation,text,asr:late,region
a,good morning this is the harbor office,,north
a,i would like to book a berth for friday,good morning this is the harbor office,
a,certainly how long is your boat,i would like to book a berth for friday,
a,about nine meters,certainly how long is your boat about nine meters,
"""


class RuleTagger:
    cache_identity = "rules"

    def tag(self, texts):
        return [estimate_tags(text) for text in texts]


def write_files(directory, contents):
    directory.mkdir(exist_ok=True)
    for name, text in contents.items():
        (directory / name).write_text(text)
    return str(directory)


def load_dataset(path, **task_settings):
    return TranscriptionTask(path=str(path), **task_settings).dataset


def get_texts(source, level):
    return [transcription.text for transcription in source.get_transcriptions()[level]]


def test_missing_extra_and_empty_files_are_named(tmp_path, caplog):
    references = write_files(tmp_path / "reference", {"a.txt": "one", "b.txt": "two"})
    misnamed = write_files(tmp_path / "misnamed", {"a.txt": "one", "b_out.txt": "two"})
    with pytest.raises(EndowError, match=r"asr\.systems\.x .* no transcript of b, and no reference matches its b_out"):
        PrecomputedTranscripts({"x": misnamed}).check_dataset(load_dataset(references))

    vendor = write_files(tmp_path / "vendor", {"a.txt": "", "b.txt": "two", "c.txt": "three"})
    PrecomputedTranscripts({"x": vendor}).check_dataset(load_dataset(references, limit=1, sampling="first"))
    assert "no reference for c;" in caplog.text
    assert "no words in a;" in caplog.text

    with pytest.raises(EndowError, match=r"the reference is empty in a\.txt"):
        load_dataset(vendor)


def test_identity_follows_the_content_and_not_the_path(tmp_path):
    paths = [write_files(tmp_path / name, {"a.txt": text}) for name, text in [("p", "one"), ("q", "one"), ("r", "won")]]
    first, moved, edited = (PrecomputedTranscripts({"x": path}).get_cache_identity() for path in paths)
    assert first == moved != edited
    assert PrecomputedTranscripts().get_cache_identity() == {"component": "Given", "version": 1}


def test_misaligned_rows_are_rejected_or_realigned(tmp_path, cache):
    (tmp_path / "calls.csv").write_text(SHIFTED_TABLE)
    dataset = load_dataset(tmp_path / "calls.csv")
    assert [utterance.metadata for utterance in dataset.utterances] == [{"region": "north"}, {}, {}, {}]
    with pytest.raises(EndowError, match=r"asr:late is not aligned.*0\.00 as a whole.*asr\.rows=realign"):
        PrecomputedTranscripts().check_dataset(dataset)

    source = PrecomputedTranscriptSource(PrecomputedTranscripts(rows="realign"), ErrorRateStage(dataset, "en", cache))
    assert get_texts(source, "late") == dataset.reference


def test_reference_on_one_line_is_split_below_the_length_limit(tmp_path):
    text = " ".join(f"word{index}" for index in range(MAX_UTTERANCE_CHARACTERS // 8))
    dataset = load_dataset(write_files(tmp_path / "reference", {"a.txt": text}))
    assert len(dataset.utterances) > 1
    assert " ".join(dataset.reference) == text


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cuts=st.sets(st.integers(1, 22)), speakers=st.lists(st.sampled_from("AB"), min_size=23, max_size=23))
def test_resegmenting_changes_neither_wer_nor_repairs(tmp_path, cache, cuts, speakers):
    reference = "Agent: Hello, this is Nordvik Cycles.\nCaller: I owe $25 for the tandem.\nAgent: It leaves Ashbourne on Tuesday."
    words = (
        "hello this is nordic cycles uh i owe twenty five dollars for the ten them it leaves ash born on choose day ok"
    )
    dataset = load_dataset(write_files(tmp_path / "reference", {"a.txt": reference}))
    error_rates = ErrorRateStage(dataset, "en", cache)

    def evaluate(boundaries):
        segments = [
            {"session_id": "a", "speaker": speaker, "words": " ".join(words.split()[start:end])}
            for speaker, (start, end) in zip(speakers, pairwise([0, *boundaries, 23]), strict=False)
        ]
        system = PrecomputedTranscripts({"x": write_files(tmp_path / "x", {"a.json": json.dumps(segments)})})
        source = PrecomputedTranscriptSource(system, error_rates)
        cleaning = CleaningStage(dataset.reference, WordTypeCleaner("ents"), RuleTagger(), None, cache)
        uncleaned, cleaned = cleaning.clean_level("x", get_texts(source, "x"))
        (transcript,) = source.build_variant_transcripts(dataset, Condition("x", "ents"), cleaned)
        repaired_words = " ".join(segment.text for segment in transcript.segments).split()
        return [error_rates.count_by_conversation(variant.texts) for variant in (uncleaned, cleaned)], repaired_words

    counts, repaired_words = evaluate(sorted(cuts))
    assert (counts, repaired_words) == evaluate([])
    assert "Ashbourne" in repaired_words


def test_cpwer_counts_a_misattributed_word_twice_and_equals_wer_for_one_speaker():
    reference = [Segment("agent", "how can I help"), Segment("caller", "my card is lost")]
    hypothesis = [Segment("2", "how can I help my"), Segment("1", "card is lost")]
    assert count_speaker_edits(reference, hypothesis, "en", "spoken").compute_rate() == 2 / 8
    texts = "It's $5 in 2020.", "it is five dollars in twenty twelve"
    assert count_speaker_edits(*([Segment("a", text)] for text in texts), "en", "spoken") == count_edits(*texts)


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("anna maria paid twenty five dollars to anna", [True, True, True]),
        ("anna marie paid about $25 to anna", [False, True, True]),
        ("anna maria paid $125 to hannah", [True, False, False]),
        ("", [False, False, False]),
    ],
)
def test_entity_is_judged_where_it_occurs(hypothesis, expected):
    entities = [Entity(0, 10, "PERSON"), Entity(17, 19, "MONEY"), Entity(23, 27, "PERSON")]
    assert (
        judge_entities("Anna Maria paid $25 to Anna.", hypothesis, entities, normalize_text, "en", "spoken") == expected
    )


@pytest.mark.parametrize(("amount", "expected"), [("seven point five", True), ("seven point nine", False)])
def test_entity_is_right_if_its_spoken_form_extends_past_it(amount, expected):
    texts = "It cost $7.5 million then.", f"it cost {amount} million dollars then"
    assert judge_entities(*texts, [Entity(8, 12, "MONEY")], normalize_text, "en", "spoken") == [expected]


def test_entities_come_from_an_nlp_reference(tmp_path, cache):
    rows = ["<inaudible>|0||[]", "In|0||[]", "2020|0|,|['0:YEAR']", "not|0||[]", "2019|0|.|['1:YEAR']"]
    reference = write_files(tmp_path / "reference", {"a.nlp": "\n".join(["token|speaker|punctuation|tags", *rows])})
    stage = ErrorDetailStage(ErrorRateStage(load_dataset(reference), "en", cache), tagger=None)
    columns = stage.compute_entity_columns(["in twenty twenty not twenty ninety"])
    assert columns == {"entity_error_rate/YEAR": 0.5, "entity_count/YEAR": 2}


def test_transcription_task_reports_error_rates_without_a_model(endow):
    output = endow("run", "task=transcription", *SYSTEM_ARGS, "model=gpt", "language.spacy_model=null")
    (run,) = get_runs()
    alder = next(row for row in read_artifact_rows(run, "diagnostics.jsonl") if row["level"] == "alder")
    assert alder["cpwer"] > run.data.metrics["wer/alder"] > 0
    assert run.data.metrics["score/word_accuracy/birch"] == pytest.approx(1 - run.data.metrics["wer/birch"])
    assert "cpWER" in output.out


def test_task_reads_the_systems_turns_and_the_speaker_cleaner_the_references(endow):
    endow("run", *FAKE_MODEL_ARGS, "task=qa", "task.questions=examples/questions.csv", *SYSTEM_ARGS, "cleaner=speakers")
    (run,) = get_runs()
    prefixes = "\n".join(row["text"] for row in read_artifact_rows(run, "prompt_starts.jsonl"))
    assert "Speaker 2: Okay, Mateo can fix\nSpeaker 1: it by Friday." in prefixes
    assert "Agent: Okay, Mateo can fix it by Friday." in prefixes
    assert "\nwhat seems to be wrong um the trailer" in prefixes
    rows = {row["cleaner"]: row for row in read_artifact_rows(run, "diagnostics.jsonl") if row["level"] == "alder"}
    assert rows["speakers"]["cpwer"] < rows["none"]["cpwer"]


def test_data_command_shows_each_systems_segments(endow):
    first_call = json.loads(endow("data", "task=transcription", *SYSTEM_ARGS).out.splitlines()[0])
    assert first_call["utterances"][0] == {"speaker": "Agent", "text": "Hello, this is Nordvik Cycles."}
    assert first_call["systems"]["alder"][1] == {"speaker": "Speaker 1", "text": "Cycles.", "start": 2.0, "end": 4.0}


@pytest.mark.shared
def test_earnings_call_wer_is_near_that_of_the_whole_texts(cache):
    directory = Path(SHARED, "data/earnings21")
    dataset = load_dataset(directory / "reference", limit=1, sampling="first")
    error_rates = ErrorRateStage(dataset, "en", cache)
    system = PrecomputedTranscripts({"kaldi": str(directory / "rev-kaldi")})
    (counts,) = error_rates.count_by_conversation(get_texts(PrecomputedTranscriptSource(system, error_rates), "kaldi"))
    hypothesis = " ".join(segment.text for segment in system.file_transcripts["kaldi"][dataset.conversations[0].id])
    expected = count_edits(" ".join(dataset.reference), hypothesis).compute_rate()
    assert counts.compute_rate() == pytest.approx(expected, abs=0.005)


def test_one_placeholder_label_is_not_diarization(tmp_path, cache):
    dataset = load_dataset(write_files(tmp_path / "reference", {"a.txt": "Ann: hello\nBob: goodbye"}))
    systems = {
        "placeholder": write_files(tmp_path / "placeholder", {"a.nlp": "token|speaker\nhello|UU\ngoodbye|UU"}),
        "diarized": write_files(tmp_path / "diarized", {"a.nlp": "token|speaker\nhello|1\ngoodbye|2"}),
    }
    source = PrecomputedTranscriptSource(PrecomputedTranscripts(systems), ErrorRateStage(dataset, "en", cache))
    source.load_alignments()
    assert [source.has_own_speakers(system) for system in systems] == [False, True]
