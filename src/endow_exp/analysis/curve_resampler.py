"""Turns the score and error-rate rows of one curve into its bootstrap resamples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from endow_exp.analysis.bootstrap import BoolArray, Bootstrap
from endow_exp.analysis.curve_metrics import FloatArray
from endow_exp.analysis.error_rates import compute_rates, resample_error_rates
from endow_exp.analysis.macro_f1 import NO_LABEL, resample_macro_f1
from endow_exp.analysis.pivot import LevelPivot, build_id_index
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.analysis.word_segments import compute_segment_fraction
from endow_exp.core.dataset import REFERENCE
from endow_exp.metric.base import MACRO_F1
from endow_exp.metric.word_accuracy import WORD_ACCURACY
from endow_exp.text.error_rates import EditCounts


class CurveRows(NamedTuple):
    """One curve's rows of scores.jsonl and error_rates.jsonl, including the reference level."""

    levels: list[str]
    scores: pd.DataFrame
    error_rates: pd.DataFrame
    has_transcripts: bool = True
    """If False, `error_rates` has only the reference level."""


class CurvePivots(NamedTuple):
    levels: list[str]
    scores: LevelPivot
    error_rates: LevelPivot | None
    """None if the model reads audio."""

    def get_instance_scores(self, metric: str) -> FloatArray:
        """Return a row for each instance. A score is NaN if its reply was withheld and withheld=excluded."""
        return self.scores.get_matrix("accuracy" if metric == MACRO_F1 else metric)


