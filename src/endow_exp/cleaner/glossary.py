"""A cleaner that replaces what is spelled or sounds like a glossary term with that term."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from endow_exp.cleaner.base import TextCleaner
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import get_library_identity
from endow_exp.text.phonetics import PHONETIC_LIBRARIES, PhoneticMatcher
from endow_exp.text.segmentation import split_words
from endow_exp.text.term_list import read_terms

_WORD = re.compile(r"\w+")
_EXACT_SIMILARITY = 100
_MIN_FUZZY_LENGTH = 5
"""A shorter term is within one edit of too many ordinary words, so it must match exactly."""


class _TermMatch(NamedTuple):
    start: int
    end: int
    key: str
    similarity: float


@dataclass
class GlossaryCleaner(TextCleaner):
    component_id = "Glossary"

    path: str
    """A text file with one term on each line."""
    similarity: float = 80
    phonetic: bool = False
    """Whether to match by sound too. It has an effect only if `language` is English."""
    language: str = "en"

    cache_excluded_fields: ClassVar = ("path", "phonetic", "language")
    implicit_settings: ClassVar = {"phonetic": False}

    def provenance(self) -> dict[str, Any]:
        provenance: dict[str, Any] = {"terms": sorted(self._terms_by_key.values())}
        if self._phonetic_matcher:
            provenance["phonetic"] = get_library_identity(*PHONETIC_LIBRARIES)
        return provenance

    def get_listed_terms(self) -> list[str]:
        return list(self._terms_by_key.values())

    def clean(self, texts: Sequence[str]) -> list[str]:
        if self._phonetic_matcher:
            texts = [self._phonetic_matcher.replace_matches(text) for text in texts]
        return [self._replace_fuzzy_matches(text) for text in texts]

    def _replace_fuzzy_matches(self, text: str) -> str:
        selected_matches: list[_TermMatch] = []
        for match in sorted(self._find_matches(text), key=_get_priority):
            if all(match.end <= other.start or other.end <= match.start for other in selected_matches):
                selected_matches.append(match)
        for start, end, key, _ in sorted(selected_matches, reverse=True):
            term = self._terms_by_key[key]
            # The punctuation of a term such as "C++" or ".NET" lies outside the matched words.
            if term not in text[max(0, start - 2) : end + 2]:
                text = text[:start] + term + text[end:]
        return text

    def _find_matches(self, text: str) -> Iterator[_TermMatch]:
        """Compare each n-gram with the terms, up to one word more than the longest term has."""
        from rapidfuzz import fuzz, process

        words = list(_WORD.finditer(text))
        for index, first_word in enumerate(words):
            for last_word in words[index : index + self._max_term_words + 1]:
                start, end = first_word.start(), last_word.end()
                query = _build_key(text[start:end])
                cutoff = self.similarity if len(query) >= _MIN_FUZZY_LENGTH else _EXACT_SIMILARITY
                best_match = process.extractOne(query, self._sorted_keys, scorer=fuzz.ratio, score_cutoff=cutoff)
                if best_match is None:
                    continue
                key, similarity, _ = best_match
                if similarity == _EXACT_SIMILARITY or len(key) >= _MIN_FUZZY_LENGTH:
                    yield _TermMatch(start, end, key, similarity)

    @cached_property
    def _terms_by_key(self) -> dict[str, str]:
        terms_by_key = {key: term for term in read_terms(self.path, "cleaner.path") if (key := _build_key(term))}
        if not terms_by_key:
            raise EndowError(f"cleaner.path={self.path} has no terms; write one term on each line")
        return terms_by_key

    @cached_property
    def _phonetic_matcher(self) -> PhoneticMatcher | None:
        return PhoneticMatcher(self.get_listed_terms()) if self.phonetic and self.language == "en" else None

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._terms_by_key)

    @cached_property
    def _max_term_words(self) -> int:
        return max(len(split_words(term)) for term in self._terms_by_key.values())


def _build_key(text: str) -> str:
    """Drop case and word boundaries, because ASR splits and joins unknown words arbitrarily."""
    return "".join(split_words(text))


def _get_priority(match: _TermMatch) -> tuple[float, ...]:
    """The highest similarity sorts first, then the longest term, the shortest span and the earliest span."""
    return -match.similarity, -len(match.key), match.end - match.start, match.start
