"""The stored transcripts and scores of one uncleaned level of a run, and the choice of that level and metric."""

from collections.abc import Collection
from typing import Any, NamedTuple

from endow_exp.core.dataset import REFERENCE, UNCLEANED, UtteranceTexts
from endow_exp.core.errors import EndowError
from endow_exp.metric.base import MACRO_F1
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run

_PREFERRED_RELATIVE_LOSS = 0.3
"""With less, few instances are lost. With much more, no short list of words restores an instance."""

type _RowsByLevel = dict[str, list[dict[str, Any]]]


class StoredLevel(NamedTuple):
    name: str
    metric: str
    references: UtteranceTexts
    hypotheses: UtteranceTexts
    reference_scores: list[float | None]
    """For each instance. None for an excluded answer."""
    hypothesis_scores: list[float | None]


def read_stored_level(run: Run, level: str | None, metric: str | None, job_metrics: Collection[str]) -> StoredLevel:
    """If `level` is None, read the level whose relative loss is closest to 30%.

    If `metric` is None, use the first in which an instance lost score, starting with the run's `change_metric`.
    `job_metrics` are the scores that need no judge.
    """
    record = run.curve_record
    score_rows = _group_by_level([row for row in run.read_rows(artifact_names.SCORES) if row["cleaner"] == UNCLEANED])
    levels = [name for name in record.levels if name != REFERENCE]
    if level is not None and level not in levels:
        raise EndowError(f"run {run.id} has no level {level} to explain; use one of {', '.join(levels)}")
    metrics = _list_instance_metrics(run, job_metrics)
    if metric is None:
        searched_levels = levels if level is None else [level]
        metric = next((name for name in metrics if _has_lost_instance(score_rows, name, searched_levels)), metrics[0])
    elif metric not in metrics:
        raise EndowError(f"cannot explain metric {metric}; use one of {', '.join(metrics)}")
    scores = {name: [row.get(metric) for row in rows] for name, rows in score_rows.items()}
    if level is None:
        losses = {name: _compute_relative_loss(scores[REFERENCE], scores[name]) for name in levels}
        level = min(levels, key=lambda name: (losses[name] <= 0, abs(losses[name] - _PREFERRED_RELATIVE_LOSS)))
    transcript_rows = _group_by_level(run.read_rows(artifact_names.TRANSCRIPTS))
    return StoredLevel(
        name=level,
        metric=metric,
        references=[row["text"] for row in transcript_rows[REFERENCE]],
        hypotheses=[row["text"] for row in transcript_rows[level]],
        reference_scores=scores[REFERENCE],
        hypothesis_scores=scores[level],
    )


def _list_instance_metrics(run: Run, job_metrics: Collection[str]) -> list[str]:
    """Macro-F1 is omitted, because it is not a mean over instances."""
    record = run.curve_record
    candidates = dict.fromkeys([record.change_metric, *record.metrics])
    metrics = [name for name in candidates if name in job_metrics and name != MACRO_F1]
    if not metrics:
        raise EndowError(f"every metric of run {run.id} needs a judge; run it with metric=auto, and explain that run")
    return metrics


def _has_lost_instance(score_rows: _RowsByLevel, metric: str, levels: list[str]) -> bool:
    for level in levels:
        for reference_row, row in zip(score_rows[REFERENCE], score_rows[level], strict=True):
            reference_score, score = reference_row.get(metric), row.get(metric)
            if reference_score is not None and score is not None and score < reference_score:
                return True
    return False


def _group_by_level(rows: list[dict[str, Any]]) -> _RowsByLevel:
    groups: _RowsByLevel = {}
    for row in rows:
        groups.setdefault(row["level"], []).append(row)
    return groups


def _compute_relative_loss(reference_scores: list[float | None], scores: list[float | None]) -> float:
    reference_total = loss = 0.0
    for reference_score, score in zip(reference_scores, scores, strict=True):
        if reference_score is not None and score is not None:
            reference_total += reference_score
            loss += reference_score - score
    return loss / abs(reference_total) if reference_total else 0.0
