"""The answer normalization of QAConv, which `normalizer=paper` selects."""

import re
import string

from endow_exp.text.spoken_text import normalize_whitespace

_PUNCTUATION_REMOVAL = str.maketrans("", "", string.punctuation)
_INTEGER = re.compile(r"[$€£]?(\d{1,3}(?:,\d{3}){1,4}|0|[1-9]\d{0,14})%?\.?")


def normalize_answer(text: str, language: str) -> str:
    text = text.lower().translate(_PUNCTUATION_REMOVAL)
    if language == "en":
        text = re.sub(r"\b(a|an|the)\b", " ", text)
    return normalize_whitespace(text)


def list_spellings(reference: str, language: str) -> list[str]:
    """Return `reference` and, if it is an integer, its other spelling: in digits or in words."""
    from num2words import num2words

    if match := _INTEGER.fullmatch(reference.strip()):
        return [reference, num2words(int(match[1].replace(",", "")), lang=language)]
    number = _parse_number_words(reference, language)
    return [reference] if number is None else [reference, str(number)]


def _parse_number_words(text: str, language: str) -> int | None:
    from text_to_num import text2num

    try:
        return int(text2num(text.lower().replace(",", "").strip(" ."), language))
    except ValueError, OverflowError:
        return None
