"""The inputs of attribution: scored instances with their errors, and the function that scores repairs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from endow_exp.attribution.spans import ErrorSpan, apply_repairs, find_error_spans
from endow_exp.attribution.words import find_words
from endow_exp.core.transcript import Entity

SCORE_TOLERANCE = 1e-9
"""A smaller difference between two scores is rounding error."""


class SpanId(NamedTuple):
    turn_index: int
    span_index: int


type RepairSet = frozenset[SpanId]


@dataclass(frozen=True)
class Turn:
    """One utterance. Cases of one conversation share their turns, so that each is aligned once."""

    reference: str
    hypothesis: str
    entities: tuple[Entity, ...] = ()

    @cached_property
    def spans(self) -> tuple[ErrorSpan, ...]:
        return find_error_spans(self.reference, self.hypothesis, self.entities)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word.key for word in find_words(self.reference))

    def repair_terms(self, term_keys: Collection[str]) -> str:
        """The hypothesis with every error of the terms repaired. `term_keys` come from `normalize_term`."""
        return apply_repairs(self.hypothesis, (span for span in self.spans if span.term_key in term_keys))


@dataclass(frozen=True)
class Case:
    """An instance with the turns that the task sees for it. Higher scores are better."""

    conversation_id: str
    turns: tuple[Turn, ...]
    reference_score: float
    hypothesis_score: float
    query: str = ""
    gold_answers: tuple[str, ...] = ()

    @property
    def loss(self) -> float:
        """Negative where the hypothesis scores better than the reference."""
        difference = self.reference_score - self.hypothesis_score
        return difference if abs(difference) > SCORE_TOLERANCE else 0.0

    def list_spans(self) -> dict[SpanId, ErrorSpan]:
        return {
            SpanId(turn_index, span_index): span
            for turn_index, turn in enumerate(self.turns)
            for span_index, span in enumerate(turn.spans)
        }

    def get_span(self, span_id: SpanId) -> ErrorSpan:
        return self.turns[span_id.turn_index].spans[span_id.span_index]

    def select_repairs(self, term_keys: Collection[str]) -> RepairSet:
        return frozenset(
            SpanId(turn_index, span_index)
            for turn_index, turn in enumerate(self.turns)
            for span_index, span in enumerate(turn.spans)
            if span.term_key in term_keys
        )

    def build_texts(self, repairs: RepairSet) -> list[str]:
        """One text for each turn."""
        spans_by_turn = defaultdict(list)
        for span_id in sorted(repairs):
            spans_by_turn[span_id.turn_index].append(self.get_span(span_id))
        texts = [turn.hypothesis for turn in self.turns]
        for turn_index, spans in spans_by_turn.items():
            texts[turn_index] = apply_repairs(texts[turn_index], spans)
        return texts


class Candidate(NamedTuple):
    case_index: int
    texts: list[str]
    """One partly repaired text for each of the case's turns."""


type ScoreFunction = Callable[[Sequence[Candidate]], Sequence[float]]
"""Runs the task on a batch of candidates, and returns the score of each."""

type SignalFunction = Callable[[Sequence[Candidate]], Sequence[float]]
"""Returns a finer measure that rises with the score, such as the gold answer's log-likelihood, for scored candidates
of one case."""
