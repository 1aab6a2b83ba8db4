"""Renders a value in an Excel number format (ECMA-376, 18.8.31), as an en-US Excel displays it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

type Temporal = date | time | timedelta

_LOCALE_FORMATS = {"mm-dd-yy": "m/d/yyyy", "m/d/yy h:mm": "m/d/yyyy h:mm"}
"""Excel displays these built-in formats in the viewer's locale, which the file does not record."""
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]|y+|m+|d+|h+|s+(?:\.0+)?|.', re.IGNORECASE)
_PLACEHOLDERS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_EPOCH = datetime(1899, 12, 30)


def format_value(value: float | Temporal, number_format: str) -> str:
    """Return the displayed text. A number in a fraction, scientific or conditional format keeps its plain value."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(_LOCALE_FORMATS.get(number_format, number_format)):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    text = _format_number(value, sections) if isinstance(value, int | float) else _format_temporal(value, sections[0])
    return " ".join(text.split())


def _render_literal(token: str) -> str:
    if currency := re.match(r"\[\$([^-\]]*)", token):
        return currency[1]
    if token[0] in "[_*":  # a color or padding
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _format_general(value: float) -> str:
    # The text of the General format depends on the column width. Excel keeps 15 significant digits.
    return str(value) if isinstance(value, int) else format(Decimal(f"{value:.15g}"), "f")


def _format_number(value: float, sections: list[list[str]]) -> str:
    """`sections` holds the tokens for positive numbers, and optionally for negative numbers and for zero."""
    tokens = sections[0]
    sign = "-" if value < 0 else ""
    if any(re.match(r"/|@|e[+-]|\[[<>=]", token, re.IGNORECASE) for token in tokens):
        return _format_general(value)
    if value < 0 and len(sections) > 1:
        tokens, sign = sections[1], ""
    elif value == 0 and len(sections) > 2:
        tokens = sections[2]
    plain_text = _format_general(abs(value))
    placeholder_indices = [index for index, token in enumerate(tokens) if token in _PLACEHOLDERS]
    output = [plain_text if token.lower() == "general" else _render_literal(token) for token in tokens]
    if not placeholder_indices:
        return sign + "".join(output)

    point_index = tokens.index(".") if "." in tokens else len(tokens)
    integer_indices = [index for index in placeholder_indices if index < point_index]
    fraction_indices = [index for index in placeholder_indices if index > point_index]
    # A comma between placeholders groups thousands, and one after them divides by 1,000.
    comma_indices = [index for index, token in enumerate(tokens) if token == "," and index > placeholder_indices[0]]
    scale_count = sum(index > placeholder_indices[-1] for index in comma_indices)
    for index in [*placeholder_indices, *comma_indices]:
        output[index] = ""
    number = Decimal(plain_text).scaleb(2 * tokens.count("%") - 3 * scale_count)
    number = number.quantize(Decimal(1).scaleb(-len(fraction_indices)), context=_ROUNDING)
    integer_digits, _, fraction_digits = format(number, "f").partition(".")

    fraction_digits = fraction_digits.rstrip("0").ljust(tokens[point_index:].count("0"), "0")
    for index, digit in zip(fraction_indices, fraction_digits, strict=False):
        output[index] = digit
    integer_digits = integer_digits.lstrip("0").zfill(tokens[:point_index].count("0"))
    if len(comma_indices) > scale_count:
        integer_digits = re.sub(r"\B(?=(\d{3})+$)", ",", integer_digits)
    # Digits fill the placeholders from the right, as in (000) 000-0000. The leftmost one takes all that remain.
    remaining_digits = list(integer_digits)
    for index in reversed(integer_indices):
        output[index] = remaining_digits.pop() if remaining_digits else ""
    first_index = min(placeholder_indices[0], point_index)
    output[first_index] = "".join(remaining_digits) + output[first_index]
    return (sign if number else "") + "".join(output)


def _format_temporal(value: Temporal, tokens: list[str]) -> str:
    codes = [token.lower() for token in tokens]
    timestamp = _convert_to_datetime(value)
    if not any(code.startswith("s") and "." in code for code in codes):
        timestamp = (timestamp + timedelta(seconds=0.5)).replace(microsecond=0)
    field_indices = [index for index, code in enumerate(codes) if re.match(r"[ymdhs]|\[(h+|m+|s+)\]", code)]
    # m and mm mean minutes after hours or before seconds, and otherwise the month.
    units = ["", *(codes[index].lstrip("[")[0] for index in field_indices), ""]
    output = list(map(_render_literal, tokens))
    for index, previous_unit, next_unit in zip(field_indices, units, units[2:], strict=False):
        is_minute = previous_unit == "h" or next_unit == "s"
        output[index] = _format_field(timestamp, codes[index], is_minute, is_12_hour="am/pm" in codes)
    if "am/pm" in codes:
        output[codes.index("am/pm")] = "AM" if timestamp.hour < 12 else "PM"
    return "".join(output)


def _convert_to_datetime(value: Temporal) -> datetime:
    match value:
        case datetime():
            return value
        case date():
            return datetime.combine(value, time())
        case time():
            return datetime.combine(_EPOCH, value)
        case timedelta():
            return _EPOCH + value


def _format_field(timestamp: datetime, code: str, is_minute: bool, is_12_hour: bool) -> str:
    width = len(code)
    match code[0]:
        case "[":  # elapsed time
            unit_seconds = {"h": 3600, "m": 60, "s": 1}[code[1]]
            return str(int((timestamp - _EPOCH).total_seconds() // unit_seconds)).zfill(width - 2)
        case "y":
            return str(timestamp.year) if width > 2 else f"{timestamp.year % 100:02}"
        case "m" | "d" if width > 2:
            name = _MONTH_NAMES[timestamp.month - 1] if code[0] == "m" else _DAY_NAMES[timestamp.weekday()]
            return name[:3] if width == 3 else name
        case "m":
            return str(timestamp.minute if is_minute else timestamp.month).zfill(width)
        case "d":
            return str(timestamp.day).zfill(width)
        case "h":
            return str((timestamp.hour % 12 or 12) if is_12_hour else timestamp.hour).zfill(width)
        case _:
            seconds_code, point, fraction_code = code.partition(".")
            return (
                str(timestamp.second).zfill(len(seconds_code))
                + point
                + f"{timestamp.microsecond:06}"[: len(fraction_code)]
            )
