"""Refinement: evaluates further noise levels near the WER at which the score has lost `refinement.loss`."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.curve_resampler import CurveResampler, CurveRows
from endow_exp.analysis.level_search import LevelSearch, StopReason
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.asr.precomputed import PrecomputedTranscripts
from endow_exp.config.job import CurveJob
from endow_exp.core.dataset import REFERENCE, UNCLEANED
from endow_exp.execution.executor import DryRunExecutor, Executor
from endow_exp.metric.base import PAIRWISE
from endow_exp.noise.base import NoiseLevel
from endow_exp.pipeline.artifacts.curve_rows import build_curve_tables
from endow_exp.pipeline.results import CurveResult
from endow_exp.pipeline.transcript_sources import ASRTranscriptSource, TranscriptSource
from endow_exp.records import artifact_names

type EvaluateFunction = Callable[[TranscriptSource], CurveResult]
"""Evaluates the levels of a source without a cleaner."""


class RefinementStage:
    def __init__(self, job: CurveJob, executor: Executor) -> None:
        """Create it before the job's first stage, so that it can tell whether a dry run has estimated any result."""
        self._job = job
        self._executor = executor
        self._initial_estimate_count = self._count_estimates()

    def refine_result(self, result: CurveResult, evaluate_source: EvaluateFunction) -> CurveResult:
        """Return `result` with the results of the added levels. Its own levels are unchanged."""
        config, origin, source = self._job.config.refinement, self._job.transcript_origin, result.source
        if not config.max_levels:
            return result
        if isinstance(origin, PrecomputedTranscripts) or not isinstance(source, ASRTranscriptSource):
            return replace(result, refinement_stop_reason=StopReason.NO_NOISE.value)
        if PAIRWISE in result.scoring.ranges:
            return replace(result, refinement_stop_reason=StopReason.PAIRWISE.value)

        search = LevelSearch(origin.noise, source.noise_levels, config.loss, config.max_levels)
        curve = _GrowingCurve(self._job)
        level_results: list[CurveResult] = []
        latest_result = result
        step: NoiseLevel | StopReason
        while True:
            if self._count_estimates() > self._initial_estimate_count:
                # Estimated scores cannot steer the search, so a plan counts every level that it may add.
                step = search.add_placeholder_level()
            elif not all(any(scores) for scores in latest_result.scoring.scores.values()):
                # A level without a score would hide a crossing, so it is not kept.
                level_results, step = level_results[:-1], StopReason.WITHHELD
            else:
                step = search.add_next_level(curve.append_result(latest_result))
            if not isinstance(step, NoiseLevel):
                return replace(result, refinements=tuple(level_results), refinement_stop_reason=step.value)
            latest_result = evaluate_source(source.select_level(step))
            level_results.append(latest_result)

    def _count_estimates(self) -> int:
        if not isinstance(self._executor, DryRunExecutor):
            return 0
        return sum(statistics.uncached_count for statistics in self._executor.statistics.values())


class _GrowingCurve:
    """The uncleaned curve of the primary metric, resampled as the analysis will resample it."""

    def __init__(self, job: CurveJob) -> None:
        self._job = job
        self._resampler: CurveResampler | None = None
        self._curve: ResampledCurve | None = None

    def append_result(self, result: CurveResult) -> ResampledCurve:
        rows = self._build_rows(result)
        self._resampler = self._resampler or self._create_resampler(result, rows)
        (curve,) = self._resampler.resample_curves(self._resampler.pivot_rows(rows)).values()
        self._curve = self._curve.append_levels(curve) if self._curve else curve
        return self._curve

    def _build_rows(self, result: CurveResult) -> CurveRows:
        tables = build_curve_tables(self._job, result)
        scores, error_rates = (
            pd.DataFrame([row for row in tables[name] if row["cleaner"] == UNCLEANED])
            for name in (artifact_names.SCORES, artifact_names.ERROR_RATES)
        )
        return CurveRows([REFERENCE, *result.transcriptions], scores, error_rates)

    def _create_resampler(self, result: CurveResult, rows: CurveRows) -> CurveResampler:
        config = self._job.config
        primary_metric, max_score = next(iter(result.scoring.ranges.items()))
        return CurveResampler(
            rows,
            config.model_dump(include={"error_rate", "wer_average", "macro_f1_labels"}),
            {primary_metric: max_score},
            list(result.dataset.labels),
            lambda ids: Bootstrap(pd.factorize(ids)[0], config.interval == "instances", config.seed),
        )