@dataclass(frozen=True)
class CurveResampler:
    """Resamples curves of the same instances with one bootstrap, so that their differences are paired."""

    first_curve: CurveRows
    """Its reference level determines the order of the instances and the conversations."""
    definitions: Mapping[str, str]
    """The values of `error_rate`, `wer_average` and `macro_f1_labels`."""
    max_scores: Mapping[str, float]
    """The metrics to resample."""
    labels: list[str]
    create_bootstrap: Callable[[pd.Index[str]], Bootstrap]
    """Takes the conversation id of each instance."""

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return self.create_bootstrap(self.instance_ids.get_level_values("conversation"))

    @cached_property
    def instance_ids(self) -> pd.MultiIndex:
        """The order of the instances in every matrix and in the bootstrap."""
        return build_id_index(_select_reference_rows(self.first_curve.scores), ["conversation", "instance"])

    @cached_property
    def conversation_ids(self) -> pd.MultiIndex:
        """The conversations in the bootstrap's order, followed by any that have no instance."""
        ids = build_id_index(_select_reference_rows(self.first_curve.error_rates), ["conversation"])
        conversations = ids.get_level_values("conversation")
        ordered_conversations = self.instance_ids.get_level_values("conversation").append(conversations).unique()
        return ids[np.argsort(ordered_conversations.get_indexer(conversations), kind="stable")]

    def pivot_rows(self, rows: CurveRows) -> CurvePivots:
        error_rates = LevelPivot(rows.error_rates, self.conversation_ids, rows.levels) if rows.has_transcripts else None
        return CurvePivots(rows.levels, LevelPivot(rows.scores, self.instance_ids, rows.levels), error_rates)

    def resample_curves(self, pivots: CurvePivots) -> dict[str, ResampledCurve]:
        """Return the curve of each metric."""
        wer = self._resample_error_rates(pivots)
        curves = {}
        for metric, max_score in self.max_scores.items():
            score, bias_bound = self.resample_scores(pivots, metric, self.bootstrap)
            counts = np.isfinite(pivots.get_instance_scores(metric)).sum(axis=0).tolist()
            segment_fraction = self.measure_segment_fraction(pivots, metric) if metric == WORD_ACCURACY else None
            curves[metric] = ResampledCurve(
                pivots.levels, wer, score, counts, max_score, self.bootstrap, bias_bound, segment_fraction
            )
        return curves

    def compute_instance_weights(self, pivots: CurvePivots, metric: str) -> FloatArray:
        """Return each instance's weight in the score: its word count if words are pooled, and otherwise 1."""
        if metric == WORD_ACCURACY and pivots.error_rates and self.definitions["wer_average"] == "corpus":
            return _count_reference_words(pivots.error_rates)
        return np.ones(len(self.instance_ids))

    def measure_segment_fraction(self, pivots: CurvePivots, metric: str, mask: BoolArray | bool = True) -> float:
        """Return `compute_segment_fraction` of the instances in `mask`, or infinity unless `metric` is word accuracy."""
        if metric != WORD_ACCURACY or pivots.error_rates is None:
            return np.inf
        weights = np.where(mask, self.compute_instance_weights(pivots, metric), 0)
        return compute_segment_fraction(_count_reference_words(pivots.error_rates), weights)

    def resample_scores(
        self, pivots: CurvePivots, metric: str, bootstrap: Bootstrap, mask: BoolArray | None = None
    ) -> tuple[FloatArray, FloatArray]:
        """Return the bootstrap samples and the bias bound of each level, over the instances in `mask`."""
        instance_scores = pivots.get_instance_scores(metric)
        is_included = np.isfinite(instance_scores)
        if mask is not None:
            is_included &= mask[:, np.newaxis]
        if metric == MACRO_F1:
            return self._resample_macro_f1(pivots.scores, bootstrap, is_included)
        if metric == WORD_ACCURACY and pivots.error_rates and self.definitions["wer_average"] == "corpus":
            samples = self._pool_word_accuracy(pivots.error_rates, bootstrap, is_included)
        else:
            samples = bootstrap.average_instances(np.where(is_included, instance_scores, np.nan))
        return samples, np.zeros(len(pivots.levels))

    def _resample_error_rates(self, pivots: CurvePivots) -> FloatArray:
        if pivots.error_rates is None:
            wer = np.full((self.bootstrap.weights.shape[1], len(pivots.levels)), np.nan)
            wer[:, 0] = 0
            return wer
        error_rate, wer_average = self.definitions["error_rate"], self.definitions["wer_average"]
        return resample_error_rates(pivots.error_rates, error_rate, wer_average, self.bootstrap)

    def _resample_macro_f1(
        self, scores: LevelPivot, bootstrap: Bootstrap, is_included: BoolArray
    ) -> tuple[FloatArray, FloatArray]:
        labels = pd.Index(self.labels)
        reference_lists = scores.get_matrix("golds", object)[:, 0]
        references = labels.get_indexer(pd.Index([references[0] for references in reference_lists]))
        answers, statuses = scores.get_matrix("answer", object), scores.get_matrix("status", object)
        label_set = self.definitions["macro_f1_labels"]
        results = []
        for level_index in range(is_included.shape[1]):
            label_indices = labels.get_indexer(pd.Index(answers[:, level_index]))
            predictions = np.where(statuses[:, level_index] == "ok", label_indices, NO_LABEL)
            mask = is_included[:, level_index]
            results.append(resample_macro_f1(bootstrap, references, predictions, mask, len(labels), label_set))
        samples, bias_bounds = zip(*results, strict=True)
        return np.column_stack(samples), np.array(bias_bounds)

    def _pool_word_accuracy(self, error_rates: LevelPivot, bootstrap: Bootstrap, is_included: BoolArray) -> FloatArray:
        """Return 1 - the error rate of the pooled words, and at least 0. Each conversation is one instance."""
        counts = {
            name: bootstrap.sum_instances(np.where(is_included, error_rates.get_matrix(name), 0))
            for name in EditCounts._fields
        }
        accuracy = np.maximum(1 - compute_rates(counts, self.definitions["error_rate"]), 0)
        return np.where(bootstrap.sum_instances(is_included.astype(np.float64)) > 0, accuracy, np.nan)


def _count_reference_words(error_rates: LevelPivot) -> FloatArray:
    """At the reference level, every word is a hit."""
    return np.asarray(error_rates.get_matrix("hits")[:, 0])


def _select_reference_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["level"] == REFERENCE]
