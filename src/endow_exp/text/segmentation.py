"""Case folding and word splitting for any script."""

import re
import unicodedata

_WORD = re.compile(r"\w+")


def casefold_text(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold()).replace("’", "'")


def split_words(text: str) -> list[str]:
    return _WORD.findall(casefold_text(text))
