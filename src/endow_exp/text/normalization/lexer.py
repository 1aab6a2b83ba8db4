"""Splits text in any script into case-folded words, written numbers, symbols and boundaries."""

import unicodedata
from functools import cache

import regex

BOUNDARY = "|"
"""Stands for punctuation, which no number or acronym spans."""

_DECIMAL_POINT_LANGUAGES = frozenset(
    ("en", "zh", "ja", "ko", "th", "hi", "bn", "ta", "te", "kn", "ml", "mr", "gu", "pa", "ne", "ur", "he", "ar", "ms")
)
_UNSPACED = r"[[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]&&\p{L}&&\P{Latin}]"
_WORD = rf"[\p{{L}}--{_UNSPACED}][[\p{{L}}\p{{M}}]--{_UNSPACED}]*"

_TOKEN = regex.compile(
    rf"""(?V1x)
    (?P<word>{_WORD}(?:'{_WORD})*)
    | (?P<time>\d{{1,2}}(?::\d\d){{1,2}}(?!\d))
    | (?P<compound>\d+(?:(?:-\d+)+|(?:/\d+)+)(?![.,:]?\d))
    | (?P<number>\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)
    | (?P<minus>(?<![\p{{Latin}}\p{{Cyrillic}}\d%.\-])-(?=\p{{Sc}}?\.?\d))
    | (?P<symbol>[\p{{Sc}}%&+@°=]|(?<![\w=\-])[<>≤≥](?=\p{{Sc}}?\d)|(?<=\b\p{{L}})\#(?!\w))
    | (?P<grapheme>(?={_UNSPACED})\X)
    | (?P<boundary>[,.;:!?/—。、।]|(?<=\d)-(?=\d))
    """
)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("’‘ʼ´`′‛", "'") | dict.fromkeys("−‐‑‒–", "-") | {"⁄": "/", "\u200b": " ", "٫": ".", "٬": ","}
)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_OPTIONAL_MARK = regex.compile(r"[\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]")
"""The Arabic tatweel, and the Arabic and Hebrew vowel marks, which ordinary spelling omits."""
_FRACTION_OR_SUPERSCRIPT = regex.compile(r"(?<=\d)(?=\p{No})")
_NON_ASCII_DIGIT = regex.compile(r"[^\D0-9]")
_MARKDOWN = regex.compile(r"(?m)(?<=\])\(\w+://[^()\s]*\)|^ *\+ |(?<=[\p{Sc}-])[*_]+|(?<=\d)[*_]+(?=%)")
_ACRONYM = regex.compile(r"(?<![\p{L}\p{M}'])\p{L}(?:[._]\p{L}(?![\p{L}\p{M}]))+_?")
_US_DOLLAR_PREFIX = regex.compile(r"\bus(?=\$)")
_DOTTED_PHONE_NUMBER = regex.compile(r"\b(\d{3})\.(\d{3})\.(\d{4})\b")
_SPACED_THOUSANDS = regex.compile(r"(?<![\d.,])(?<!\d )[1-9]\d{0,2}(?: \d{3})+(?! ?\d)")
_UNSPACED_GAP = regex.compile(rf"(?V1) (?={_UNSPACED})|(?<={_UNSPACED}\p{{M}}*) ")


def fold_text(text: str) -> str:
    """Applies NFKC and case folding, and removes typographic variants and markdown."""
    if not text.isascii():
        # NFKC would merge "1½" into "11/2" and turn an acute accent into a combining mark.
        text = _FRACTION_OR_SUPERSCRIPT.sub(" ", text).translate(_TYPOGRAPHY)
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).replace("İ", "I")
        text = _OPTIONAL_MARK.sub("", text).replace("ё", "е").replace("Ё", "Е")
        text = _NON_ASCII_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), text)
    text = unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY).casefold())
    text = _US_DOLLAR_PREFIX.sub("", text)
    return _ACRONYM.sub(lambda acronym: acronym[0].replace(".", "").replace("_", ""), _MARKDOWN.sub("", text))


def split_tokens(folded_text: str, language: str) -> list[str]:
    """Numbers lose their thousands separators and take a decimal point. A sign becomes the token "-"."""
    text = _DOTTED_PHONE_NUMBER.sub(r"\1-\2-\3", folded_text)
    if language not in _DECIMAL_POINT_LANGUAGES:
        text = _SPACED_THOUSANDS.sub(lambda number: number[0].replace(" ", ""), text)
    tokens = []
    for match in _TOKEN.finditer(text):
        match match.lastgroup:
            case "boundary":
                tokens.append(BOUNDARY)
            case "number":
                tokens += _parse_written_number(match[0], language)
            case "time":
                hours, _, minutes = match[0].partition(":")
                tokens.append(f"{int(hours)}:{minutes}")
            case _:
                tokens.append(match[0])
    return tokens


def remove_grapheme_spaces(normalized_text: str) -> str:
    """Removes the spaces that tokenization inserted into scripts that are written without them."""
    return normalized_text if normalized_text.isascii() else _UNSPACED_GAP.sub("", normalized_text)


def format_decimal(integer_digits: str, fraction_digits: str) -> str:
    return f"{integer_digits or 0}.{fraction_digits.rstrip('0')}".removesuffix(".")


def _parse_written_number(text: str, language: str) -> list[str]:
    if text.isdigit():
        return [text]
    if grouped := _compile_grouped_number(language).fullmatch(text):
        return [format_decimal(regex.sub(r"\D", "", grouped[1]), grouped[2] or "")]
    if language in _DECIMAL_POINT_LANGUAGES and "," in text:
        return text.replace(",", f" {BOUNDARY} ").split()
    segments = regex.split(r"[.,]", text)
    return [format_decimal(*segments)] if len(segments) == 2 else [text]


@cache
def _compile_grouped_number(language: str) -> regex.Pattern[str]:
    if language in _DECIMAL_POINT_LANGUAGES:
        return regex.compile(r"([1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.(\d+))?")  # groups of 2 are Indian
    return regex.compile(r"([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?")
