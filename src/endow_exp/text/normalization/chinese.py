"""Chinese spellings of integers, which num2words lacks."""

import re

_DIGITS = "零一二三四五六七八九"
_SCALES = {10**8: "亿", 10**4: "万", 1000: "千", 100: "百", 10: "十"}
_TRADITIONAL_FORMS = str.maketrans("亿万两", "億萬兩")


def list_chinese_spellings(digits: str) -> list[str]:
    """Return the cardinal, its variants with 两, and the digit-by-digit reading of a year or a phone number."""
    cardinal = re.sub("^一十", "十", _spell_cardinal(int(digits)))
    spellings = [
        cardinal,
        re.sub("(?<![十零])二(?=[千万亿])|^二$", "两", cardinal),
        re.sub("(?<![十零])二(?=[百千万亿])", "两", cardinal),
        "".join(_DIGITS[int(digit)] for digit in digits),
    ]
    return [*spellings, *(spelling.translate(_TRADITIONAL_FORMS) for spelling in spellings)]


def _spell_cardinal(value: int) -> str:
    if value < 10:
        return _DIGITS[value]
    scale = next(scale for scale in _SCALES if scale <= value)
    count, remainder = divmod(value, scale)
    head = _spell_cardinal(count) + _SCALES[scale]
    if remainder == 0:
        return head
    separator = "零" if remainder < scale // 10 else ""
    return head + separator + _spell_cardinal(remainder)
