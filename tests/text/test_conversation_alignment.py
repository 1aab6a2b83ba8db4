from itertools import pairwise

import jiwer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from support import SHARED

from endow_exp.core.errors import EndowError
from endow_exp.core.transcript import Segment
from endow_exp.text.conversation_alignment import MAX_TOKEN_COUNT, align_conversation
from endow_exp.text.row_misalignment import RowMisalignment, detect_row_misalignment
from endow_exp.text.standalone_normalization import normalize_text
from endow_exp.text.token_assignment import fold_text
from endow_exp.transcript_formats import read_transcript_directory

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)
VOCABULARY = ["yes", "Yes.", "no,", "um", "twenty", "five", "25", "$5", "million", "I'm", "[noise]", "-", "(so", "it)"]
word_lists = st.lists(st.sampled_from(VOCABULARY), max_size=12)


@st.composite
def draw_conversation(draw, words=word_lists):
    segments = []
    for text in draw(st.lists(words.map(" ".join), min_size=1, max_size=5)):
        start = len(segments)
        segments.append(Segment(draw(st.sampled_from("AB")), text, start, start + draw(st.integers(1, 3))))
    return segments


def build_segments(*texts):
    return [Segment("AB"[index % 2], text) for index, text in enumerate(texts)]


def join_text(segments):
    return " ".join(segment.text for segment in segments)


def count_edits(reference, texts, normalize=fold_text):
    pairs = zip(reference, texts, strict=True)
    return sum(Levenshtein.distance(normalize(item.text).split(), normalize(text).split()) for item, text in pairs)


@SEEDED
@given(draw_conversation(), draw_conversation(), st.lists(st.integers(0, 60)))
def test_resegmenting_a_hypothesis_changes_no_text(reference, hypothesis, cuts):
    words = join_text(hypothesis).split()
    resegmented = build_segments(*(" ".join(words[start:end]) for start, end in pairwise([0, *sorted(cuts), 60])))
    texts = align_conversation(reference, hypothesis, normalize_text).texts
    assert align_conversation(reference, resegmented, normalize_text).texts == texts
    assert sorted(" ".join(texts).split()) == sorted(words)


@SEEDED
@given(draw_conversation(), draw_conversation(st.lists(st.text("a.語ก\u0e31 \n\u0301\x1c", max_size=4), max_size=4)))
def test_unedited_texts_map_back_to_the_original_segments(reference, hypothesis):
    alignment = align_conversation(reference, hypothesis)
    assert alignment.restore_segments(alignment.texts) == hypothesis


@SEEDED
@given(draw_conversation(), draw_conversation())
def test_every_edited_word_is_restored(reference, hypothesis):
    restored = align_conversation(reference, hypothesis).restore_segments([segment.text for segment in reference])
    assert sorted(join_text(restored).split()) == sorted(join_text(reference).split())


@SEEDED
@given(draw_conversation(), draw_conversation())
def test_edit_count_equals_that_of_the_whole_call_and_overlap_never_raises_it(reference, hypothesis):
    expected = Levenshtein.distance(fold_text(join_text(reference)).split(), fold_text(join_text(hypothesis)).split())
    untimed = [segment._replace(start=None) for segment in reference]
    assert count_edits(reference, align_conversation(untimed, hypothesis).texts) == expected
    assert count_edits(reference, align_conversation(reference, hypothesis).texts) <= expected


@SEEDED
@given(draw_conversation())
def test_a_perfect_hypothesis_gives_the_reference(reference):
    alignment = align_conversation(reference, build_segments(join_text(reference)), normalize_text)
    assert list(alignment.texts) == [segment.text for segment in reference]


@SEEDED
@given(word_lists, word_lists, st.randoms())
def test_any_interleaving_of_two_overlapping_turns_has_no_errors(first, second, generator):
    reference = [Segment("A", " ".join(first), 0, 5), Segment("B", " ".join(second), 1, 4)]
    sources = [iter(first)] * len(first) + [iter(second)] * len(second)
    generator.shuffle(sources)
    alignment = align_conversation(reference, build_segments(" ".join(map(next, sources))))
    assert count_edits(reference, alignment.texts) == 0


def test_backchannels_within_a_turn_go_to_their_speaker():
    reference = [
        Segment("A", "I lost my card last week", 0, 6),
        Segment("B", "right", 1, 2),
        Segment("B", "oh no", 4, 5),
    ]
    alignment = align_conversation(reference, build_segments("I lost right my cart oh last no week"))
    assert alignment.texts == ("I lost my cart last week", "right", "oh no")
    restored = alignment.restore_segments([segment.text for segment in reference])
    assert restored == build_segments("I lost right my card oh last no week")


