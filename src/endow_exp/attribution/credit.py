"""Shares the score that repairs win back on one case among their terms."""

import math
from collections import Counter

import numpy as np

from endow_exp.attribution.cases import Case
from endow_exp.attribution.search import SearchResult

_MAX_EXACT_TERMS = 12
"""Exact Shapley values take a table of 2**n coalitions."""


def compute_term_credits(case: Case, result: SearchResult) -> dict[str, float]:
    """Shapley values by term key, with the sign of `case.loss`. The empty key stands for insertions.

    The players are the terms of the sufficient sets. A coalition's value is the best gain that the search measured
    within it, capped at the loss, so no further call is needed.
    """
    if not result.repair_sets:
        return {}
    direction = math.copysign(1, case.loss)
    term_keys = {span_id: case.get_span(span_id).term_key for repairs in result.repair_sets for span_id in repairs}
    recoveries = {
        repairs: min(direction * gain, abs(case.loss))
        for repairs, gain in result.gains.items()
        if term_keys.keys() >= repairs
    }
    players = sorted(set(term_keys.values()))
    if result.status != "minimal" or len(players) > _MAX_EXACT_TERMS:
        smallest_set = result.repair_sets[0]
        share = direction * recoveries[smallest_set] / len(smallest_set)
        span_counts = Counter(term_keys[span_id] for span_id in sorted(smallest_set))
        return {key: share * span_count for key, span_count in span_counts.items()}

    bits = {key: 1 << index for index, key in enumerate(players)}
    coalitions = np.arange(1 << len(players))
    values = np.zeros(len(coalitions))
    for repairs, recovery in recoveries.items():
        mask = sum({bits[term_keys[span_id]] for span_id in repairs})
        values = np.where(coalitions & mask == mask, np.maximum(values, recovery), values)
    size_weights = np.array([1 / (len(players) * math.comb(len(players) - 1, size)) for size in range(len(players))])
    credits = {}
    for key, bit in bits.items():
        others = coalitions[coalitions & bit == 0]
        marginal_values = values[others | bit] - values[others]
        credits[key] = direction * float(marginal_values @ size_weights[np.bitwise_count(others)])
    return credits
