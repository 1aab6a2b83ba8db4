"""Estimates the calls of an explanation without making any."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from endow_exp.attribution.cases import Case
from endow_exp.attribution.settings import AttributionSettings, split_cases
from endow_exp.attribution.terms import group_spans, rank_frequent_terms


class CallEstimate(NamedTuple):
    expected: int
    maximum: int
    """An upper bound."""


def estimate_call_count(cases: Sequence[Case], settings: AttributionSettings) -> CallEstimate:
    """The number of candidates that `explain_loss` sends to the score function."""
    expected = maximum = 0.0
    for case in cases:
        if case.loss:
            span_count = len(case.list_spans())
            limit = min(settings.max_calls, 2**span_count - 1)
            expected += min(limit, 2 + 2.5 * math.log2(1 + span_count))
            maximum += limit

    selection, held_out = split_cases(cases, settings)
    # The ranking is not known yet, so the most frequent errors stand in for it.
    frequent_keys = rank_frequent_terms(group_spans(cases[index] for index in selection), settings.stop_words)
    max_length = max(settings.list_lengths)
    listed_keys = set(frequent_keys[:max_length])
    for index in held_out:
        term_keys = {span.term_key for span in cases[index].list_spans().values() if span.term_key}
        expected += _count_validation_calls(len(term_keys & listed_keys), settings)
        maximum += _count_validation_calls(min(len(term_keys), max_length), settings)
    return CallEstimate(round(expected), round(maximum))


def _count_validation_calls(term_count: int, settings: AttributionSettings) -> int:
    """Two curves, and each term alone and left out. Only distinct sets of terms are scored."""
    length_count = len(settings.list_lengths)
    # The baseline has one more point if the ranking is shorter than the longest list.
    call_count = min(term_count, length_count) + min(term_count, length_count + 1) + 2 * term_count
    if term_count < max(settings.list_lengths):
        return min(call_count, (1 << term_count) - 1)
    return call_count
