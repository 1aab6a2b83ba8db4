"""Word tokens with character offsets, compared without case and punctuation."""

import unicodedata
from typing import NamedTuple

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_RUN = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+"
_JOINER = r"(?:['’]|(?<=\d)[.,:](?=\d))"
_WORD = regex.compile(rf"(?V1)(?=\w){_UNSPACED}\p{{M}}*|\p{{Sc}}?{_RUN}(?:{_JOINER}{_RUN})*[%\p{{Sc}}]?")


class Word(NamedTuple):
    key: str
    start: int
    end: int


def find_words(text: str) -> list[Word]:
    """A number keeps its separators and its currency or percent sign. An unspaced script has one word per character."""
    return [Word(_normalize_word(match[0]), *match.span()) for match in _WORD.finditer(text)]


def normalize_term(text: str) -> str:
    """The key under which all spellings of a term are grouped."""
    return " ".join(word.key for word in find_words(text))


def get_separator(word: Word) -> str:
    """The text between `word` and a neighbor in its script."""
    return "" if regex.match(_UNSPACED, word.key) else " "


def _normalize_word(word: str) -> str:
    return unicodedata.normalize("NFC", word.casefold()).replace("’", "").replace("'", "")
