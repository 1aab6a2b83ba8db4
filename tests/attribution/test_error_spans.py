import pytest
from hypothesis import given
from hypothesis import strategies as st

from endow_exp.attribution.cases import Turn
from endow_exp.attribution.spans import Entity, apply_repairs, find_error_spans
from endow_exp.attribution.words import normalize_term


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors", "repaired"),
    [
        ("Hello, I'm here.", "hello im HERE", [], "hello im HERE"),
        ("a top-up", "A top up!", [], "A top up!"),
        ("my contactless card", "My contact less card.", [("contactless", "contact less")], "My contactless card."),
        ("a top up fee", "a topup fee", [("top up", "topup")], "a top up fee"),
        ("lost my card", "Lost my.", [("card", "")], "Lost my card."),
        ("Hi. My old card", "Hi. card", [("My", ""), ("old", "")], "Hi. My old card"),
        ("Hello", "Hello. Thank you.", [("", "Thank you")], "Hello."),
        ("yes please", "Um, yes please", [("", "Um")], "yes please"),
        ("no card", "", [("no", ""), ("card", "")], "no card"),
        ("pay $1.50", "pay $150.", [("$1.50", "$150")], "pay $1.50."),
        ("Ashbourne branch", "ash born ranch", [("Ashbourne", "ash born"), ("branch", "ranch")], "Ashbourne branch"),
        ("我去北京", "我北经", [("去", ""), ("京", "经")], "我去北京"),
    ],
)
def test_spans_and_full_repair(reference, hypothesis, errors, repaired):
    spans = find_error_spans(reference, hypothesis)
    assert [(span.term, span.misrecognition) for span in spans] == errors
    assert apply_repairs(hypothesis, spans) == repaired


@pytest.mark.parametrize("misrecognition", ["Patricia Crown", "Trisha crown", "Patricia uh Brown", "Brown"])
def test_entity_stays_whole(misrecognition):
    turn = Turn("I am Patricia Brown, thanks", f"I am {misrecognition}, tanks", (Entity(5, 19, "PERSON"),))
    assert [(span.term, span.misrecognition, span.entity_class) for span in turn.spans] == [
        ("Patricia Brown", misrecognition, "PERSON"),
        ("thanks", "tanks", ""),
    ]
    assert turn.repair_terms({"patricia brown"}) == "I am Patricia Brown, tanks"


TEXTS = st.lists(
    st.sampled_from(["a", "A,", "cat", "cats.", "at", "c", "it's", "$5", "up-to", '"dog"']), max_size=9
).map(" ".join)


@given(TEXTS, TEXTS, st.integers(0, 20), st.integers(0, 20))
def test_full_repair_has_the_reference_words(reference, hypothesis, start, length):
    spans = find_error_spans(reference, hypothesis, [Entity(start, start + length, "ORG")])
    assert normalize_term(apply_repairs(hypothesis, spans)) == normalize_term(reference)


@given(TEXTS, TEXTS, st.randoms(use_true_random=False))
def test_partial_repair_changes_only_its_own_words(reference, hypothesis, generator):
    spans = [span for span in find_error_spans(reference, hypothesis) if generator.random() < 0.5]
    repaired = apply_repairs(hypothesis, spans)
    removed_words = normalize_term(" ".join(span.misrecognition for span in spans)).split()
    added_words = " ".join(span.term_key for span in spans).split()
    assert sorted(normalize_term(repaired).split() + removed_words) == sorted(
        normalize_term(hypothesis).split() + added_words
    )
    assert repaired == " ".join(repaired.split())


@given(st.text(), st.text())
def test_edits_are_ordered_and_disjoint(reference, hypothesis):
    spans = find_error_spans(reference, hypothesis)
    offsets = [0, *(offset for span in spans for offset in (span.edit.start, span.edit.end)), len(hypothesis)]
    assert offsets == sorted(offsets)
