"""Builds the section that opens the report: the verdict of each system, and the comparisons behind it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from endow_exp.analysis.charts.systems import (
    build_cost_chart,
    build_decision_chart,
    build_score_chart,
    build_slice_charts,
    format_system_level,
)
from endow_exp.analysis.charts.types import Chart, IntervalChart
from endow_exp.analysis.percentages import format_percent, format_percent_interval
from endow_exp.analysis.report.tables import Table, build_system_comparison_table
from endow_exp.analysis.style import format_metric_name, format_number
from endow_exp.analysis.system_analysis import SystemAnalysis
from endow_exp.core.dataset import UNCLEANED

_MAX_SLICE_ROW_COUNT = 3000
_COST_FORMATS = {"asr_dollars_per_audio_hour": "${:.4g}", "asr_seconds_per_audio_hour": "{:,.0f} s of ASR"}


class VerdictRow(NamedTuple):
    label: str
    verdict: str
    advice: str
    loss: str
    score: str
    error_rate: str
    cost: str


class DecisionSection(NamedTuple):
    name: str
    subtitle: str
    metric_name: str
    allowed_loss: str
    error_rate_label: str
    has_named_levels: bool
    has_cleaners: bool
    row_groups: dict[str, list[VerdictRow]]
    """By system. Named levels form one group, whose key is empty."""
    decision_chart: Chart
    findings: list[str]
    detail_charts: list[Chart]
    comparison_table: Table
    slice_charts: list[IntervalChart]
    omitted_slice_chart_count: int


def build_decision_section(analysis: SystemAnalysis) -> DecisionSection:
    systems, bootstrap = analysis.systems, analysis.studies[0].bootstrap
    row_groups: dict[str, list[VerdictRow]] = {}
    for row in systems.to_dict("records"):
        group_name, label = row["system"], row["level"]
        if analysis.has_named_levels:
            group_name, label = "", format_system_level(analysis, row["system"], row["level"])
        row_groups.setdefault(group_name, []).append(_build_verdict_row(label, row))
    slice_charts = build_slice_charts(analysis)
    shown_slice_charts = _limit_row_count(slice_charts)
    return DecisionSection(
        name=analysis.name,
        subtitle=f"{bootstrap.conversation_count:,} conversations, {bootstrap.instance_count:,} scored instances",
        metric_name=format_metric_name(analysis.metric),
        allowed_loss=format_percent(analysis.loss),
        error_rate_label=analysis.error_rate_label,
        has_named_levels=analysis.has_named_levels,
        has_cleaners=bool((systems["cleaner"] != UNCLEANED).any()),
        row_groups=row_groups,
        decision_chart=build_decision_chart(analysis),
        findings=analysis.findings,
        detail_charts=[chart for chart in (build_score_chart(analysis), build_cost_chart(analysis)) if chart],
        comparison_table=build_system_comparison_table(analysis),
        slice_charts=shown_slice_charts,
        omitted_slice_chart_count=len(slice_charts) - len(shown_slice_charts),
    )


def _build_verdict_row(label: str, row: Mapping[Any, Any]) -> VerdictRow:
    further_count = row["further_conversations"]
    advice = f"needs about {further_count:,.0f} more conversations" if math.isfinite(further_count) else ""
    loss = format_percent_interval(row["relative_loss"], row["relative_loss_lower"], row["relative_loss_upper"])
    costs = [template.format(row[column]) for column, template in _COST_FORMATS.items() if math.isfinite(row[column])]
    cost = f"{' and '.join(costs)} per audio hour" if costs else ""
    return VerdictRow(label, row["verdict"], advice, loss, format_number(row["score"]), format_number(row["wer"]), cost)


def _limit_row_count(charts: list[IntervalChart]) -> list[IntervalChart]:
    kept_charts, row_count = [], 0
    for chart in charts:
        row_count += len(chart.rows)
        if row_count > _MAX_SLICE_ROW_COUNT:
            break
        kept_charts.append(chart)
    return kept_charts
