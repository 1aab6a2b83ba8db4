"""Number words and times in languages other than English."""

import logging
import re
from collections.abc import Callable
from functools import lru_cache

from num2words import CONVERTER_CLASSES
from text_to_num import alpha2digit

from endow_exp.text.normalization.chinese import list_chinese_spellings
from endow_exp.text.normalization.lexer import fold_text, split_tokens
from endow_exp.text.normalization.readings import Token

logger = logging.getLogger(__name__)

_TEXT2NUM_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
_MAX_SPELLED_DIGITS = 12
_GERMAN_TIME = re.compile(r"(?<!\S)([012]?\d) uhr ([0-5]?\d)(?!\S)")
_FRENCH_TIME = re.compile(r"(?<!\S)([012]?\d) (?:h|heures?) ([0-5]?\d)(?!\S)")


def convert_with_text2num(folded_text: str, language: str) -> str:
    """An isolated "un" or "ein" stays a word, since it is also an article."""
    if language not in _TEXT2NUM_LANGUAGES:
        return folded_text
    # Case folding turns "ß" into "ss", and text2num does not read "eine" as a count.
    text = re.sub(r"\beine (?=milli(?:on|arde)\b)", "", folded_text.replace("dreissig", "dreißig"))
    # text2num would read the scale in "2,5 millions" as a second number, and "pour cent" as 100.
    segments = re.split(r"((?<=\d) (?:milli\w+|mille|tausend)\b|\bpour cent\b)", text)
    text = "".join(
        segment if index % 2 else alpha2digit(segment, language, 2) for index, segment in enumerate(segments)
    )
    return re.sub(r"(?<=\d)(?:i?ème|ère|er|re)\b", "e", text)


def normalize_times(text: str) -> str:
    """Convert the German "10 uhr 30" and the French "10 h 30" in space-separated tokens to "10:30"."""
    text = _GERMAN_TIME.sub(lambda match: f"{int(match[1])}:{match[2].zfill(2)} uhr", text)
    return _FRENCH_TIME.sub(lambda match: f"{int(match[1])}:{match[2].zfill(2)}", text)


@lru_cache(maxsize=10_000)
def list_spelled_readings(token: str, language: str) -> Token:
    """Adds the cardinal, ordinal and year spellings of an integer, which the number parsers may leave as words."""
    if not token.isdecimal() or len(token) > _MAX_SPELLED_DIGITS:
        return token
    spellings = list_chinese_spellings(token) if language == "zh" else _list_num2words_spellings(int(token), language)
    return token, *(" ".join(split_tokens(fold_text(spelling), language)) for spelling in spellings if spelling)


def _list_num2words_spellings(value: int, language: str) -> list[str]:
    if language not in CONVERTER_CLASSES:
        return []
    # A new instance for each form, because the Slovenian converter spells cardinals wrongly after one ordinal.
    converter_class = type(CONVERTER_CLASSES[language])
    spellers: tuple[Callable[[], str], ...] = (
        lambda: converter_class().to_cardinal(value),
        lambda: converter_class().to_ordinal(value),
        lambda: converter_class().to_year(value),
    )
    spellings = []
    for spell_value in spellers:
        try:
            spellings.append(spell_value())
        except (NotImplementedError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            # The exception type for an unsupported form differs between num2words languages.
            logger.debug("num2words lacks a number form for language %s: %s", language, type(error).__name__)
    return spellings
