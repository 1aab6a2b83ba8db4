"""Expected values are those of MeetEval 0.4.3."""

import pytest
from support import SHARED

from endow_exp.text.speaker_error_rate import count_speaker_errors, group_words_by_speaker
from endow_exp.transcript_formats import read_transcript_directory


def build_speakers(texts):
    return {f"speaker {index}": list(text) for index, text in enumerate(texts)}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        (["adbddd", "cdcbd", "dccc", "bc"], ["cbbcacb", "bdcacbdc", ""], (16, 17)),
        (["dbccada", "db", "d", "dbbbabda", "cbcbcbaa"], ["badd", "", "d", "cdccaacd", "cbcddd"], (16, 26)),
        (["cbcda"], ["c", "dbdaa", "acd"], (7, 5)),
        (["a", "ccb", "dacad", "b", ""], ["babacbac"], (10, 10)),
    ],
)
def test_counts_match_meeteval_for_any_number_of_speakers(reference, hypothesis, expected):
    counts = count_speaker_errors(build_speakers(reference), build_speakers(hypothesis))
    assert (counts.error_count, counts.reference_word_count) == expected


def test_labels_are_arbitrary_and_either_side_may_be_empty():
    reference = {"agent": ["hi", "there"], "caller": ["yes"]}
    counts = count_speaker_errors(reference, {"0": ["yes"], "1": ["hi", "there"]})
    assert (counts.error_rate, counts.speaker_mapping) == (0, {"0": "caller", "1": "agent"})
    assert count_speaker_errors(reference, {}).deletions == count_speaker_errors({}, reference).insertions == 3


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hypothesis.stm", [(2, 0, 0, 62), (0, 15, 8, 30)]),
        ("hypothesis.ctm", [(2, 7, 0, 62), (0, 22, 0, 30)]),
    ],
)
def test_counts_match_meeteval_on_its_examples(name, expected):
    references = read_transcript_directory(SHARED / "data/transcript-formats/reference.stm")
    hypotheses = read_transcript_directory(SHARED / "data/transcript-formats" / name)
    counts = [
        count_speaker_errors(group_words_by_speaker(segments, str), group_words_by_speaker(hypotheses[key], str))
        for key, segments in references.items()
    ]
    assert [item[:4] for item in counts] == expected
