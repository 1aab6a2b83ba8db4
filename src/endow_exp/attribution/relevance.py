"""A prior on which errors matter, from their overlap with the query and the gold answers. It only orders the search."""

import math
from collections.abc import Iterable, Mapping

from endow_exp.attribution.cases import Case, SpanId
from endow_exp.attribution.words import find_words

_GOLD_WEIGHT = 2.0


def rank_spans(case: Case) -> list[SpanId]:
    """All errors of `case`, most relevant first. Ties go to the longer term."""
    weights = _weigh_keywords(case)
    turn_relevance = [_sum_weights(weights.keys() & turn.vocabulary, weights) for turn in case.turns]
    sort_keys = {}
    for span_id, span in case.list_spans().items():
        words = {word.key for word in find_words(f"{span.term} {span.misrecognition}")}
        sort_keys[span_id] = (turn_relevance[span_id.turn_index] + _sum_weights(words, weights), len(span.term))
    return sorted(sort_keys, key=sort_keys.__getitem__, reverse=True)


def _weigh_keywords(case: Case) -> dict[str, float]:
    """The words of the query and the gold answers, weighted by inverse document frequency over the turns."""
    weights = {word.key: 1.0 for word in find_words(case.query)}
    weights |= {word.key: _GOLD_WEIGHT for word in find_words(" ".join(case.gold_answers))}
    for key in weights:
        turn_count = sum(key in turn.vocabulary for turn in case.turns)
        weights[key] *= math.log(1 + len(case.turns) / (1 + turn_count))
    return weights


def _sum_weights(words: Iterable[str], weights: Mapping[str, float]) -> float:
    # fsum is exact, so the result does not depend on the iteration order of a set.
    return math.fsum(weights.get(word, 0.0) for word in words)
