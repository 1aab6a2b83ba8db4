"""Exact match, token F1 and fuzzy ratio of short answers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, ClassVar

from endow_exp.core.dataset import UNANSWERABLE, Instance
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Answer
from endow_exp.core.hashing import get_library_identity
from endow_exp.metric import paper_answers
from endow_exp.metric.base import Metric
from endow_exp.text.error_rates import Normalizer
from endow_exp.text.normalization import NORMALIZER_LIBRARIES, normalize_pair
from endow_exp.text.normalization.lexer import remove_grapheme_spaces
from endow_exp.text.normalization.quantities import UNITS

_NUMBER_START = re.compile(r"-?\d")


@dataclass
class SpanMetric(Metric):
    component_id = "Spans"

    kind: ClassVar = "span"
    ranges: ClassVar = {"fuzzy": 100.0, "f1": 1.0, "exact": 1.0}
    implicit_settings: ClassVar = {"normalizer": "paper"}

    language: str = "en"
    normalizer: Normalizer = "spoken"

    def check(self) -> None:
        from num2words import CONVERTER_CLASSES

        if self.normalizer == "paper" and self.language not in CONVERTER_CLASSES:
            raise EndowError(
                f"normalizer=paper cannot spell numbers in metric.language={self.language}; set normalizer=spoken or metric.language=en"
            )

    def get_cache_identity(self) -> dict[str, Any]:
        libraries = ("num2words", "text2num") if self.normalizer == "paper" else NORMALIZER_LIBRARIES
        return super().get_cache_identity() | get_library_identity(*libraries)

    def score(self, pairs: Sequence[tuple[Instance, Answer]]) -> list[dict[str, float]]:
        return [
            self._score_answer(instance.references or [UNANSWERABLE], answer.text)
            if answer.status == "ok"
            else dict.fromkeys(self.ranges, 0.0)
            for instance, answer in pairs
        ]

    def _score_answer(self, references: Sequence[str], prediction: str) -> dict[str, float]:
        if self.normalizer == "paper":
            spellings = [
                spelling
                for reference in references
                for spelling in paper_answers.list_spellings(reference, self.language)
            ]
            actual = paper_answers.normalize_answer(prediction, self.language).split()
            scores = [
                _compare_tokens(paper_answers.normalize_answer(spelling, self.language).split(), actual)
                for spelling in spellings
            ]
        else:
            scores = [self._compare_spoken_forms(reference, prediction) for reference in references]
        return {name: max(score[name] for score in scores) for name in self.ranges}

    def _compare_spoken_forms(self, reference: str, prediction: str) -> dict[str, float]:
        expected, actual = (
            self._remove_articles(text.split()) for text in normalize_pair(reference, prediction, self.language)
        )
        if UNITS.isdisjoint(expected) or UNITS.isdisjoint(actual):
            # 135 matches $135, but $135 does not match 135%. Cents are required, as 50 cents is not 50.
            optional_units = UNITS - {"¢"}
            expected, actual = (
                [token for token in tokens if token not in optional_units] or tokens for tokens in (expected, actual)
            )
        scores = _compare_tokens(expected, actual, remove_grapheme_spaces)
        if _has_wrong_quantity(expected, actual):
            scores["fuzzy"] = 0.0
        return scores

    def _remove_articles(self, tokens: list[str]) -> list[str]:
        """An answer that is only an article, such as the option "A", is unchanged."""
        if self.language != "en":
            return tokens
        return [token for token in tokens if token not in ("a", "an", "the")] or tokens


def _has_wrong_quantity(expected: list[str], actual: list[str]) -> bool:
    """Whether each side has a number or unit that the other lacks. Shared digits earn no partial credit."""
    expected_quantities, actual_quantities = (
        Counter(token for token in tokens if _NUMBER_START.match(token) or token in UNITS)
        for tokens in (expected, actual)
    )
    return bool(expected_quantities - actual_quantities and actual_quantities - expected_quantities)


def _compare_tokens(
    expected: list[str], actual: list[str], get_characters: Callable[[str], str] = str
) -> dict[str, float]:
    matcher = SequenceMatcher(None, get_characters(" ".join(actual)), get_characters(" ".join(expected)))
    return {
        "fuzzy": float(round(100 * matcher.ratio())),
        "f1": _compute_f1(expected, actual),
        "exact": float(expected == actual),
    }


def _compute_f1(expected: list[str], actual: list[str]) -> float:
    if not expected or not actual:
        return float(expected == actual)
    return 2 * (Counter(expected) & Counter(actual)).total() / (len(expected) + len(actual))
