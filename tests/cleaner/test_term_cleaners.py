import pytest

from endow_exp.attribution.term_matching import TermMatcher
from endow_exp.cleaner.glossary import GlossaryCleaner
from endow_exp.cleaner.terms import TermCleaner
from endow_exp.core.errors import EndowError


@pytest.fixture
def terms_path(tmp_path):
    path = tmp_path / "terms.txt"
    path.write_text("Priya Raman\n\nKathryn\ncard\n")
    return str(path)


def test_term_cleaner_repairs_only_listed_terms(terms_path):
    references = ["The Card is for Priya Raman.", "Priya likes cards."]
    hypotheses = ["A car is for pre a ramen.", "Prya likes carts."]
    repaired = TermCleaner(terms_path).repair_texts(references, hypotheses)
    assert repaired == ["A Card is for Priya Raman.", "Prya likes carts."]


def test_term_cleaner_rejects_an_empty_list(tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    with pytest.raises(EndowError, match="has no terms"):
        TermCleaner(str(tmp_path / "empty.txt")).provenance()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"phonetic": True}, "Ask Kathryn."),
        ({}, "Ask Cathrin."),
        ({"phonetic": True, "language": "de"}, "Ask Cathrin."),
    ],
)
def test_glossary_matches_english_by_sound(terms_path, settings, expected):
    cleaner = GlossaryCleaner(terms_path, **settings)
    assert cleaner.clean(["Ask Cathrin."]) == [expected]
    assert (cleaner.cache_identity == GlossaryCleaner(terms_path).cache_identity) == (expected == "Ask Cathrin.")


def test_term_errors_are_counted_within_each_utterance():
    matcher = TermMatcher(["card", "credit card"])
    counts = matcher.count_errors(["My card, my credit card", "my car"], ["my car, my Credit-Card", "my card"])
    assert counts == {"card": (1, 1, 1), "credit card": (1, 0, 0)}
