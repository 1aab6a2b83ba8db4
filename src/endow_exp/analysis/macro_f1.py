"""Macro-F1, pooled from the reference and predicted labels of each bootstrap resample."""

from typing import NamedTuple

import numpy as np

from endow_exp.analysis.bootstrap import BoolArray, Bootstrap, IndexArray, divide_or_nan
from endow_exp.analysis.curve_metrics import FloatArray

NO_LABEL = -1


class MacroF1(NamedTuple):
    samples: FloatArray
    bias_bound: float
    """How far the estimate may lie below the population value because labels have few instances."""


def resample_macro_f1(
    bootstrap: Bootstrap,
    references: IndexArray,
    predictions: IndexArray,
    is_scored: BoolArray,
    label_count: int,
    label_set: str,
) -> MacroF1:
    """`label_set` is "present" (average over the labels in `references`) or "all" (absent labels score 0)."""
    true_positives = bootstrap.count_labels(references, is_scored & (references == predictions), label_count)
    support = bootstrap.count_labels(references, is_scored, label_count)
    prediction_counts = bootstrap.count_labels(predictions, is_scored & (predictions != NO_LABEL), label_count)
    f1 = 2 * true_positives / np.maximum(support + prediction_counts, 1)
    if label_set == "all":
        return MacroF1(f1.mean(axis=1), 0.0)
    samples = divide_or_nan(f1.sum(axis=1), np.count_nonzero(support, axis=1))
    # Resamples omit rare labels, which shifts their mean away from the estimate.
    samples[1:] += samples[0] - np.nanmean(samples[1:])
    return MacroF1(samples, _estimate_bias_bound(float(samples[0]), true_positives[0], support[0]))


def _estimate_bias_bound(macro_f1: float, true_positives: FloatArray, support: FloatArray) -> float:
    """F1 is concave in recall, so its estimate is biased downward by a term of order 1 / support.

    Recall is unbiased, and macro-F1 is at most the F1 of macro-recall at precision 1. With one instance for each
    label, the bound reaches that maximum.
    """
    is_present = support > 0
    recall = np.mean(true_positives[is_present] / support[is_present])
    max_f1 = 2 * recall / (1 + recall)
    return float(max(max_f1 - macro_f1, 0) * np.mean(1 / support[is_present]))
