"""Typed values, which match if they mean the same: "$135" equals "a hundred and thirty five dollars"."""

from dataclasses import dataclass
from typing import Literal

from endow_exp.text.field_values import dates, phone_numbers, quantities, times
from endow_exp.text.field_values.dates import DateOrder
from endow_exp.text.normalization import normalize_pair
from endow_exp.text.span_parser import is_abstention

type ValueType = Literal["text", "number", "money", "date", "time", "phone"]

MAX_VALUE_CHARACTERS = 2000
_ENGLISH_ARTICLES = ("a", "an", "the")
_ABSENCE_MARKERS = ("", "-", "–", "—", "none", "null", "nan", "#n/a")


def is_absence_marker(text: str, choices: tuple[str, ...] = ()) -> bool:
    """Whether `text` says that there is no value, in a gold cell or in an answer. One of `choices` is a value."""
    if text.casefold() in map(str.casefold, choices):
        return False
    return text.casefold().removesuffix(".") in _ABSENCE_MARKERS or is_abstention(text)


@dataclass(frozen=True)
class ValueMatcher:
    language: str = "en"
    date_order: DateOrder | None = None
    """The order of a numeric date such as 3/5/2027. With None, an answer may have either order."""

    def is_valid(self, value_type: ValueType, text: str) -> bool:
        """Whether `text` holds exactly one value of `value_type`."""
        return self.is_match(value_type, text, text)

    def is_match(self, value_type: ValueType, expected: str, actual: str) -> bool:
        """Whether both texts hold one value, and the same. Other words may surround any value that is not text."""
        if max(len(expected), len(actual)) > MAX_VALUE_CHARACTERS:
            return False
        match value_type:
            case "text":
                return self._is_same_text(expected, actual)
            case "number" | "money":
                return quantities.is_same_quantity(expected, actual, self.language)
            case "date":
                return dates.is_same_date(expected, actual, self.language, self.date_order)
            case "time":
                return times.is_same_time(expected, actual, self.language)
            case "phone":
                return phone_numbers.is_same_phone_number(expected, actual, self.language)

    def _is_same_text(self, expected: str, actual: str) -> bool:
        expected_tokens, actual_tokens = (
            self._remove_leading_article(text.split()) for text in normalize_pair(expected, actual, self.language)
        )
        if not expected_tokens:
            return expected.casefold() == actual.casefold()
        if any(character.isdigit() for character in expected) and any(map(str.isalpha, expected_tokens)):
            # A code such as AB12 is often spelled out as "a b one two".
            return "".join(expected_tokens) == "".join(actual_tokens)
        return expected_tokens == actual_tokens

    def _remove_leading_article(self, tokens: list[str]) -> list[str]:
        is_followed_by_word = len(tokens) > 1 and tokens[1].isalpha() and len(tokens[1]) > 1
        if self.language == "en" and is_followed_by_word and tokens[0] in _ENGLISH_ARTICLES:
            return tokens[1:]
        return tokens
