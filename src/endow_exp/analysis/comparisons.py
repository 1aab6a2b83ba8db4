"""Pairwise differences between the curves of a study, and the points where two models' curves cross."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.curve_metrics import FloatArray, compute_area
from endow_exp.analysis.estimate import Estimate
from endow_exp.analysis.study import CurveKey, Study
from endow_exp.core.dataset import UNCLEANED
from endow_exp.metric.base import PAIRWISE

COMPARISON_COLUMNS = [
    *("task", "metric", "compared", "model", "first", "second", "measure"),
    *("difference", "difference_lower", "difference_upper", "differ"),
    *("level", "better", "comparison_count"),
]
_CROSSING_COLUMNS = ["task", "metric", "ahead_before", "ahead_after", "wer", "supported"]


def compare_curves(study: Study) -> pd.DataFrame:
    """Compare models by AUC, and cleaners by CES and by gain. Intervals are simultaneous within a family of pairs."""
    rows = []
    for metric in study.metrics:
        if metric != PAIRWISE:  # pairwise points are relative to the same model's other summaries
            labels = {"task": study.name, "metric": metric, "compared": "models", "model": ""}
            rows += [labels | row for row in _compare_models(study, metric)]
        for model in study.models:
            labels = {"task": study.name, "metric": metric, "compared": "cleaners", "model": model}
            rows += [labels | row for row in _compare_cleaners(study, model, metric)]
    return pd.DataFrame(rows, columns=COMPARISON_COLUMNS).astype({"differ": bool})


def find_crossings(study: Study) -> pd.DataFrame:
    """Find where two models' uncleaned curves cross. `supported`: each is significantly ahead somewhere on its side."""
    model_pairs = list(combinations(study.models, 2))
    rows = [
        (study.name, metric, *crossing)
        for metric in study.metrics
        if metric != PAIRWISE and study.has_curve_statistics
        for first, second in model_pairs
        for crossing in _find_pair_crossings(study, metric, first, second, len(model_pairs))
    ]
    return pd.DataFrame(rows, columns=_CROSSING_COLUMNS).astype({"supported": bool})


def count_cleaner_pairs(study: Study, model: str) -> int:
    """Return the size of the family that a cleaner's gain is corrected for. No cleaning counts as a cleaner."""
    return max(comb(len(study.get_cleaners(model)), 2), 1)


def describe_correction(comparison_count: int) -> str:
    if comparison_count <= 1:
        return "95% intervals"
    return f"95% intervals, Bonferroni-corrected for {comparison_count:,} comparisons"


def build_difference_cells(first: str, second: str, difference: Estimate, comparison_count: int) -> dict[str, Any]:
    return {
        "first": first,
        "second": second,
        **difference.to_columns("difference"),
        "differ": bool(difference.sign),
        "better": {1: first, -1: second, 0: ""}[difference.sign],
        "comparison_count": comparison_count,
    }


def _compare_models(study: Study, metric: str) -> Iterator[dict[str, Any]]:
    curves = {model: study.get_uncleaned_curve(model, metric) for model in study.models}
    areas = {model: compute_area(curve.wer, curve.score) for model, curve in curves.items()}
    max_auc = max(curve.max_auc for curve in curves.values())
    return _compare_pairs(study.bootstrap, "auc", areas, max_auc)


def _compare_cleaners(study: Study, model: str, metric: str) -> Iterator[dict[str, Any]]:
    curves = {cleaner: study.curves[CurveKey(model, cleaner, metric)] for cleaner in study.get_cleaners(model)}
    uncleaned = curves[UNCLEANED]
    ces_samples = {}
    for cleaner, curve in curves.items():
        if cleaner != UNCLEANED and (samples := curve.compute_ces(uncleaned).samples) is not None:
            ces_samples[cleaner] = samples
    max_ces = max((curves[cleaner].compute_max_ces(uncleaned) for cleaner in ces_samples), default=0.0)
    yield from _compare_pairs(study.bootstrap, "ces", ces_samples, 2 * max_ces)
    gains = {cleaner: curve.compute_gain(uncleaned) for cleaner, curve in curves.items()}
    yield from _compare_pairs(study.bootstrap, "gain", gains, uncleaned.max_score)


def _compare_pairs(
    bootstrap: Bootstrap, measure: str, samples: dict[str, FloatArray], max_difference: float
) -> Iterator[dict[str, Any]]:
    pairs = list(combinations(samples, 2))
    for first, second in pairs:
        difference = bootstrap.estimate_difference(samples[first] - samples[second], max_difference, len(pairs))
        yield {"measure": measure, "level": "", **build_difference_cells(first, second, difference, len(pairs))}


def _find_pair_crossings(
    study: Study, metric: str, first: str, second: str, pair_count: int
) -> Iterator[tuple[str, str, float, bool]]:
    """Yield the model ahead before each crossing, the model ahead after it, its WER, and whether it is supported."""
    first_curve, second_curve = study.get_uncleaned_curve(first, metric), study.get_uncleaned_curve(second, metric)
    order = np.argsort(first_curve.wer[0], kind="stable")
    samples = (first_curve.score - second_curve.score)[:, order]
    wers, differences = first_curve.wer[0, order], samples[0]
    margins = study.bootstrap.compute_margin(samples, pair_count * len(order))
    significant_signs = np.where(np.abs(differences) > margins, np.sign(differences), 0)
    # A level at which either model has no score is skipped, like a tie.
    for start, end in pairwise(np.flatnonzero(np.nan_to_num(differences))):
        sign = np.sign(differences[start])
        if sign == np.sign(differences[end]):
            continue
        wer = wers[start] + (wers[end] - wers[start]) * differences[start] / (differences[start] - differences[end])
        is_supported = sign in significant_signs[: start + 1] and -sign in significant_signs[end:]
        ahead_before, ahead_after = (first, second) if sign > 0 else (second, first)
        yield ahead_before, ahead_after, wer, is_supported
