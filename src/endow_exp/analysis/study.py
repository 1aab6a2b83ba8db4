"""A study: the curves of the runs that share their dataset, speech and noise."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from endow_exp.analysis.bootstrap import BoolArray, Bootstrap
from endow_exp.analysis.curve_metrics import FloatArray
from endow_exp.analysis.curve_resampler import CurvePivots, CurveResampler, CurveRows
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.analysis.run_groups import (
    assign_unique_names,
    create_bootstrap,
    deduplicate_runs,
    group_runs_by_setting,
)
from endow_exp.core.dataset import REFERENCE, UNCLEANED
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run


class CurveKey(NamedTuple):
    model: str
    cleaner: str
    metric: str


class Study:
    def __init__(self, name: str, runs: list[Run]) -> None:
        self.name = name
        self.record = runs[0].curve_record
        self.definitions = runs[0].definitions
        self.levels = self.record.levels
        """The levels that all runs share, without those that refinement added."""
        self.max_scores = self.record.metrics
        self.metrics = list(self.max_scores)
        self.runs: dict[tuple[str, str], Run] = {}
        """By model and cleaner. Every run contains its model's uncleaned curve; the last run's copy is used."""
        model_names = assign_unique_names({run: run.record.model for run in runs})
        cleaner_names = assign_unique_names({run: run.record.cleaner for run in runs}, "cleaner")
        for run in runs:
            self.runs[model_names[run], UNCLEANED] = run
            self.runs[model_names[run], cleaner_names[run]] = run
        self.models = list(dict.fromkeys(model_names.values()))
        self.cleaners = list(dict.fromkeys([UNCLEANED, *cleaner_names.values()]))
        self._table_cache: dict[tuple[Run, str], pd.DataFrame] = {}

    @property
    def error_rate_label(self) -> str:
        return self.definitions["error_rate"].upper()

    @property
    def primary_metric(self) -> str:
        return self.metrics[0]

    @property
    def has_curve_statistics(self) -> bool:
        """Whether AUC, NTP and `loss_wer` are defined. No curve joins named systems, except in a format-1 summary."""
        return self.record.has_transcripts and (not self.record.named_levels or self.record.format == 1)

    @property
    def bootstrap(self) -> Bootstrap:
        return self._resampler.bootstrap

    @property
    def instance_ids(self) -> pd.MultiIndex:
        """The order of the instances in every matrix and in the bootstrap."""
        return self._resampler.instance_ids

    @cached_property
    def curves(self) -> dict[CurveKey, ResampledCurve]:
        """The curves over `levels`."""
        return {
            CurveKey(model, cleaner, metric): curve
            for (model, cleaner), pivots in self._pivots.items()
            for metric, curve in self._resampler.resample_curves(pivots).items()
        }

    @cached_property
    def refined_curves(self) -> dict[CurveKey, ResampledCurve]:
        """As `curves`, but each uncleaned curve ends with the levels that refinement added for its model."""
        curves = dict(self.curves)
        for model in self.models:
            if self.runs[model, UNCLEANED].curve_record.refinement_levels:
                pivots = self._resampler.pivot_rows(self._read_refinement_rows(model))
                for metric, added_curve in self._resampler.resample_curves(pivots).items():
                    key = CurveKey(model, UNCLEANED, metric)
                    curves[key] = curves[key].append_levels(added_curve)
        return curves

    def get_uncleaned_curve(self, model: str, metric: str) -> ResampledCurve:
        return self.curves[CurveKey(model, UNCLEANED, metric)]

    def get_instance_scores(self, key: CurveKey) -> FloatArray:
        """Return a row for each instance and a column for each of `levels`. For macro-F1, it holds the accuracy."""
        return self._pivots[key.model, key.cleaner].get_instance_scores(key.metric)

    def compute_weighted_scores(self, key: CurveKey) -> FloatArray:
        """Return `get_instance_scores`, each row multiplied by the instance's weight in the score."""
        weights = self._resampler.compute_instance_weights(self._pivots[key.model, key.cleaner], key.metric)
        return self.get_instance_scores(key) * weights[:, np.newaxis]

    def measure_segment_fraction(self, key: CurveKey, mask: BoolArray | bool = True) -> float:
        return self._resampler.measure_segment_fraction(self._pivots[key.model, key.cleaner], key.metric, mask)

    def resample_scores(self, key: CurveKey, bootstrap: Bootstrap, mask: BoolArray | None = None) -> FloatArray:
        """Return the `score` of a curve with another bootstrap of `instance_ids`, over the instances in `mask`."""
        samples, _ = self._resampler.resample_scores(self._pivots[key.model, key.cleaner], key.metric, bootstrap, mask)
        return samples

    def get_cleaners(self, model: str) -> list[str]:
        """Return the cleaners that `model` was run with, `UNCLEANED` first."""
        return [cleaner for run_model, cleaner in self.runs if run_model == model]

    def read_curve_rows(self, model: str, cleaner: str, artifact_name: str) -> pd.DataFrame:
        """Return one curve's rows of an artifact table, including the reference level."""
        run = self.runs[model, cleaner]
        if (run, artifact_name) not in self._table_cache:
            self._table_cache[run, artifact_name] = run.read_table(artifact_name)
        table = self._table_cache[run, artifact_name]
        # The stored cleaner name may differ from the unique display name, but a run has at most one cleaner.
        is_uncleaned = table["cleaner"] == UNCLEANED
        is_curve_row = is_uncleaned if cleaner == UNCLEANED else ~is_uncleaned
        return table[is_curve_row | (table["level"] == REFERENCE)].assign(cleaner=cleaner)

    def concatenate_rows(self, artifact_name: str) -> pd.DataFrame:
        """Return the rows of an artifact table for all curves, with leading `task` and `model` columns."""
        tables = [
            self.read_curve_rows(model, cleaner, artifact_name).assign(task=self.name, model=model)
            for model, cleaner in self.runs
        ]
        table = pd.concat(tables, ignore_index=True)
        return table[["task", "model", *table.columns.drop(["task", "model"])]]

    def build_points_table(self) -> pd.DataFrame:
        tables = []
        for key, curve in self.refined_curves.items():
            lower, upper = curve.confidence_band
            columns = {
                "task": self.name,
                "model": key.model,
                "cleaner": key.cleaner,
                "level": curve.levels,
                "wer": curve.wer[0],
                "metric": key.metric,
                "score": curve.score[0],
                "lower": lower[0],
                "upper": upper[0],
                "n": curve.instance_counts,
                "refinement": [level not in self.levels for level in curve.levels],
            }
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def _resampler(self) -> CurveResampler:
        first_curve = self._read_ladder_rows(self.models[0], UNCLEANED)
        create_run_bootstrap = partial(create_bootstrap, self.runs[self.models[0], UNCLEANED])
        return CurveResampler(first_curve, self.definitions, self.max_scores, self.record.labels, create_run_bootstrap)

    @cached_property
    def _pivots(self) -> dict[tuple[str, str], CurvePivots]:
        return {key: self._resampler.pivot_rows(self._read_ladder_rows(*key)) for key in self.runs}

    def _read_ladder_rows(self, model: str, cleaner: str) -> CurveRows:
        scores = self.read_curve_rows(model, cleaner, artifact_names.SCORES)
        error_rates = self.read_curve_rows(model, cleaner, artifact_names.ERROR_RATES)
        return CurveRows(self.levels, scores, error_rates, self.record.has_transcripts)

    def _read_refinement_rows(self, model: str) -> CurveRows:
        run = self.runs[model, UNCLEANED]

        def read_table(artifact_name: str) -> pd.DataFrame:
            ladder_rows = self.read_curve_rows(model, UNCLEANED, artifact_name)
            added_rows = run.read_table(artifact_names.REFINEMENT_TABLES[artifact_name])
            return pd.concat([ladder_rows[ladder_rows["level"] == REFERENCE], added_rows], ignore_index=True)

        levels = [REFERENCE, *run.curve_record.refinement_levels]
        return CurveRows(levels, read_table(artifact_names.SCORES), read_table(artifact_names.ERROR_RATES))


def build_studies(runs: list[Run]) -> list[Study]:
    curve_runs = deduplicate_runs([run for run in runs if run.record.kind == "curve"])
    return [Study(name, group) for name, group in group_runs_by_setting(curve_runs).items()]
