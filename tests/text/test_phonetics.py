import pytest
from hypothesis import given
from hypothesis import strategies as st

from endow_exp.text.phonetics import PhoneticMatcher

MATCHER = PhoneticMatcher(
    ["Ashbourne", "contactless", "Kathryn Philips", "Xarelto", "pending", "card", "Brown", "Allianz", "Boeing 737"]
)


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("I live in ash born.", "I live in Ashbourne."),
        ("Ashburn, Ashbourn, ash-born", "Ashbourne, Ashbourne, Ashbourne"),
        ("my contact less card", "my contactless card"),
        ("ask Kathrin Fillips today", "ask Kathryn Philips today"),
        ("she takes zarelto daily", "she takes Xarelto daily"),
    ],
)
def test_sound_alikes_are_replaced(hypothesis, expected):
    assert MATCHER.replace_matches(hypothesis) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The court was painting a cart where he was born.",
        "They formed an alliance.",
        "It turned to ash. Born again, it rose.",
        "Contactless payments in ASHBOURNE",
        "Is Ashbourne a town? I saw Ashbourne's church.",
        "a Boeing 747",
        "",
        "東京に行きます",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert MATCHER.replace_matches(text) == text


@given(st.lists(st.sampled_from(["ash", "born", "a", "contact", "less", "Ashbourne", ",", "é", "7"])).map(" ".join))
def test_replacement_is_idempotent(text):
    replaced = MATCHER.replace_matches(text)
    assert MATCHER.replace_matches(replaced) == replaced


@given(st.lists(st.text(max_size=12), max_size=4), st.text())
def test_matches_are_ordered_and_disjoint(terms, text):
    matches = PhoneticMatcher(terms).find_matches(" ".join([*terms, text]))
    offsets = [offset for match in matches for offset in (match.start, match.end)]
    assert offsets == sorted(offsets)
