"""Canonical forms of signed numbers, money, percentages, times and digit strings."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from num2words import num2words

from endow_exp.text.normalization.english import list_date_readings
from endow_exp.text.normalization.lexer import BOUNDARY, format_decimal
from endow_exp.text.normalization.readings import Readings, Token

_UNIT_NAMES = {
    "$": r"dollars? us\sdollars? usd dolar(?:y|ów|ja|ji|je|jev)? dólar(?:es)?",
    "€": "euros? eur evr(?:o|a|i|e|ov)",
    "£": "pounds? gbp pfund",
    "¥": "yen",
    "₹": "rupees? inr",
    "¢": "cents? centimes? pence",
    "zł": "złoty(?:ch)? złote pln",
    "%": r"percent per\scent prozent pour\s(?:cent|100) procent odstot(?:ek|ka|ki|ke|kov) por\sciento",
    "°": "degrees? grad degrés?",
}
UNITS = frozenset(_UNIT_NAMES)

_NUMBER = r"\d+(?:\.\d+)?"
_UNIT_PATTERNS = {
    unit: re.compile(rf"(?<=\d )(?:{'|'.join(names.split())})(?!\S)") for unit, names in _UNIT_NAMES.items()
}
_CURRENCY_CODES = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹", "rs |": "₹", "rs": "₹"}
_PREFIXED_CODE = re.compile(rf"(?<!\S)(?<!\d )({'|'.join(map(re.escape, _CURRENCY_CODES))}) (?=\d)")
_CURRENCY_RANGE = re.compile(rf"(?<=\d) ([$€£¥₹]) to (?:\| )?({_NUMBER})(?: \1)?(?!\S)(?! [$€£¥₹¢%])")
_PREFIXED_CURRENCY = re.compile(rf"(- )?([$€£¥₹]) (- )?({_NUMBER})(?![\d.:/-])")
_SIGN = re.compile(r"(?<!\S)(?:-|minus|negative|moins|menos|meno) (?=\d)")
_UNITS_AND_CENTS = re.compile(
    r"(?<![\d.])(\d+) ([$€£]) (?:(?:and |und |et |i |in )?(\d\d?) ¢|(\d\d)(?= (?:\||(?:a|an|per|each|for|please)\b)|$))"
)
_CENTS_ONLY = re.compile(r"(?<!\S)0\.(\d\d?) [$€£]")
_PHONE_NUMBER = re.compile(r"(?<!\d)(?:\d{3}-\d{4}|\d+(?:-\d+){2,}|0\d+-\d+|\d{5}-\d{4})(?!\d)")
_FULL_HOUR = re.compile(r"(?<=\d)(?<!:\d\d):00(?![:\d])")
_RANGE_WORDS = {"en": "to", "de": "bis", "fr": "à", "pl": "do", "sl": "do"}
_FRACTION_NAMES = {"2": ("half", "halves"), "3": ("3rd", "thirds"), "4": ("quarter", "quarters")} | {
    str(value): (f"{value}th", f"{num2words(value, to='ordinal')}s") for value in range(5, 21)
}


def normalize_quantities(text: str) -> str:
    """`text` is space-separated tokens whose number words are already digits. A unit ends up after its number."""
    text = _PREFIXED_CODE.sub(lambda match: f"{_CURRENCY_CODES[match[1]]} ", text)
    text = _PREFIXED_CURRENCY.sub(rf"{BOUNDARY} \1\3\4 \2", text)
    for unit, pattern in _UNIT_PATTERNS.items():
        text = pattern.sub(unit, text)
    text = re.sub(r"([$€£]) (?:\1|dollars?|euros?|pounds?)(?!\S)", r"\1", text)
    text = _UNITS_AND_CENTS.sub(
        lambda match: f"{format_decimal(match[1], (match[3] or match[4]).zfill(2))} {match[2]}", text
    )
    text = _CENTS_ONLY.sub(lambda match: f"{int(match[1].ljust(2, '0'))} ¢", text)
    text = _CURRENCY_RANGE.sub(r" to \2 \1", text)
    text = _PHONE_NUMBER.sub(lambda match: match[0].replace("-", " "), text)
    return _SIGN.sub("-", _FULL_HOUR.sub("", text))


def group_digit_strings(tokens: Sequence[str], language: str) -> Iterator[Token]:
    """Gives consecutive integers their joint readings: a phone number, a year, a time or a price."""
    for is_digit_group, group in groupby(tokens, lambda token: token.isdigit() or token in ("oh", "o")):
        run = list(group)
        if not is_digit_group:
            yield from (_list_number_readings(token, language) for token in run)
        elif sum(token.isdigit() for token in run) < 2:
            yield from run
        else:
            yield _list_run_readings(run)


def _list_run_readings(run: list[str]) -> Readings:
    groups = [token if token.isdigit() else "0" for token in run]
    joined, separate = "".join(groups), " ".join(run)
    lengths = [len(group) for group in groups]
    if lengths in ([1, 2], [2, 2]) or (lengths in ([1, 1, 1], [2, 1, 1]) and groups[1] == "0"):
        head, tail = groups[0], "".join(groups[1:])
        return joined, f"{head}:{tail}", format_decimal(head, tail), separate
    if len(groups) > 2 or lengths in ([3, 4], [5, 4]) or any(group.startswith("0") for group in groups):
        return joined, separate
    return (separate,)


def _list_number_readings(token: str, language: str) -> Token:
    if not token[0].isdigit():
        return token
    if bounds := re.fullmatch(r"(\d+)-(\d+)", token):
        separate = f"{bounds[1]} {bounds[2]}"
        if language not in _RANGE_WORDS:
            return (separate,)
        return f"{bounds[1]} {_RANGE_WORDS[language]} {bounds[2]}", separate
    if language == "en" and (date := re.fullmatch(r"(\d\d?)/(\d\d?)/(\d\d|\d{4})", token)):
        return tuple(list_date_readings(int(date[1]), int(date[2]), date[3]))
    if fraction := re.fullmatch(r"(\d+)/(\d+)", token):
        numerator, denominator = fraction.groups()
        singular, plural = _FRACTION_NAMES.get(denominator, (f"{denominator}th", denominator))
        names = [f"1 {singular}", f"a {singular}", singular] if numerator == "1" else [f"{numerator} {plural}"]
        return token, *names, f"{numerator} {denominator}"
    if token.startswith("0."):
        return token, f"point {token.removeprefix('0.')}"
    return token
