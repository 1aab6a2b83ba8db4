"""The results of a study as sentences. A difference is stated only if its interval excludes zero."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.cleaner_findings import describe_cleaners
from endow_exp.analysis.comparisons import describe_correction
from endow_exp.analysis.percentages import format_percent
from endow_exp.analysis.refinement import describe_refinement
from endow_exp.analysis.reply_counts import describe_curve_replies
from endow_exp.analysis.study import Study
from endow_exp.analysis.style import format_interval, format_list, format_metric_name, format_number
from endow_exp.analysis.summary import StudyAnalysis
from endow_exp.core.dataset import UNCLEANED
from endow_exp.metric.base import PAIRWISE
from endow_exp.metric.word_accuracy import WORD_ACCURACY

type Row = Mapping[Any, Any]


def describe_study(analysis: StudyAnalysis) -> list[str]:
    """Return the detail that follows `SystemAnalysis.findings`."""
    study = analysis.study
    primary_summary = analysis.summary[analysis.summary["metric"] == study.primary_metric]
    sentences = []
    for model, rows in primary_summary.groupby("model", sort=False):
        uncleaned_row, *cleaner_rows = rows.to_dict("records")
        if is_curve(study):
            sentences.append(_describe_tolerance(study, uncleaned_row))
        sentences += describe_cleaners(analysis, str(model), cleaner_rows)
    if is_curve(study):
        sentences += _describe_model_comparisons(analysis)
    return [*sentences, *get_warnings(study, analysis.summary), *describe_curve_replies(study).trailing]


def is_curve(study: Study) -> bool:
    """Whether curve statistics are worth stating. Format 1 has them for named systems, but only in its tables."""
    return study.has_curve_statistics and not study.record.named_levels and study.primary_metric != WORD_ACCURACY


def get_warnings(study: Study, summary: pd.DataFrame) -> list[str]:
    warnings = [study.bootstrap.warning] if study.bootstrap.warning else []
    warnings += describe_scores_near_baseline(study)
    warnings += _describe_incomplete_ces(study, summary)
    warnings += describe_refinement(study)
    if not study.record.has_transcripts:
        warnings.append("An audio model has no WER; compare it by noise level.")
    for model in study.models:
        rate = compute_first_position_rate(study.runs[model, UNCLEANED].curve_record.verdicts)
        if rate is not None:
            warnings.append(
                f"On {model}'s summaries the judge chose the first summary in {rate:.0%} of its decisions "
                "(50% is unbiased)."
            )
    return warnings


def compute_first_position_rate(verdicts: Mapping[str, int]) -> float | None:
    decision_count = verdicts.get("first", 0) + verdicts.get("second", 0)
    return verdicts.get("first", 0) / decision_count if decision_count else None


def format_intervals(table: pd.DataFrame, measure: str) -> list[str]:
    return [_format_row_interval(row, measure) for row in table.to_dict("records")]


def _format_row_interval(row: Row, measure: str) -> str:
    return format_interval(row[measure], row[f"{measure}_lower"], row[f"{measure}_upper"])


def describe_scores_near_baseline(study: Study) -> Iterator[str]:
    for model in study.models:
        scores = []
        for metric in study.metrics:
            curve, baseline_score = study.get_uncleaned_curve(model, metric), study.record.trivial_scores.get(metric)
            if metric != study.primary_metric and baseline_score == curve.max_score:
                continue  # the baseline answer is always right on this metric, such as absent accuracy
            if baseline_score is not None and not curve.confidence_band[0][0, 0] > baseline_score:
                comparison = f"{format_number(curve.score[0, 0])} against {format_number(baseline_score)}"
                scores.append(f"{format_metric_name(metric)} ({comparison})")
        if scores:
            yield (
                f"On clean text, {model} does not clearly beat the majority-class baseline in {format_list(scores)}, "
                "so a small loss there does not show that it tolerates errors."
            )


def _describe_incomplete_ces(study: Study, summary: pd.DataFrame) -> Iterator[str]:
    """Yield one sentence for the cleaners that have the same CES note for the same models."""
    has_note = (summary["metric"] == study.primary_metric) & (summary["ces_note"] != "")
    for note, rows in summary[has_note].groupby("ces_note", sort=False):
        models_by_cleaner = rows.groupby("cleaner", sort=False)["model"].agg(tuple)
        for models, group in models_by_cleaner.groupby(models_by_cleaner, sort=False):
            qualifier = f" for {format_list(list(models))}" if len(models) < len(study.models) else ""
            yield f"The CES of {format_list(list(group.index))}{qualifier} is {note}."


def _describe_tolerance(study: Study, row: Row) -> str:
    metric_name, error_rate = format_metric_name(row["metric"]), study.error_rate_label
    if np.isnan(row["reference"]):
        return f"{row['model']} has no score ({metric_name}) on clean text."
    score_clause = f"{row['model']} scores {format_number(row['reference'])} ({metric_name}) on clean text"
    if row["beats_trivial"] is False:
        return f"{score_clause}, not clearly above the baseline, so its tolerance to errors cannot be measured."
    if np.isnan(row["paired_ntp"]):
        return f"{score_clause}. {_describe_unlocated_drop(study, row)}"
    ntp_sentence = f"The drop exceeds chance above a {error_rate} of {format_number(row['paired_ntp'])}."
    if np.isnan(row["loss_wer"]):
        return f"{score_clause}. {ntp_sentence}"
    loss_clause = (
        f"has lost {format_percent(row['loss'])} of that at a {error_rate} of {_format_row_interval(row, 'loss_wer')}"
    )
    return f"{score_clause}, and {loss_clause}. {ntp_sentence}"


def _describe_unlocated_drop(study: Study, row: Row) -> str:
    curve, error_rate = study.get_uncleaned_curve(row["model"], row["metric"]), study.error_rate_label
    wers, scores = curve.wer[0], curve.score[0]
    index = np.nanargmin(scores)
    if scores[index] >= scores[0]:
        return f"Its measured score does not fall up to a {error_rate} of {format_number(wers.max())}."
    return (
        f"It falls by {1 - scores[index] / scores[0]:.1%} at a {error_rate} of {format_number(wers[index])}, "
        "but there is too little data to tell where the drop begins."
    )


def _describe_model_comparisons(analysis: StudyAnalysis) -> Iterator[str]:
    study = analysis.study
    if len(study.models) < 2:
        return
    metric = next(name for name in study.metrics if name != PAIRWISE)
    if metric != study.primary_metric:
        metric_name = format_metric_name(metric)
        yield f"Pairwise points are shared out within each model, so models are compared by {metric_name}."
    pairs = analysis.comparisons.query("compared == 'models' and metric == @metric")
    significant_pairs, correction = pairs[pairs["differ"]], describe_correction(len(pairs))
    worse_models: dict[str, list[str]] = {}
    for first, second, difference in significant_pairs[["first", "second", "difference"]].itertuples(index=False):
        better_model, worse_model = (first, second) if difference > 0 else (second, first)
        worse_models.setdefault(better_model, []).append(worse_model)
    for better_model, models in worse_models.items():
        yield f"{better_model} has a larger AUC than {format_list(models)} on the same transcripts ({correction})."
    if not worse_models:
        yield f"These data show no difference in AUC between the models ({correction})."
    for row in analysis.crossings.query("metric == @metric and supported").to_dict("records"):
        yield (
            f"{row['ahead_before']} leads up to a {study.error_rate_label} of about {format_number(row['wer'])}, "
            f"and {row['ahead_after']} beyond it."
        )
