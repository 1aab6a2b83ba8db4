"""Expands the written forms that a TTS voice misreads. Any other text is returned unchanged."""

import re

from num2words import num2words

from endow_exp.text.normalization.english import (
    DOTTED_TIME,
    MONTHS,
    ROMAN_NUMERALS,
    SCALE_SUFFIXES,
    attach_clitics,
    expand_quantity_ranges,
)

_CURRENCY_NAMES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "€": ("euro", "euros", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "¥": ("yen", "yen", "sen", "sen"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
}
_COUNTED_NOUNS = "War|Part|Chapter|Volume|Phase|Stage|Type|Class|Title|Article|Section|Act|Level|Tier|Grade|Vatican"
_ROMAN_NUMERAL = "|".join(ROMAN_NUMERALS).upper()

_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3}|~~|`+)(?=\S)(.{1,500}?)(?<=\S)\1(?![\w*])")
_HEADING_OR_BULLET = re.compile(r"^(?:#{1,6}|\*) |\*{2,}|(?<!\S)\*(?=[^\W\d])|(?<=[^\W\d][.!?])\*|(?<=[^\W\d])\*(?!\w)")
_BARE_DECIMAL_POINT = re.compile(r"(?<=[$€£])\.(?=\d)")
_COUNTRY_PREFIX = re.compile(r"\b(?!US)([A-Z]{1,2})(?=\$\d)")
_PLURAL_ACRONYM = re.compile(r"\b((?:[A-Z]_){2,})s\b")
_MONEY = re.compile(
    r"(?:(?<![\w-])(-))?(?:\bUS)?([$€£¥₹]) ?(\d+(?:,\d{3})*)(?:\.(\d+))?(?: ?(thousand|[mb]illion|trillion)\b|(k|mm?|bn?)\b)?",
    re.IGNORECASE,
)
_PREFIXED_CURRENCY = re.compile(r"([$€£]) ?(\d+(?:[.,]\d+)*)")
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?![\d:])( ?[ap]\.?m\b)?", re.IGNORECASE)
_PHONE_NUMBER = re.compile(r"(?<![\d-])(?:1-)?(?:\(\d{3}\) ?|\d{3}-)?\d{3}-(?!\d000)\d{4}(?![\d-])")
_INTERNATIONAL_PHONE_NUMBER = re.compile(r"\+\d{1,3}(?:[ -]\d{2,5}){3,5}(?!\d)|\+\d{10,14}(?!\d)")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])\b")
_RANGE = re.compile(r"(?<![\d-])(\d{1,4})[-–](\d{1,4})(?![\d-])")
_YEAR = re.compile(rf"\b((?:in|since|until|from|by|year|{'|'.join(MONTHS)})(?: \d\d?\w*,)? )(1[1-9]\d\d)\b", re.I)
_DECADE = re.compile(r"\b(1[1-9][1-9]0|20[1-9]0)'?s\b")
_COUNTED_NUMERAL = re.compile(rf"\b((?i:{_COUNTED_NOUNS})) ({_ROMAN_NUMERAL}|(?<=World War )I)\b")
_REGNAL_NUMERAL = re.compile(rf"(?<=[a-z]) ({_ROMAN_NUMERAL})\b")


def expand_written_forms(text: str, language: str) -> str:
    text = _HEADING_OR_BULLET.sub("", _EMPHASIS.sub(r"\2", text))
    if language != "en":
        return _PREFIXED_CURRENCY.sub(r"\2 \1", text)  # voices read a currency symbol where it stands
    text = _PLURAL_ACRONYM.sub(lambda match: match[1].rstrip("_").replace("_", "-") + "'s", attach_clitics(text))
    text = _COUNTRY_PREFIX.sub(r"\1 ", _BARE_DECIMAL_POINT.sub("0.", text))
    text = DOTTED_TIME.sub(r"\1:", text)
    text = _MONEY.sub(_spell_money, expand_quantity_ranges(text))
    text = _TIME.sub(_spell_time, text)
    text = _ISO_DATE.sub(
        lambda match: f"{MONTHS[int(match[2]) - 1].title()} {_spell_ordinal(int(match[3]))}, {match[1]}", text
    )
    text = _INTERNATIONAL_PHONE_NUMBER.sub(lambda match: f"plus {_separate_digits(match)}", text)
    text = _PHONE_NUMBER.sub(_separate_digits, text)
    text = _RANGE.sub(
        lambda match: f"{match[1]} to {match[2]}" if int(match[1]) < int(match[2]) else f"{match[1]} {match[2]}", text
    )
    text = _DECADE.sub(lambda match: re.sub("ys$", "ies", f"{num2words(int(match[1]), to='year')}s"), text)
    text = _YEAR.sub(lambda match: f"{match[1]}{num2words(int(match[2]), to='year')}", text)
    text = _COUNTED_NUMERAL.sub(lambda match: f"{match[1]} {num2words(ROMAN_NUMERALS.get(match[2].lower(), 1))}", text)
    return _REGNAL_NUMERAL.sub(_spell_regnal_numeral, text)


def _separate_digits(match: re.Match[str]) -> str:
    """A group of two digits, such as the country code 44, is read as a number."""
    groups = re.findall(r"\d+", match[0])
    return ", ".join(group if re.fullmatch(r"[1-9]\d", group) else " ".join(group) for group in groups)


def _spell_ordinal(value: int) -> str:
    return str(num2words(value, to="ordinal"))


def _spell_regnal_numeral(match: re.Match[str]) -> str:
    """Only after a capitalized name: "Henry VIII", but not "an IV" or "The IV"."""
    name = match.string[: match.start()].rpartition(" ")[2]
    if not name.istitle() or name in ("An", "The", "His", "Her", "My", "Your", "This", "That"):
        return match[0]
    return f" the {_spell_ordinal(ROMAN_NUMERALS[match[1].lower()])}"


def _spell_money(match: re.Match[str]) -> str:
    sign, symbol, units, fraction, scale, scale_suffix = match.groups(default="")
    unit, unit_plural, subunit, subunit_plural = _CURRENCY_NAMES[symbol]
    prefix = "minus " if sign else ""
    if scale or scale_suffix or len(fraction) not in (0, 2):
        amount = f"{units}.{fraction}".removesuffix(".")
        return prefix + " ".join(filter(None, (amount, scale or SCALE_SUFFIXES.get(scale_suffix.lower()), unit_plural)))
    segments = []
    subunit_count = int(fraction or 0)
    if units != "0" or not subunit_count:
        segments.append(f"{units} {unit if units == '1' else unit_plural}")
    if subunit_count:
        segments.append(f"{subunit_count} {subunit if subunit_count == 1 else subunit_plural}")
    return prefix + " and ".join(segments)


def _spell_time(match: re.Match[str]) -> str:
    hours, minutes, meridiem = int(match[1]), int(match[2]), match[3]
    words = [num2words(hours)]
    if minutes:
        words.append(f"oh {num2words(minutes)}" if minutes < 10 else num2words(minutes))
    elif not meridiem:
        words.append("o'clock")
    if meridiem:
        words.append(f"{meridiem.strip()[0].upper()}-M")
    return " ".join(words)
