"""Typed values match by meaning, and only then."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from endow_exp.text.field_values import ValueMatcher, is_absence_marker

MATCHER = ValueMatcher()
QUICK = settings(max_examples=60, derandomize=True, deadline=None)
EQUAL_VALUES = {
    "text": [
        ("Fossil Gas", "the fossil gas."),
        ("643 Main St, Oregon, 71012", "six four three main street oregon seven one zero one two"),
        ("AB12", "a b one two"),
    ],
    "number": [
        ("135", "one thirty five"),
        ("1,200.50", "1200.5"),
        ("-3", "minus three"),
        ("7", "It is seven."),
        ("0", "zero"),
    ],
    "money": [
        ("134", "a hundred and thirty four dollars"),
        ("$12.50", "twelve dollars and fifty cents"),
        ("$12.50", "twelve fifty"),
        ("0.50", "fifty cents"),
        ("EUR 2,500", "€2.5k"),
    ],
    "date": [
        ("2027-03-05", "the fifth of March"),
        ("2027-03-05", "March five twenty twenty seven"),
        ("2027-03-05", "Friday, 5 Mar 2027"),
        ("2027-03-25", "03/25/27"),
        ("2027-03-21", "march twenty first twenty twenty seven"),
        ("2027-03-05 00:00:00", "05-Mar-2027"),
        ("1984-12-01", "December first, nineteen eighty four"),
    ],
    "time": [
        ("2:45 PM", "two forty five p m"),
        ("14:45", "quarter to three in the afternoon"),
        ("14:30:00", "half past two pm"),
        ("10:05 AM", "ten oh five"),
        ("12:00", "noon"),
        ("12:15 AM", "00:15"),
        ("11:45 AM", "quarter to noon"),
        ("11:00 AM", "at eleven o'clock a.m."),
        ("9:30", "9.30"),
    ],
    "phone": [
        ("021-503-9655", "oh two one five oh three nine six double five"),
        ("(715) 139-0787", "+1 715.139.0787"),
        ("+44 20 7946 0958", "020 7946 0958"),
        ("800-555-1200", "eight hundred five five five twelve hundred"),
    ],
}
DIFFERENT_VALUES = {
    "text": [("debit", "not debit"), ("A 12", "12"), ("+", "?"), ("Ashbourne", "ash born"), ("C++", "C")],
    "number": [("15", "fifty"), ("15", "15 or 50"), ("3", "-3"), ("1.5", "15"), ("5", "none"), ("10", "10:30")],
    "money": [("$40", "forty euros"), ("50", "fifty cents"), ("$40", "40 CHF"), ("1050", "$10.50"), ("$50", "50%")],
    "date": [("2027-03-05", "May 3"), ("2027-03-05", "March 5, 2026"), ("2027-03-05", "March 5 or March 6")],
    "time": [
        ("2:45 PM", "2:45 AM"),
        ("14:45", "2:45"),
        ("10:30", "ten thirteen"),
        ("9:00", "9 or 10"),
        ("12:00", "midnight"),
    ],
    "phone": [("715-139-0787", "139-0787"), ("021-503-9655", "21-503-9655"), ("+44 20 7946 0958", "+33 20 7946 0958")],
}


def list_cases(pairs_by_type):
    return [(value_type, *pair) for value_type, pairs in pairs_by_type.items() for pair in pairs]


@pytest.mark.parametrize(("value_type", "expected", "actual"), list_cases(EQUAL_VALUES))
def test_spellings_of_one_value_match(value_type, expected, actual):
    assert MATCHER.is_valid(value_type, expected)
    assert MATCHER.is_match(value_type, expected, actual)


@pytest.mark.parametrize(("value_type", "expected", "actual"), list_cases(DIFFERENT_VALUES))
def test_different_values_do_not_match(value_type, expected, actual):
    assert MATCHER.is_valid(value_type, expected)
    assert not MATCHER.is_match(value_type, expected, actual)


@pytest.mark.parametrize(
    ("language", "value_type", "expected", "actual"),
    [
        ("de", "money", "1.250,50 €", "1250.5"),
        ("de", "date", "2027-03-05", "am 5. März 2027"),
        ("de", "time", "14:30", "vierzehn Uhr dreißig"),
        ("fr", "date", "2027-08-05", "le cinq août"),
        ("fr", "time", "14:30", "14h30"),
        ("pl", "date", "2027-10-05", "5 października 2027"),
    ],
)
def test_values_match_in_other_languages(language, value_type, expected, actual):
    assert ValueMatcher(language).is_match(value_type, expected, actual)


def test_date_order_decides_a_numeric_answer():
    assert ValueMatcher(date_order="day_first").is_match("date", "2027-03-05", "05/03/2027")
    assert not ValueMatcher(date_order="month_first").is_match("date", "2027-03-05", "05/03/2027")


def test_a_choice_is_not_an_absence_marker():
    assert all(map(is_absence_marker, ("", "N/A", "None", "not mentioned")))
    assert not any(map(is_absence_marker, ("0", "no")))
    assert not is_absence_marker("None", ("none", "basic"))


@QUICK
@given(st.integers(0, 10**9), st.integers(1, 1000))
def test_a_spoken_number_matches_only_its_value(value, difference):
    assert MATCHER.is_match("number", str(value), num2words(value).replace(",", ""))
    assert not MATCHER.is_match("number", str(value + difference), num2words(value).replace(",", ""))


@QUICK
@given(
    st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)),
    st.sampled_from(["%B %d, %Y", "%d %b %y", "%m/%d/%Y"]),
)
def test_a_written_date_matches_only_its_value(date, date_format):
    assert MATCHER.is_match("date", date.isoformat(), date.strftime(date_format))
    assert not MATCHER.is_match("date", (date + datetime.timedelta(1)).isoformat(), date.strftime(date_format))


@QUICK
@given(st.integers(0, 23), st.integers(0, 59))
def test_a_spoken_time_matches_only_its_value(hour, minute):
    minute_words = f"{'oh ' if minute < 10 else ''}{num2words(minute)}" if minute else ""
    spoken = f"{num2words(hour % 12 or 12)} {minute_words} {'a m' if hour < 12 else 'p m'}"
    assert MATCHER.is_match("time", f"{hour}:{minute:02}", spoken)
    assert not MATCHER.is_match("time", f"{(hour + 12) % 24}:{minute:02}", spoken)


@QUICK
@given(st.text("0123456789 -/.:,$+pmarch٣²", max_size=20), st.sampled_from(list(EQUAL_VALUES)))
def test_any_answer_is_scored_without_an_exception(answer, value_type):
    assert MATCHER.is_match(value_type, EQUAL_VALUES[value_type][0][0], answer) in (True, False)
