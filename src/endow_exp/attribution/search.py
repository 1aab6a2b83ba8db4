"""Finds the smallest sets of repairs that return one case to its reference score."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from endow_exp.attribution.cases import SCORE_TOLERANCE, Case, RepairSet, SpanId
from endow_exp.attribution.relevance import rank_spans
from endow_exp.attribution.scorer import Search

_MAX_PROBED_SPANS = 6
"""Up to this many spans are each tried alone, which finds a single repair even where scores are not monotone."""
_MAX_REPAIR_SETS = 4
_GROWTH_FACTOR = 4
_FIRST_SHORTLIST_LENGTH = 16

type SearchStatus = Literal["minimal", "budget_exhausted", "unexplained"]


@dataclass(frozen=True)
class SearchResult:
    status: SearchStatus
    """`minimal`: no repair of the first set can be dropped. `budget_exhausted`: the set works but may be reducible.
    `unexplained`: no tested set works, as when case or punctuation caused the change."""
    repair_sets: tuple[RepairSet, ...]
    """Alternatives that each suffice, smallest first. Each was scored."""
    gains: dict[RepairSet, float]
    """For every scored set, the change from the hypothesis score."""


class _BudgetExhaustedError(Exception):
    pass


class RepairSearch:
    """For a case with a negative loss, the sets are the repairs that lower its score."""

    def __init__(
        self,
        case: Case,
        max_calls: int,
        min_recovery: float,
        get_signals: Callable[[list[RepairSet]], Sequence[float]] | None = None,
    ) -> None:
        self._case = case
        self._get_signals = get_signals
        self._max_calls = max_calls
        self._min_recovery = min_recovery
        self._direction = math.copysign(1, case.loss)
        self._threshold = min_recovery * abs(case.loss)
        self._scores: dict[RepairSet, float] = {}
        self._minimal_sets: list[RepairSet] = []

    def run(self) -> Search[SearchResult]:
        with suppress(_BudgetExhaustedError):
            yield from self._find_minimal_sets()
        gains = {repairs: score - self._case.hypothesis_score for repairs, score in self._scores.items()}
        if self._minimal_sets:
            return SearchResult("minimal", tuple(sorted(self._minimal_sets, key=len)), gains)
        if sufficient_sets := [repairs for repairs in self._scores if self._is_sufficient(repairs)]:
            return SearchResult("budget_exhausted", (min(sufficient_sets, key=len),), gains)
        return SearchResult("unexplained", (), gains)

    def _find_minimal_sets(self) -> Search[None]:
        spans = rank_spans(self._case)
        if not spans:
            return
        spans = yield from self._narrow_spans(spans)
        full_repair = frozenset(spans)
        yield from self._score([full_repair])
        if self._get_recovery(full_repair) > SCORE_TOLERANCE:
            # Formatting is not repaired, so the full repair can stay short of the reference.
            self._threshold = min(self._threshold, self._min_recovery * self._get_recovery(full_repair))
            yield from self._enumerate_alternatives(spans)
        else:
            # One repair can undo another, so a subset can work where the full repair does not.
            single_repairs = [frozenset([span_id]) for span_id in spans[:_MAX_PROBED_SPANS]]
            yield from self._score(single_repairs)
            self._minimal_sets = [repairs for repairs in single_repairs if self._is_sufficient(repairs)]

    def _narrow_spans(self, spans: list[SpanId]) -> Search[list[SpanId]]:
        """Return only the most relevant of many spans, if they suffice.

        Repairing all of a long transcript would change every one of its chunks, each of which is a model call.
        """
        length = _FIRST_SHORTLIST_LENGTH
        while length * _GROWTH_FACTOR < len(spans):
            if (yield from self._test(frozenset(spans[:length]))):
                return spans[:length]
            length *= _GROWTH_FACTOR
        return spans

    def _enumerate_alternatives(self, spans: Sequence[SpanId]) -> Search[None]:
        """A hitting-set tree: searches again without each term of each set found."""
        term_keys = {span_id: self._case.get_span(span_id).term_key for span_id in spans}
        queue: deque[frozenset[str]] = deque([frozenset()])
        visited = set(queue)
        while queue and len(self._minimal_sets) < _MAX_REPAIR_SETS:
            excluded_terms = queue.popleft()
            allowed = [span_id for span_id in spans if term_keys[span_id] not in excluded_terms]
            repairs = next((found for found in self._minimal_sets if found.issubset(allowed)), None)
            if repairs is None:
                if not (yield from self._test(frozenset(allowed))):
                    continue
                repairs = yield from self._minimize_hierarchically(allowed)
                self._minimal_sets.append(repairs)
            for span_id in sorted(repairs):
                child = excluded_terms | {term_keys[span_id]}
                if child not in visited:
                    visited.add(child)
                    queue.append(child)

    def _minimize_hierarchically(self, spans: Sequence[SpanId]) -> Search[RepairSet]:
        """`spans` are ordered by relevance and are sufficient together."""
        if len(spans) > _MAX_PROBED_SPANS:
            spans_by_turn = defaultdict(list)
            for span_id in spans:
                spans_by_turn[span_id.turn_index].append(span_id)
            turn_repairs = yield from self._minimize_groups([frozenset(group) for group in spans_by_turn.values()])
            spans = [span_id for span_id in spans if span_id in turn_repairs]
        single_repairs = [frozenset([span_id]) for span_id in spans]
        if len(single_repairs) <= _MAX_PROBED_SPANS:
            yield from self._score(single_repairs)
            single_repairs = self._rank_single_repairs(single_repairs)
        repairs = yield from self._minimize_groups(single_repairs)
        return (yield from self._drop_redundant_repairs(repairs))

    def _minimize_groups(self, groups: Sequence[RepairSet]) -> Search[RepairSet]:
        """The last group of the shortest sufficient prefix is required; the groups after it are not."""
        required: RepairSet = frozenset()
        while not (yield from self._test(required)):
            length = yield from self._find_shortest_prefix(required, groups)
            required |= groups[length - 1]
            groups = groups[: length - 1]
        return required

    def _find_shortest_prefix(self, required: RepairSet, groups: Sequence[RepairSet]) -> Search[int]:
        """Exponential search, then bisection. With `required`, all of `groups` are known to be sufficient."""
        insufficient_length, sufficient_length = 0, len(groups)
        while sufficient_length - insufficient_length > 1:
            midpoint = (insufficient_length + sufficient_length) // 2
            length = min(max(1, insufficient_length * _GROWTH_FACTOR), midpoint)
            if (yield from self._test(required.union(*groups[:length]))):
                sufficient_length = length
            else:
                insufficient_length = length
        return sufficient_length

    def _drop_redundant_repairs(self, repairs: RepairSet) -> Search[RepairSet]:
        """Bisection assumes monotone scores. This step makes the set 1-minimal without that assumption."""
        while len(repairs) > 1:
            subsets = [repairs - {span_id} for span_id in sorted(repairs)]
            yield from self._score(subsets)
            smaller_set = next(filter(self._is_sufficient, subsets), None)
            if smaller_set is None:
                break
            repairs = smaller_set
        return repairs

    def _test(self, repairs: RepairSet) -> Search[bool]:
        if not repairs:
            return False
        yield from self._score([repairs])
        return self._is_sufficient(repairs)

    def _score(self, repair_sets: Sequence[RepairSet]) -> Search[None]:
        missing = [repairs for repairs in repair_sets if repairs not in self._scores]
        affordable = missing[: self._max_calls - len(self._scores)]
        if affordable:
            scores = yield affordable
            self._scores.update(zip(affordable, scores, strict=True))
        if len(affordable) < len(missing):
            raise _BudgetExhaustedError

    def _get_recovery(self, repairs: RepairSet) -> float:
        return self._direction * (self._scores[repairs] - self._case.hypothesis_score)

    def _is_sufficient(self, repairs: RepairSet) -> bool:
        return self._get_recovery(repairs) >= self._threshold - SCORE_TOLERANCE / 2

    def _rank_single_repairs(self, single_repairs: list[RepairSet]) -> list[RepairSet]:
        """Best first, by recovery and then by the signal. Its cost pays off only if several repairs are needed."""
        signals = dict.fromkeys(single_repairs, 0.0)
        if self._get_signals and len(single_repairs) > 2 and not any(map(self._is_sufficient, single_repairs)):
            signals = dict(zip(single_repairs, self._get_signals(single_repairs), strict=True))
        return sorted(
            single_repairs,
            key=lambda repairs: (self._get_recovery(repairs), self._direction * signals[repairs]),
            reverse=True,
        )
