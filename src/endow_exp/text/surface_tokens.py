"""Lossless tokenization: whitespace-separated words, and single characters in scripts written without spaces."""

from collections.abc import Iterable
from typing import NamedTuple

import regex

_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01\uff0c\uff1a\uff1b\uff1f"  # CJK punctuation and the prolonged sound mark
)
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")
_COMBINING_MARK = regex.compile(r"\p{M}")
_SPACE = r"\s\x1c-\x1f"  # as in str.split
_TOKEN = regex.compile(rf"([{_SPACE}]*+)([{_UNSPACED}]\p{{M}}*|[^{_SPACE}{_UNSPACED}]+)")


class SurfaceToken(NamedTuple):
    text: str
    separator: str | None
    """The whitespace before the token, or None for the first token of a text."""


def split_tokens(text: str) -> list[SurfaceToken]:
    matches = _TOKEN.findall(text.strip())
    return [SurfaceToken(token, separator if index else None) for index, (separator, token) in enumerate(matches)]


def join_tokens(tokens: Iterable[SurfaceToken]) -> str:
    """Tokens with no separator of their own get a space, except next to a script written without spaces."""
    parts: list[str] = []
    for text, separator in tokens:
        if parts:
            is_unspaced = _UNSPACED_CHARACTER.match(parts[-1]) or _UNSPACED_CHARACTER.match(text)
            # A leading combining mark would fuse with the previous token.
            default_separator = "" if is_unspaced and not _COMBINING_MARK.match(text) else " "
            parts.append(separator or default_separator)
        parts.append(text)
    return "".join(parts)


def join_words(words: Iterable[str]) -> str:
    return join_tokens(token for word in words for token in split_tokens(word))