@pytest.mark.parametrize(
    ("references", "expected"),
    [
        (["It was 2020.", "125 stores closed."], ("it was twenty twenty.", "one hundred twenty five stores closed")),
        (["Dial 5", "5 it is"], ("dial five", "five it is")),
        (["Is it open?", "Um, yes."], ("is it open", "um yes")),
        (["Is it open?", "Yes."], ("Is it open now?", "Well, yes.")),
    ],
)
def test_numbers_fillers_and_insertions_stay_with_their_turn(references, expected):
    assert (
        align_conversation(build_segments(*references), build_segments(" ".join(expected)), normalize_text).texts
        == expected
    )


@pytest.mark.parametrize(
    ("references", "hypotheses", "expected"),
    [
        (["我的卡丢了。", "请问是Visa吗？"], ["我的咖丢", "了。请问是Visa吗？"], ("我的咖丢了。", "请问是Visa吗？")),
        (["สวัสดีครับ", "ขอบคุณค่ะ"], ["สวัสดีคับขอบคุณค่ะ"], ("สวัสดีคับ", "ขอบคุณค่ะ")),
    ],
)
def test_scripts_without_spaces_are_cut_between_characters(references, hypotheses, expected):
    alignment = align_conversation(build_segments(*references), build_segments(*hypotheses))
    assert alignment.texts == expected
    assert "".join(segment.text for segment in alignment.restore_segments(references)) == "".join(references)


def test_repairs_keep_the_system_speakers_and_attribution_keeps_its_words():
    reference = build_segments("Your name please?", "Ana Roy.", "Thanks a lot.", "Sure.", "Bye now.")
    hypothesis = [
        Segment("1", "Your name", 0, 1),
        Segment("2", "please? Anna Roy.", 1, 3),
        Segment("1", "Thanks lot. Bye now.", 3, 6),
    ]
    alignment = align_conversation(reference, hypothesis)
    assert alignment.restore_segments([segment.text for segment in reference]) == [
        Segment("1", "Your name", 0, 1),
        Segment("2", "please? Ana Roy.", 1, 3),
        Segment("1", "Thanks a lot.", 3, 6),
        Segment("2", "Sure.", 3, 6),
        Segment("1", "Bye now.", 3, 6),
    ]
    pairs = zip(alignment.reference, alignment.texts, strict=True)
    assert [segment._replace(text=text) for segment, text in pairs if text] == [
        *build_segments("Your name please?", "Anna Roy.", "Thanks lot."),
        Segment("A", "Bye now."),
    ]


def test_an_empty_hypothesis_can_be_repaired():
    alignment = align_conversation(build_segments("hi", "yes"), [])
    assert alignment.restore_segments(alignment.texts) == []
    assert alignment.restore_segments(["hi", "yes"]) == [Segment("", "hi yes")]


def test_an_empty_or_oversized_reference_is_refused():
    with pytest.raises(EndowError, match="no segments"):
        align_conversation([], build_segments("hi"))
    with pytest.raises(EndowError, match="limit"):
        align_conversation(build_segments("a " * (MAX_TOKEN_COUNT + 1)), [])


def test_shifted_rows_are_detected_but_poor_recognition_is_not():
    rows = ["good morning", "I lost my card", "which one was it", "the blue debit one", "thanks"]
    shifted = [rows[0], "", rows[1], rows[2], f"{rows[3]} {rows[4]}"]
    assert detect_row_misalignment(rows, shifted) == RowMisalignment(16 / 15, 0, 1)
    assert detect_row_misalignment(rows, ["la la la"] * 5) is None
    assert detect_row_misalignment(rows, ["good morning I", "lost my card", *rows[2:]]) is None


@pytest.mark.shared
@pytest.mark.parametrize(
    "system", ["amazon", "google", "librispeech", "microsoft", "rev-espnet", "rev-kaldi", "speechmatics"]
)
def test_earnings_21_wer_matches_jiwer_on_the_whole_call(system):
    reference = read_transcript_directory(SHARED / "data/earnings21/reference/4386541.nlp")["4386541"]
    hypothesis = read_transcript_directory(SHARED / "data/earnings21" / system, "hypothesis")["4386541"]
    texts = align_conversation(reference, hypothesis, normalize_text).texts
    word_count = sum(len(normalize_text(segment.text).split()) for segment in reference)
    expected = jiwer.wer(normalize_text(join_text(reference)), normalize_text(join_text(hypothesis)))
    assert count_edits(reference, texts, normalize_text) / word_count == pytest.approx(expected, abs=0.005)
