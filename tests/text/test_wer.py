import re
from functools import partial
from statistics import fmean

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read_expected_values

from endow_exp import wer
from endow_exp.text.error_rates import count_edits, normalize_like_paper
from endow_exp.text.spoken_text import MAX_PIECE_TOKENS, load_blank_pipeline, split_for_synthesis, strip_annotations

sentences = st.lists(st.sampled_from(["cat", "dog", "runs", "fast", "can't", "."]), max_size=130).map(" ".join)


@pytest.mark.shared
def test_wer_matches_the_authors_except_for_documented_differences():
    expected_values = read_expected_values("wer")
    rates = {}
    mask_decimal = partial(re.sub, r"one point one( percent)?|1\.1%?", "number number")
    for transcript in expected_values["transcripts"]:
        # The authors drop utterances whose reference is empty, read "Tokay" as "tok", and count "1.1" as two words.
        utterances = [u for u in transcript["utterances"] if normalize_like_paper(u["reference"])]
        references = [mask_decimal(utterance["reference"]) for utterance in utterances]
        hypotheses = [mask_decimal(utterance["hypothesis"]) for utterance in utterances]
        if references and not any("tokay" in reference.lower() for reference in references):
            rates[transcript["name"]] = wer(references, hypotheses, normalizer="paper")
            assert rates[transcript["name"]] == pytest.approx(transcript["authors"]["wer"]), transcript["name"]
    mean = fmean(rates[name] for name in expected_values["set"]["transcripts"])
    assert mean == pytest.approx(expected_values["set"]["authors_mean_of_transcripts"])


@pytest.mark.parametrize(
    ("references", "hypotheses", "expected"),
    [
        (["fifty"], ["50"], 0),
        (["Okay."], ["OK"], 0),
        (["it's late"], ["it is late"], 0),
        (["John's car"], ["Johns car"], 2 / 3),
        (["one point five"], ["1.5"], 0),
        (["one point five"], ["2.5"], 1),
        (["Tokay wine"], ["tok wine"], 0.5),
        (["two words"], [""], 1),
        (["Um.", "two words"], ["Thank you.", "two words"], 1),
        (["Um."], [""], 0),
        (["hello {vocalsound} there [noise]"], ["hello there"], 0),
        (["yes"], ["a b c"], 3),
        (["the book (printed in Mainz) is old"], ["the book, printed in Mainz, is old"], 0),
        (["the book (laughs) is old"], ["the book is cold"], 0.25),
    ],
)
def test_paper_normalizer_edge_cases(references, hypotheses, expected):
    assert wer(references, hypotheses, normalizer="paper") == expected


def test_diacritics_are_significant():
    assert wer(["Zażółć gęślą jaźń."], ["zażółć gesla jaźń"], "pl") == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("name", "compute_expected"), [("wer", jiwer.wer), ("cer", jiwer.cer), ("mer", jiwer.mer), ("wil", jiwer.wil)]
)
def test_error_rates_match_jiwer(name, compute_expected):
    reference, hypothesis = "the cat sat on the mat", "a cat sat the mat today please"
    assert count_edits(reference, hypothesis).compute_rate(name) == pytest.approx(
        compute_expected(reference, hypothesis)
    )


@given(sentences)
def test_tts_pieces_contain_every_word_within_the_token_limit(text):
    pieces = split_for_synthesis(strip_annotations(text), "en")
    assert " ".join(pieces).replace(".", "").split() == text.replace(".", "").split()
    assert all(len(load_blank_pipeline("en")(piece)) <= MAX_PIECE_TOKENS for piece in pieces)
