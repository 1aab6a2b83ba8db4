"""Builds the charts of one set of comparable systems: loss, score against noise and cost, and slices."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.charts.types import Chart, IntervalChart, IntervalRow, Point, ScatterChart, Series, Threshold
from endow_exp.analysis.percentages import format_percent, format_percent_interval
from endow_exp.analysis.style import COLORS, format_interval, format_metric_name
from endow_exp.analysis.system_analysis import SystemAnalysis
from endow_exp.core.dataset import DRY, UNCLEANED

type Row = Mapping[Any, Any]

_COST_LABELS = {
    "asr_dollars_per_audio_hour": "Dollars per audio hour",
    "asr_seconds_per_audio_hour": "ASR seconds per audio hour",
}
_LOSS_LABEL = "Score lost (%)"
_DEFAULT_SNR_STEP = 5.0
_DODGE_WIDTH = 0.2
"""The fraction of the smallest distance between levels over which the systems' points at one level are spread."""


def build_decision_chart(analysis: SystemAnalysis) -> Chart:
    """Return each system's relative loss with the interval that decides its verdict, and the allowed loss."""
    title, threshold = "Loss against the allowed loss", _create_threshold(analysis.loss)
    if analysis.has_named_levels:
        rows = [_create_loss_row(label, row) for label, row in _label_rows(analysis)]
        return IntervalChart(title=title, axis_label=_LOSS_LABEL, rows=rows, threshold=threshold)
    return _build_level_chart(analysis.systems, "relative_loss", title, _LOSS_LABEL, threshold)


def build_score_chart(analysis: SystemAnalysis) -> Chart:
    """Return the scores of all systems, under the same acoustic conditions."""
    metric_name = format_metric_name(analysis.metric)
    if not analysis.has_named_levels:
        return _build_level_chart(analysis.systems, "score", "Score at each noise level", metric_name, None)
    rows = [
        IntervalRow(label, *_get_interval(row, "score"), _format_measure(row, "score"))
        for label, row in _label_rows(analysis)
    ]
    return IntervalChart(title="Score of each system", axis_label=metric_name, rows=rows)


def build_cost_chart(analysis: SystemAnalysis) -> ScatterChart | None:
    """Return score against dollars, or else against ASR seconds. None unless two systems have different costs."""
    systems = analysis.systems[analysis.systems["cleaner"] == UNCLEANED]
    for column, x_label in _COST_LABELS.items():
        known_rows = systems.dropna(subset=column)
        if known_rows.groupby("system")[column].mean().nunique() < 2:
            continue
        series = []
        for system, rows in known_rows.groupby("system", sort=False):
            points = [_create_point(row, "score", row[column]) for row in rows.to_dict("records")]
            series.append(Series(str(system), points, is_connected=False))
        title = "Quality against cost" if analysis.has_named_levels else "Quality against cost, at each noise level"
        return ScatterChart(title=title, x_label=x_label, y_label=format_metric_name(analysis.metric), series=series)
    return None


def build_slice_charts(analysis: SystemAnalysis) -> list[IntervalChart]:
    """Return a chart for each sliced column, system and level, those with a significant difference first."""
    if analysis.slices.empty:
        return []
    groups = list(analysis.slices.groupby(["column", "system", "level"], sort=False))
    groups.sort(key=lambda group: not group[1]["differ"].any())
    charts = []
    for (column, system, level), table in groups:
        rows = [_create_loss_row(_format_slice_label(row), row) for row in table.to_dict("records")]
        title = f"By {column}: {format_system_level(analysis, str(system), str(level))}"
        threshold = _create_threshold(analysis.loss)
        charts.append(IntervalChart(title=title, axis_label=_LOSS_LABEL, rows=rows, threshold=threshold))
    return charts


def format_system_level(analysis: SystemAnalysis, system: str, level: str) -> str:
    """The name of a system with precomputed transcripts already contains its level."""
    is_named_level = any(study.record.named_levels and level in study.levels for study in analysis.studies)
    return system if is_named_level else f"{system}, {level}"


def _get_level_positions(systems: pd.DataFrame) -> dict[str, float]:
    """Return each level's x coordinate, mildest first: minus its SNR, or its index if a level has no SNR."""
    snrs = dict(zip(systems["level"], systems["snr"], strict=True))
    if not _has_snr_levels(systems):
        return {level: float(index) for index, level in enumerate(snrs)}
    positions = {level: -snr for level, snr in snrs.items() if level != DRY}
    if DRY in snrs:
        steps = np.diff(sorted(positions.values()))
        positions[DRY] = min(positions.values()) - (float(steps.max()) if len(steps) else _DEFAULT_SNR_STEP)
    return dict(sorted(positions.items(), key=lambda item: item[1]))


def _label_rows(analysis: SystemAnalysis) -> list[tuple[str, Row]]:
    rows = analysis.systems.to_dict("records")
    return [(format_system_level(analysis, row["system"], row["level"]), row) for row in rows]


def _has_snr_levels(systems: pd.DataFrame) -> bool:
    snrs = systems.loc[systems["level"] != DRY, "snr"]
    return not snrs.empty and bool(snrs.notna().all())


def _build_level_chart(
    systems: pd.DataFrame, measure: str, title: str, y_label: str, threshold: Threshold | None
) -> ScatterChart:
    if systems["system"].nunique() > len(COLORS):
        systems, title = systems[systems["cleaner"] == UNCLEANED], f"{title}, without cleaners"
    positions, has_snr_levels = _get_level_positions(systems), _has_snr_levels(systems)
    groups = systems.groupby("system", sort=False)
    dodge_step = _DODGE_WIDTH * min(np.diff(list(positions.values())), default=1.0) / len(groups)
    series = []
    for index, (system, rows) in enumerate(groups):
        offset = (index - (len(groups) - 1) / 2) * dodge_step
        points = [_create_point(row, measure, positions[row["level"]] + offset) for row in rows.to_dict("records")]
        series.append(Series(str(system), sorted(points), is_connected=has_snr_levels))
    return ScatterChart(
        title=title,
        x_label="Signal-to-noise ratio (noisier →)" if has_snr_levels else "Acoustic condition",
        y_label=y_label,
        series=series,
        x_ticks=[(position, level) for level, position in positions.items()],
        threshold=threshold,
    )


def _create_threshold(loss: float) -> Threshold:
    return Threshold(100 * loss, f"allowed loss, {format_percent(loss)}")


def _create_point(row: Row, measure: str, x: float) -> Point:
    return Point(x, *_get_interval(row, measure), f"{row['level']}: {_format_measure(row, measure)}, {row['verdict']}")


def _create_loss_row(label: str, row: Row) -> IntervalRow:
    description = f"{_format_measure(row, 'relative_loss')} {row['verdict']}"
    return IntervalRow(label, *_get_interval(row, "relative_loss"), description, row["verdict"])


def _format_slice_label(row: Row) -> str:
    suffix = ", differs from the rest" if row["differ"] else ""
    return f"{row['value']} (n = {row['instances']:,}{suffix})"


def _get_interval(row: Row, measure: str) -> tuple[float, float, float]:
    """Return the value and its bounds in the chart's unit, which is percent for a relative loss."""
    scale = 100 if measure == "relative_loss" else 1
    return scale * row[measure], scale * row[f"{measure}_lower"], scale * row[f"{measure}_upper"]


def _format_measure(row: Row, measure: str) -> str:
    format_values = format_percent_interval if measure == "relative_loss" else format_interval
    return format_values(row[measure], row[f"{measure}_lower"], row[f"{measure}_upper"])
