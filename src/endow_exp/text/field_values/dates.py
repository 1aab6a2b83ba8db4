"""Calendar dates."""

import calendar
import re
from typing import Literal, NamedTuple

from endow_exp.text.normalization import normalize_pair
from endow_exp.text.normalization.english import MONTHS

type DateOrder = Literal["day_first", "month_first"]

DATE_ORDERS: tuple[DateOrder, ...] = ("day_first", "month_first")
_LEAP_YEAR = 2000
_TWO_DIGIT_YEAR_PIVOT = 69
"""As in POSIX strptime, 69 is 1969 and 68 is 2068."""
_YEAR_FIRST = re.compile(r"(?<![\d./-])(\d{4})([-/.]?)(\d\d?)\2(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d./-])(\d\d?)([-/]|\. ?)(\d\d?)(?:\2(\d{4}|\d\d))?(?![\d:])")
_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d\S*(?: ?[ap]m)?", re.IGNORECASE)
_MONTH_STEMS = {
    "en": "jan feb mar(ch)?$ apr may$ june?$ july?$ aug sep oct nov dec(ember)?$",
    "de": "j[aä]n feb mär apr mai jun jul aug sep okt nov dez",
    "fr": "janv f[ée]v mars avr mai$ juin juil ao[uû]t sept oct nov d[ée]c",
    "pl": "stycz lut mar kwie maj czerw lip sierp wrze paźdz listop grud",
    "sl": "jan feb mar apr maj jun jul avg sep okt nov dec",
}


class Date(NamedTuple):
    year: int | None
    month: int
    day: int

    def format_text(self) -> str:
        """Return a spelling that has only this reading."""
        if self.year is None:
            return f"{MONTHS[self.month - 1].title()} {self.day}"
        return f"{self.year:04}-{self.month:02}-{self.day:02}"


def is_same_date(expected: str, actual: str, language: str, order: DateOrder | None) -> bool:
    """Years are compared only if both texts state one."""
    return any(
        (first.month, first.day) == (second.month, second.day)
        and (first.year == second.year or None in (first.year, second.year))
        for first in _list_readings(expected, language, order)
        for second in _list_readings(actual, language, order)
    )


def parse_date(text: str, language: str, order: DateOrder) -> Date | None:
    """Return the one date in `text`, or None. `order` applies to a numeric date that does not start with its year."""
    text = _TIME_OF_DAY.sub("", text)
    if (match := _YEAR_FIRST.search(text)) and _is_only_number(match) and (match[2] or len(match[0]) == 8):
        return _create_date(match[1], int(match[3]), int(match[4]))
    if (match := _YEAR_LAST.search(text)) and _is_only_number(match):
        day, month = match.group(1, 3) if order == "day_first" else match.group(3, 1)
        return _create_date(match[4], int(month), int(day))
    return _parse_named_month(text, language)


def _list_readings(text: str, language: str, order: DateOrder | None) -> list[Date]:
    if order and (date := parse_date(text, language, order)):
        return [date]
    return [date for other_order in DATE_ORDERS if (date := parse_date(text, language, other_order))]


def _parse_named_month(text: str, language: str) -> Date | None:
    tokens = normalize_pair(text.replace("-", " "), "", language)[0].split()
    months = _find_months(tokens, language) or _find_months(tokens, "en")
    numbers = [match[0] for token in tokens if (match := re.match(r"\d+", token))]
    if len(numbers) == 1 and len(numbers[0]) in (5, 6):
        numbers = [numbers[0][:-4], numbers[0][-4:]]  # the normalizer joins "five twenty twenty seven" into one number
    if len(numbers) == 3 and numbers[1] in ("19", "20"):
        numbers = [numbers[0], numbers[1] + numbers[2].zfill(2)]
    if len(months) != 1 or len(numbers) not in (1, 2):
        return None
    if len(numbers[0]) == 4:
        numbers.reverse()
    day, *year = numbers
    return _create_date(year[0] if year else None, months.pop(), int(day))


def _find_months(tokens: list[str], language: str) -> set[int]:
    stems = _MONTH_STEMS.get(language, "").split()
    return {month for month, stem in enumerate(stems, 1) for token in tokens if re.match(stem, token)}


def _is_only_number(match: re.Match[str]) -> bool:
    return not re.search(r"\d", match.string.replace(match[0], ""))


def _create_date(year_digits: str | None, month: int, day: int) -> Date | None:
    year = int(year_digits) if year_digits else _LEAP_YEAR
    if year_digits and len(year_digits) <= 2:
        year += 1900 if year >= _TWO_DIGIT_YEAR_PIVOT else 2000
    if not (1000 <= year <= 9999 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]):
        return None
    return Date(year if year_digits else None, month, day)
