"""Expected values come from fields of each file that its parser does not read."""

import json
import re

import pytest
from support import SHARED

from endow_exp.transcript_formats import read_entity_spans, read_transcript, read_transcript_directory

pytestmark = pytest.mark.shared
DIRECTORY = SHARED / "data/transcript-formats"


def load_sample(name):
    return json.loads((DIRECTORY / name).read_bytes()), read_transcript(DIRECTORY / name)


def join_text(segments):
    return " ".join(segment.text for segment in segments)


def get_word_speakers(segments):
    return [segment.speaker for segment in segments for _ in segment.text.split()]


@pytest.mark.parametrize(("name", "speakers"), [("whisper.json", {""}), ("assemblyai.json", {"A"})])
def test_whisper_and_assemblyai_match_their_full_text(name, speakers):
    document, segments = load_sample(name)
    assert join_text(segments) == document["text"].strip()
    assert set(get_word_speakers(segments)) == speakers


@pytest.mark.parametrize("name", ["deepgram-speakers.json", "deepgram-utterances.json"])
def test_deepgram_matches_its_paragraphs(name):
    document, segments = load_sample(name)
    alternative = document["results"]["channels"][0]["alternatives"][0]
    paragraphs = alternative["paragraphs"]["paragraphs"]
    assert join_text(segments) == alternative["transcript"]
    assert get_word_speakers(segments) == [
        str(item.get("speaker", "")) for item in paragraphs for _ in range(item["num_words"])
    ]


def test_amazon_matches_its_transcript_and_speaker_segments():
    document, segments = load_sample("amazon.json")
    turns = document["results"]["speaker_labels"]["segments"]
    assert join_text(segments).split() == document["results"]["transcripts"][0]["transcript"].split()
    assert get_word_speakers(segments) == [turn["speaker_label"] for turn in turns for _ in turn["items"]]


def test_google_gives_each_word_once():
    document, segments = load_sample("google.json")
    alternatives = [result["alternatives"][0] for result in document["results"]]
    assert join_text(segments).split() == " ".join(item["transcript"] for item in alternatives).split()
    assert get_word_speakers(segments) == [str(word["speakerTag"]) for word in alternatives[-1]["words"]]


def test_stm_seglst_and_ctm_agree():
    stm = read_transcript_directory(DIRECTORY / "hypothesis.stm")
    assert read_transcript_directory(DIRECTORY / "hypothesis.seglst.json") == stm
    assert [segment.speaker for segment in stm["recordingA"]] == ["Alice", "Bob", "Alice", "Alice"]
    ctm = read_transcript_directory(DIRECTORY / "hypothesis.ctm")
    assert join_text(ctm["recordingA"]) == join_text(item for item in stm["recordingA"] if item.speaker == "Alice")
    assert join_text(ctm["recordingB"]) == stm["recordingB"][1].text


def test_earnings_21_entities_lie_on_their_words():
    path = SHARED / "data/earnings21/reference/4366522.nlp"
    segments = read_transcript(path)
    entities = [(segments[index].text[start:end], name) for index, start, end, name in read_entity_spans(path)]
    assert {("2020", "YEAR"), ("Second Quarter 2020", None), ("you will", "CONTRACTION")} <= set(entities)
    assert all(re.search(r"\d\d", text) for text, name in entities if name == "YEAR")


def test_harper_valley_gives_the_human_and_the_machine_text():
    path = SHARED / "data/harper-valley/transcript/0002f70f7386445b.json"
    assert read_transcript(path)[1] == ("agent", "my name is elizabeth", 6.89, 8.03)
    assert read_transcript(path, "hypothesis")[1].text == "my name is alyssa"
