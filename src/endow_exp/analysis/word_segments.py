"""The resolution of word accuracy. A conversation is many trials, unlike an answer, which is right or wrong as a whole."""

import numpy as np

from endow_exp.analysis.bootstrap import MIN_CONVERSATION_COUNT
from endow_exp.analysis.curve_metrics import FloatArray

WORDS_PER_SEGMENT = 20
"""Errors come in bursts, so this many consecutive words count as one trial."""


def compute_segment_fraction(word_counts: FloatArray, weights: FloatArray) -> float:
    """Return the weighted mean fraction of a conversation that one segment covers.

    Return infinity, which limits no margin, if there are too few conversations to estimate their variance.
    """
    if np.count_nonzero(weights) < MIN_CONVERSATION_COUNT:
        return np.inf
    return float(np.average(WORDS_PER_SEGMENT / np.maximum(word_counts, WORDS_PER_SEGMENT), weights=weights))
