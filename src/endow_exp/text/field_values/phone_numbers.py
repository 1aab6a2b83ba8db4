"""Phone numbers."""

import re

from endow_exp.text.normalization import normalize_pair

_MIN_DIGITS = 3
_MIN_NATIONAL_DIGITS = 7
_INTERNATIONAL_PREFIX = re.compile(r"(?:\+|\bplus\b|^00)")
_ONE_DIGIT_COUNTRY_CODES = ("1", "7")
_TWO_DIGIT_COUNTRY_CODE = re.compile(r"2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]")
_NORTH_AMERICAN_NUMBER = re.compile(r"1\d{10}")


def is_same_phone_number(expected: str, actual: str, language: str) -> bool:
    """The digits must be equal, except that one side may omit the country code."""
    first, second = (_list_dialing_forms(text, language) for text in (expected, actual))
    return bool(first and second) and (first[0] in second or second[0] in first)


def _list_dialing_forms(text: str, language: str) -> list[str]:
    """Return the digits of `text`, followed by its national forms if it has a country code."""
    text = re.sub(r"(?<=\d) ?\(0\)", " ", text)  # the trunk prefix in +44 (0)20
    normalized, _ = normalize_pair(re.sub(r"[^\w+]+", " ", text), "", language)
    tokens = ["0" if token in ("oh", "o") else token for token in re.sub(r"^oh ", "", normalized).split()]
    digits = "".join(token for token in tokens if token.isdecimal())
    if len(digits) < _MIN_DIGITS:
        return []
    if not _INTERNATIONAL_PREFIX.search(text.casefold()) and not _NORTH_AMERICAN_NUMBER.fullmatch(digits):
        return [digits]
    international = digits.removeprefix("00")
    national = international[_get_country_code_length(international) :]
    if len(national) < _MIN_NATIONAL_DIGITS:
        return [digits]
    return [digits, international, national, f"0{national}"]


def _get_country_code_length(digits: str) -> int:
    """Country codes form a prefix code, as assigned in ITU-T E.164."""
    if digits.startswith(_ONE_DIGIT_COUNTRY_CODES):
        return 1
    return 2 if _TWO_DIGIT_COUNTRY_CODE.match(digits) else 3
