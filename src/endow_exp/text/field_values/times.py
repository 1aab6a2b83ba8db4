"""Times of day."""

import re

from endow_exp.text.normalization import normalize_pair

_MINUTES_PER_DAY = 24 * 60
_DOTTED_TIME = re.compile(r"(?<![\d.])(\d\d?)\.([0-5]\d)(?!\.?\d)")
_DATE_PREFIX = re.compile(r"^\d{4}-\d\d-\d\d[T ]")
_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(?:12 )?(?:noon|midday)\b", "12 pm"),
        (r"\b(?:12 )?midnight\b|\b12 at night\b", "12 am"),
        (r"\ba m\b|\bin the morning\b", "am"),
        (r"\bp m\b|\bin the (?:afternoon|evening)\b|\bat night\b|\btonight\b", "pm"),
        (r"\bquarter\b", "15"),
        (r"\bhalf (?=past\b)", "30 "),
        (r"\b(\d\d?) (?:oh|o|0) (\d)\b", r"\1:0\2"),
        (r"\b(\d\d?) (\d\d)\b", r"\1:\2"),
    )
]
_TIME = re.compile(
    r"(?<!\S)(?:(?P<offset>\d\d?) (?:minutes? )?(?P<direction>past|after|to|till|before) )?"
    r"(?P<hour>\d\d?)(?::?(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?(?: (?P<meridiem>[ap])m)?(?!\S)"
)


def is_same_time(expected: str, actual: str, language: str) -> bool:
    """A time without am or pm is read on the 24-hour clock."""
    expected_seconds = _parse_seconds(expected, language)
    return expected_seconds is not None and expected_seconds == _parse_seconds(actual, language)


def _parse_seconds(text: str, language: str) -> int | None:
    """Return the seconds since midnight, or None unless `text` holds one time and no other number."""
    text = _DOTTED_TIME.sub(r"\1:\2", _DATE_PREFIX.sub("", text))
    text = re.sub(r"(?<=:\d\d:\d\d)(?:\.0+)?Z?$", "", text)
    normalized, _ = normalize_pair(text, "", language)
    for pattern, replacement in _PHRASES:
        normalized = pattern.sub(replacement, normalized)
    if re.search(r"\d|\b(?:half|halb|demie?|viertel|quart|wpół)\b", _TIME.sub("", normalized)):
        return None
    times = set(map(_convert_to_seconds, _TIME.finditer(normalized)))
    return times.pop() if len(times) == 1 else None


def _convert_to_seconds(match: re.Match[str]) -> int | None:
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    if hour > 24 or (hour > 12 and match["meridiem"] == "a"):
        return None
    if match["meridiem"]:
        hour = hour % 12 + (12 if match["meridiem"] == "p" else 0)
    if match["offset"]:
        offset = int(match["offset"])
        if match["minute"] or offset > 30:
            return None
        minute = offset if match["direction"] in ("past", "after") else -offset
        if minute < 0 and hour == 1 and not match["meridiem"]:
            hour = 13  # "quarter to one" is 12:45
    return (hour * 60 + minute) % _MINUTES_PER_DAY * 60 + int(match["second"] or 0)
