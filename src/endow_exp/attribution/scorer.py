"""Batches and deduplicates the calls to the score function."""

import hashlib
import json
import math
from collections.abc import Generator, Mapping, Sequence

from endow_exp.attribution.cases import Candidate, Case, RepairSet, ScoreFunction

type Search[T] = Generator[list[RepairSet], list[float], T]
"""Yields repair sets of one case, receives their scores, and returns a result."""


class RepairScorer:
    def __init__(self, cases: Sequence[Case], score_function: ScoreFunction) -> None:
        self.cases = cases
        self.call_count = 0
        """The number of candidates sent to `score_function`."""
        self._score_function = score_function
        self._scores: dict[tuple[int, bytes], float] = {}

    def score_repairs(self, requests: Sequence[tuple[int, RepairSet]]) -> list[float]:
        """Scores (case index, repairs) pairs in one batch. Equal texts of a case are sent once."""
        keys = []
        candidates = {}
        for case_index, repairs in requests:
            case = self.cases[case_index]
            texts = case.build_texts(repairs) if repairs else []
            key = (case_index, hashlib.sha256(json.dumps(texts).encode()).digest())
            keys.append(key)
            if not repairs:
                self._scores[key] = case.hypothesis_score
            elif key not in self._scores:
                candidates[key] = Candidate(case_index, texts)
        if candidates:
            scores = self._score_function(list(candidates.values()))
            _check_scores(scores, len(candidates))
            self._scores.update(zip(candidates, scores, strict=True))
            self.call_count += len(candidates)
        return [self._scores[key] for key in keys]

    def run_searches[T](self, searches: Mapping[int, Search[T]]) -> dict[int, T]:
        """Advances the searches, keyed by case index, in lockstep: each round is one batch."""
        results: dict[int, T] = {}
        pending: dict[int, list[RepairSet]] = {}

        def advance_search(case_index: int, scores: list[float] | None) -> None:
            search = searches[case_index]
            try:
                pending[case_index] = next(search) if scores is None else search.send(scores)
            except StopIteration as stop:
                results[case_index] = stop.value

        for case_index in searches:
            advance_search(case_index, None)
        while pending:
            current_round, pending = pending, {}
            requests = [(index, repairs) for index, repair_sets in current_round.items() for repairs in repair_sets]
            scores = iter(self.score_repairs(requests))
            for case_index, repair_sets in current_round.items():
                advance_search(case_index, [next(scores) for _ in repair_sets])
        return {case_index: results[case_index] for case_index in searches}


def _check_scores(scores: Sequence[float], candidate_count: int) -> None:
    if len(scores) != candidate_count:
        raise ValueError(f"score_function returned {len(scores)} scores; expected {candidate_count}")
    if not all(map(math.isfinite, scores)):
        raise ValueError("score_function returned NaN or an infinite score; expected finite scores")
