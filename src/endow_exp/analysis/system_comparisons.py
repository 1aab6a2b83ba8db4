"""Paired differences in score between systems, on the same instances and under the same acoustic condition."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from endow_exp.analysis.comparisons import COMPARISON_COLUMNS, build_difference_cells
from endow_exp.analysis.curve_metrics import FloatArray
from endow_exp.analysis.systems import System, select_comparable_metric
from endow_exp.core.dataset import REFERENCE

MEAN_LEVEL = "mean"
"""The mean over the conditions that two systems share."""


class _Contrast(NamedTuple):
    first: System
    second: System
    level: str
    conditions: list[str]


def compare_systems(task_name: str, systems: list[System]) -> pd.DataFrame:
    """The Bonferroni families are the rows for `MEAN_LEVEL`, and the rows for single conditions."""
    study = systems[0].study
    metric, bootstrap = select_comparable_metric(study), study.bootstrap
    samples = {}
    for system in systems:
        key = system.get_curve_key(metric)
        # Resamples are paired only if they use the same weights, which depend on the seed.
        has_same_seed = system.study.record.seed == study.record.seed
        scores = system.study.curves[key].score if has_same_seed else system.study.resample_scores(key, bootstrap)
        samples[system] = {name: scores[:, index] for name, index in {REFERENCE: 0, **system.level_indices}.items()}
    labels = {"task": task_name, "metric": metric, "compared": "systems", "model": "", "measure": "score"}
    rows = []
    for family in _list_contrasts(systems, samples):
        for first, second, level, conditions in family:
            differences = np.mean([samples[first][name] - samples[second][name] for name in conditions], axis=0)
            estimate = bootstrap.estimate_difference(differences, study.max_scores[metric], len(family))
            cells = build_difference_cells(first.name, second.name, estimate, len(family))
            rows.append({**labels, "level": level, **cells})
    return pd.DataFrame(rows, columns=COMPARISON_COLUMNS).astype({"differ": bool})


def _list_contrasts(
    systems: list[System], samples: dict[System, dict[str, FloatArray]]
) -> tuple[list[_Contrast], list[_Contrast]]:
    means, single_conditions = [], []
    for first, second in combinations(systems, 2):
        conditions = [condition for condition in first.level_indices if condition in second.level_indices]
        # The mean difference between two cleaners is their gain, which `compare_curves` tests.
        if len(conditions) > 1 and first.cleaner == second.cleaner:
            means.append(_Contrast(first, second, MEAN_LEVEL, conditions))
        if not np.array_equal(samples[first][REFERENCE], samples[second][REFERENCE], equal_nan=True):
            conditions = [REFERENCE, *conditions]
        single_conditions += [_Contrast(first, second, condition, [condition]) for condition in conditions]
    return means, single_conditions
