"""Measures term lists by repairing them on held-out conversations, and decides which terms have supported gain."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from endow_exp.attribution.cases import SCORE_TOLERANCE
from endow_exp.attribution.scorer import RepairScorer
from endow_exp.attribution.statistics import ConversationSample, Estimate, FloatArray

SIGNIFICANCE_LEVEL = 0.025
"""One-sided, to match a 95% interval."""


@dataclass(frozen=True)
class CurvePoint:
    term_count: int
    gain: Estimate
    """The change in the mean score of the held-out cases."""
    recovered_fraction: Estimate
    """`gain` over their net loss. NaN if they lost nothing."""
    p_value: float


class TermGain(NamedTuple):
    gain: Estimate
    is_supported: bool


def measure_curve(
    term_keys: Sequence[str], list_lengths: Collection[int], sample: ConversationSample, scorer: RepairScorer
) -> list[CurvePoint]:
    """The gain of the first `n` terms for each `n` of `list_lengths`, capped at the number of terms."""
    if not term_keys or not sample.cases:
        return []
    lengths = sorted({min(length, len(term_keys)) for length in list_lengths})
    losses = sample.sum_by_conversation({index: case.loss for index, case in sample.cases.items()})
    curve = []
    for length in lengths:
        gains = _measure_gains(set(term_keys[:length]), sample.cases, sample, scorer)
        fraction = sample.estimate_fraction(gains, losses)
        curve.append(CurvePoint(length, sample.estimate_mean(gains), fraction, sample.compute_p_value(gains)))
    return curve


def measure_term_gains(
    term_keys: Sequence[str], sample: ConversationSample, scorer: RepairScorer
) -> dict[str, TermGain]:
    """The mean of a term's gain alone and its gain as the last term added to the list.

    The first is zero for a term that needs a partner, and the second for a term that has an alternative.
    """
    listed_keys = set(term_keys)
    case_indices: dict[str, list[int]] = {term_key: [] for term_key in term_keys}
    for index, case in sample.cases.items():
        for term_key in listed_keys & {span.term_key for span in case.list_spans().values()}:
            case_indices[term_key].append(index)
    gains, conversation_counts = {}, {}
    for term_key, indices in case_indices.items():
        gain_alone = _measure_gains({term_key}, indices, sample, scorer)
        gain_of_list = _measure_gains(listed_keys, indices, sample, scorer)
        gain_of_others = _measure_gains(listed_keys - {term_key}, indices, sample, scorer)
        gains[term_key] = (gain_alone + gain_of_list - gain_of_others) / 2
        conversation_counts[term_key] = len({sample.cases[index].conversation_id for index in indices})
    supported_keys = _find_supported_terms(gains, conversation_counts)
    return {key: TermGain(sample.estimate_mean(sums), key in supported_keys) for key, sums in gains.items()}


def _find_supported_terms(gains: Mapping[str, FloatArray], conversation_counts: Mapping[str, int]) -> set[str]:
    """The terms whose gain exceeds chance, with a Bonferroni correction.

    A repair without effect lowers a score as often as it raises one, so the decreases estimate the null variance.
    A rare term has too few of its own, and takes the rate of all terms if that is higher.
    """
    null_variances = {key: 2 * float(np.sum(np.minimum(sums, 0) ** 2)) for key, sums in gains.items()}
    variance_per_conversation = sum(null_variances.values()) / max(1, sum(conversation_counts.values()))
    supported_keys = set()
    for key, sums in gains.items():
        critical_value = NormalDist().inv_cdf(1 - SIGNIFICANCE_LEVEL / len(gains))
        variance = max(null_variances[key], variance_per_conversation * conversation_counts[key])
        if sums.sum() > critical_value * math.sqrt(variance) + SCORE_TOLERANCE:
            supported_keys.add(key)
    return supported_keys


def _measure_gains(
    term_keys: Collection[str], case_indices: Collection[int], sample: ConversationSample, scorer: RepairScorer
) -> FloatArray:
    """By conversation. Cases that lost nothing are scored too, since a repair can lower a score."""
    scores = scorer.score_repairs([(index, sample.cases[index].select_repairs(term_keys)) for index in case_indices])
    gains = {
        index: score - sample.cases[index].hypothesis_score for index, score in zip(case_indices, scores, strict=True)
    }
    return sample.sum_by_conversation(gains)
