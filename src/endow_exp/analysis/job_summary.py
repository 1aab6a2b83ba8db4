"""The MLflow metrics and the console output of one finished job."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from endow_exp.analysis import findings
from endow_exp.analysis.disfluency import DisfluencyStudy
from endow_exp.analysis.error_details import build_entity_tables, format_cpwer_column
from endow_exp.analysis.paper_tables import build_disfluency_tables
from endow_exp.analysis.percentages import format_percent
from endow_exp.analysis.reply_counts import describe_curve_replies, describe_disfluency_replies
from endow_exp.analysis.study import CurveKey, Study
from endow_exp.analysis.style import format_interval, format_metric_name, format_number
from endow_exp.analysis.summary import DEFAULT_LOSS, summarize_study
from endow_exp.analysis.systems import build_systems
from endow_exp.analysis.verdict_findings import build_verdict_table
from endow_exp.analysis.verdicts import build_systems_table
from endow_exp.core.dataset import UNCLEANED

type MetricPoint = tuple[str, float, int]
"""An MLflow metric: its name, value and step."""

_SUMMARY_MEASURES = ("auc", "ntp", "ces", "gain", "paired_ntp", "loss_wer")
_DISFLUENCY_METRIC_PREFIXES = {"probe_scores": "", "probe_missing": "missing/", "probe_removed": "removed/"}
_DISFLUENCY_CONSOLE_COLUMN_COUNT = 9


class JobSummary(NamedTuple):
    metrics: list[MetricPoint]
    console_blocks: list[str | pd.DataFrame]


def summarize_curve_job(study: Study) -> JobSummary:
    summary = summarize_study(study)
    leading_notes, trailing_notes = describe_curve_replies(study)
    tables = [
        _build_level_table(study),
        *build_entity_tables(study.runs[study.models[0], UNCLEANED]),
        *_build_verdict_blocks(study),
        *_build_cleaner_tables(study, summary),
    ]
    return JobSummary(
        [*_get_curve_metrics(study, summary), *_get_judge_metrics(study)],
        [*leading_notes, *tables, *findings.get_warnings(study, summary), *trailing_notes],
    )


def summarize_disfluency_job(study: DisfluencyStudy) -> JobSummary:
    leading_notes, trailing_notes = describe_disfluency_replies(study)
    table = build_disfluency_tables([study], include_intervals=False)["probe_table1"].drop(columns="task")
    return JobSummary(
        list(_get_disfluency_metrics(study)),
        [*leading_notes, table.iloc[:, :_DISFLUENCY_CONSOLE_COLUMN_COUNT], *trailing_notes],
    )


def _get_curve_metrics(study: Study, summary: pd.DataFrame) -> Iterator[MetricPoint]:
    """Names without a prefix or suffix are those of the job's cleaner and primary metric. The step is the level index."""
    for row in summary.to_dict("records"):
        key = CurveKey(row["model"], row["cleaner"], row["metric"])
        curve = study.curves[key]
        prefix = "" if key.cleaner == study.cleaners[-1] else "uncleaned/"
        series = {f"score/{key.metric}": curve.score[0]}
        suffixes = [f"/{key.metric}"]
        if key.metric == study.primary_metric:
            series["wer"] = curve.wer[0]
            suffixes.append("")
        for name, values in series.items():
            for step, (level, value) in enumerate(zip(curve.levels, values, strict=True)):
                yield f"{prefix}{name}", value, step
                yield f"{prefix}{name}/{level}", value, 0
        for measure in _SUMMARY_MEASURES:
            for suffix in suffixes:
                yield f"{prefix}{measure}{suffix}", row[measure], 0


def _get_judge_metrics(study: Study) -> Iterator[MetricPoint]:
    verdicts = study.record.verdicts
    first_position_rate = findings.compute_first_position_rate(verdicts)
    if first_position_rate is not None:
        yield "judge/first_share", first_position_rate, 0
        for verdict, count in verdicts.items():
            yield f"judge/{verdict}", count, 0


def _get_disfluency_metrics(study: DisfluencyStudy) -> Iterator[MetricPoint]:
    for table_name, table_prefix in _DISFLUENCY_METRIC_PREFIXES.items():
        for row in study.tables[table_name].to_dict("records"):
            system_prefix = f"baseline/{row['system']}/" if row["baseline"] else ""
            suffix = "/words" if row["tokens"] == "words" else ""
            name = f"{system_prefix}{table_prefix}{row['measure']}{suffix}"
            yield name, row["value"], 0
            yield f"{name}/lower", row["lower"], 0
            yield f"{name}/upper", row["upper"], 0


def _build_level_table(study: Study) -> pd.DataFrame:
    columns = {"level": study.levels}
    for cleaner in study.cleaners:
        curve = study.curves[CurveKey(study.models[0], cleaner, study.primary_metric)]
        prefix = "" if cleaner == UNCLEANED else "cleaned "
        lower, upper = curve.confidence_band
        estimates = zip(curve.score[0], lower[0], upper[0], strict=True)
        if study.record.has_transcripts:
            columns[prefix + study.error_rate_label] = [format_number(wer) for wer in curve.wer[0]]
        if cpwer_cells := format_cpwer_column(study.runs[study.models[0], cleaner], cleaner, study.levels):
            columns[prefix + "cpWER"] = cpwer_cells
        columns[prefix + format_metric_name(study.primary_metric)] = [
            format_interval(*estimate, magnitude=curve.max_score) for estimate in estimates
        ]
    return pd.DataFrame(columns)


def _build_verdict_blocks(study: Study) -> list[str | pd.DataFrame]:
    systems = build_systems_table(build_systems([study]), DEFAULT_LOSS)
    table = build_verdict_table(systems, study.error_rate_label)
    # The level table has the error rates and scores.
    repeated_columns = [study.error_rate_label, format_metric_name(study.primary_metric), "on reference"]
    heading = f"Verdicts, with {format_percent(DEFAULT_LOSS)} loss allowed:"
    return [heading, table.drop(columns=repeated_columns, errors="ignore")]


def _build_cleaner_tables(study: Study, summary: pd.DataFrame) -> list[pd.DataFrame]:
    rows = summary[summary["metric"] == study.primary_metric]
    headings = {"auc": "AUC", "ntp": "NTP"} if findings.is_curve(study) else {}
    if len(study.cleaners) > 1:
        headings |= {"gain": "change in score", "ces": "CES"}
    columns = {heading: findings.format_intervals(rows, measure) for measure, heading in headings.items()}
    return [pd.DataFrame({"cleaner": rows["cleaner"], **columns})] if columns else []
