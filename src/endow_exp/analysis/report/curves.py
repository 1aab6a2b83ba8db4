"""Builds the report's section for each study: text and tables for the template, and data for the scripts."""

import json
import math
from typing import Any, NamedTuple

import pandas as pd

from endow_exp.analysis.charts.types import IntervalChart, IntervalRow
from endow_exp.analysis.findings import describe_study
from endow_exp.analysis.percentages import format_percent
from endow_exp.analysis.report.examples import ClipEmbedder, serialize_examples
from endow_exp.analysis.report.tables import (
    Table,
    build_curve_difference_table,
    build_error_rate_table,
    build_tolerance_table,
    describe_cleaner_intervals,
    format_table,
)
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.analysis.style import format_interval, format_metric_name
from endow_exp.analysis.summary import StudyAnalysis
from endow_exp.core.dataset import UNCLEANED
from endow_exp.metric.word_accuracy import WORD_ACCURACY

_SUBTITLE_SETTINGS = ("tts", "noise", "asr", "seed")
_RANKING_TITLES = {"gain": "Change in score", "ces": "Cleaning-effectiveness score (CES)"}


class CleanerRanking(NamedTuple):
    metric: str
    model_index: int
    charts: list[IntervalChart]
    interval_description: str


class CurveSection(NamedTuple):
    name: str
    subtitle: str
    findings: list[str]
    rankings: list[CleanerRanking]
    tolerance_tables: dict[str, Table]
    """By metric."""
    tables: list[Table]
    script_data: dict[str, Any]


def build_curve_section(analysis: StudyAnalysis, clips: ClipEmbedder) -> CurveSection:
    study = analysis.study
    summary_rows = _serialize_rows(analysis.summary[["model", "cleaner", "metric", "reference", "trivial"]])
    curves = [
        row | _serialize_points(study.refined_curves[key]) for row, key in zip(summary_rows, study.curves, strict=True)
    ]
    script_data = {
        "errorRateLabel": study.error_rate_label,
        "loss": analysis.loss,
        "lossLabel": format_percent(analysis.loss),
        "levels": study.levels,
        "hasNamedLevels": study.record.named_levels,
        "hasTranscripts": study.record.has_transcripts,
        "hasAnswers": study.primary_metric != WORD_ACCURACY,
        "hasClips": bool(study.record.clips),
        "metricLabels": {metric: format_metric_name(metric) for metric in study.metrics},
        "changeMetricLabel": format_metric_name(study.record.change_metric),
        "models": study.models,
        "curves": curves,
        "diagnostics": _serialize_rows(analysis.diagnostics),
        **serialize_examples(study, clips),
    }
    rankings = [
        _build_ranking(analysis, metric, model)
        for metric in study.metrics
        for model in study.models
        if len(study.get_cleaners(model)) > 1
    ]
    tolerance_tables = {
        metric: build_tolerance_table(analysis, metric) for metric in study.metrics if study.has_curve_statistics
    }
    tables = [
        build_error_rate_table(analysis),
        build_curve_difference_table(analysis),
        format_table("Where models cross", analysis.crossings.drop(columns="task")),
    ]
    subtitle = ", ".join(f"{name} {value}" for name, value in study.definitions.items() if name in _SUBTITLE_SETTINGS)
    return CurveSection(study.name, subtitle, describe_study(analysis), rankings, tolerance_tables, tables, script_data)


def _build_ranking(analysis: StudyAnalysis, metric: str, model: str) -> CleanerRanking:
    summary = analysis.summary
    cleaned = summary[(summary["metric"] == metric) & (summary["model"] == model) & (summary["cleaner"] != UNCLEANED)]
    charts = []
    for measure, title in _RANKING_TITLES.items():
        rows = []
        for row in cleaned.sort_values(measure, ascending=False).to_dict("records"):
            value, lower, upper = row[measure], row[f"{measure}_lower"], row[f"{measure}_upper"]
            rows.append(IntervalRow(row["cleaner"], value, lower, upper, format_interval(value, lower, upper)))
        charts.append(IntervalChart(title=title, axis_label="", rows=rows))
    model_index = analysis.study.models.index(model)
    return CleanerRanking(metric, model_index, charts, describe_cleaner_intervals(analysis, model))


def _serialize_points(curve: ResampledCurve) -> dict[str, Any]:
    lower, upper = curve.confidence_band
    series = {"wer": curve.wer[0], "score": curve.score[0], "lower": lower[0], "upper": upper[0]}
    rounded_series = {
        name: [None if math.isnan(value) else round(value, 4) for value in values.tolist()]
        for name, values in series.items()
    }
    return {**rounded_series, "levels": curve.levels}


def _serialize_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return JSON-compatible rows, with None in place of NaN."""
    return list(json.loads(table.to_json(orient="records", double_precision=5)))
