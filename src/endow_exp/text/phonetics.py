"""Finds sound-alikes of glossary terms in a hypothesis, by their Metaphone codes. Metaphone models English."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import jellyfish
from rapidfuzz import fuzz

from endow_exp.text.segmentation import split_words

PHONETIC_LIBRARIES = ("jellyfish", "wordfreq")
"""The distributions whose versions belong in the cache key of a matched result."""

_WORD = re.compile(r"\w+(?:['’]\w+)*")
_MIN_CODE_LENGTH = 4
"""Metaphone drops vowels, so a shorter code is shared by too many words."""
_MIN_SIMILARITY = 70
_MAX_EXTRA_WORDS = 2
"""ASR splits an unknown word into known ones."""
_COMMON_ZIPF = 3.0
"""Once per million words."""
_FUNCTION_WORD_ZIPF = 6.0


class PhoneticMatch(NamedTuple):
    start: int
    end: int
    term: str
    similarity: float
    """Of the spellings, from 0 to 100."""


class PhoneticMatcher:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms_by_code: dict[str, list[str]] = defaultdict(list)
        self._max_word_count = 0
        for term in sorted(set(terms)):
            words = _WORD.findall(term)
            code = _encode_words(words)
            if len(code) >= _MIN_CODE_LENGTH:
                self._terms_by_code[code].append(term)
                self._max_word_count = max(self._max_word_count, len(words) + _MAX_EXTRA_WORDS)

    def find_matches(self, text: str) -> list[PhoneticMatch]:
        """Matches that do not overlap, in order. A term that `text` spells correctly matches itself."""
        matches = []
        is_taken = [False] * len(text)
        for match in sorted(
            self._find_candidates(text), key=lambda match: (-match.similarity, match.start - match.end)
        ):
            if not any(is_taken[match.start : match.end]):
                is_taken[match.start : match.end] = [True] * (match.end - match.start)
                matches.append(match)
        return sorted(matches)

    def replace_matches(self, text: str) -> str:
        """`text` with each sound-alike replaced by its term. A difference in case or punctuation alone is kept."""
        parts, position = [], 0
        for match in self.find_matches(text):
            if split_words(text[match.start : match.end]) != split_words(match.term):
                parts += [text[position : match.start], match.term]
                position = match.end
        return "".join([*parts, text[position:]])

    def _find_candidates(self, text: str) -> Iterator[PhoneticMatch]:
        tokens = list(_WORD.finditer(text))
        for index, first in enumerate(tokens):
            words: list[str] = []
            end = first.start()
            for token in tokens[index : index + self._max_word_count]:
                if text[end : token.start()].strip() not in ("", "-"):
                    break
                words.append(token[0])
                end = token.end()
                for term in self._terms_by_code.get(_encode_words(words), ()):
                    term_words = _WORD.findall(term)
                    similarity = fuzz.ratio(_join_words(words), _join_words(term_words))
                    if similarity >= _MIN_SIMILARITY and _is_replaceable(words, term_words):
                        yield PhoneticMatch(first.start(), end, term, similarity)


def _is_replaceable(words: Sequence[str], term_words: Sequence[str]) -> bool:
    """False where `words` are likely to be recognized correctly."""
    from wordfreq import zipf_frequency

    hypothesis, expected = ([word.casefold() for word in side] for side in (words, term_words))
    if hypothesis == expected:
        return True
    if re.findall(r"\d|['’]s\b", " ".join(hypothesis)) != re.findall(r"\d|['’]s\b", " ".join(expected)):
        return False  # Metaphone ignores digits and apostrophes.
    if len(hypothesis) == 1:
        return zipf_frequency(hypothesis[0], "en") < _COMMON_ZIPF
    edge_words = {hypothesis[0], hypothesis[-1]} - set(expected)
    return all(zipf_frequency(word, "en") < _FUNCTION_WORD_ZIPF for word in edge_words)


def _encode_words(words: Sequence[str]) -> str:
    return jellyfish.metaphone(_join_words(words))


def _join_words(words: Sequence[str]) -> str:
    return "".join(words).casefold()
