"""The verdicts for each value of a metadata column, and whether its loss differs from that of the other values."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.bootstrap import BoolArray
from endow_exp.analysis.curve_metrics import FloatArray
from endow_exp.analysis.noninferiority import RelativeLoss
from endow_exp.analysis.study import Study
from endow_exp.analysis.systems import System
from endow_exp.analysis.verdicts import build_verdict_columns
from endow_exp.core.dataset import UNCLEANED
from endow_exp.core.errors import EndowError
from endow_exp.records import artifact_names
from endow_exp.text.error_rates import EditCounts

MAX_SLICE_VALUES = 500
MISSING_VALUE = "(none)"


def read_metadata(study: Study) -> pd.DataFrame:
    """Return one row per instance, in the study's order. It has no columns if the run stored none."""
    run = study.runs[study.models[0], UNCLEANED]
    if not run.has_artifact(artifact_names.METADATA):
        return pd.DataFrame()
    return pd.DataFrame([row["values"] for row in run.read_rows(artifact_names.METADATA)]).fillna(MISSING_VALUE)


def resolve_columns(names: Sequence[str], metadata_tables: Sequence[pd.DataFrame]) -> list[str]:
    """Return the stored spelling of each column name, ignoring letter case."""
    columns = {str(column).casefold(): str(column) for table in metadata_tables for column in table.columns}
    for name in names:
        if name.casefold() not in columns:
            remedy = f"use one of {', '.join(columns.values())}" if columns else "add it to the table and run again"
            raise EndowError(f"--slice {name}: no instance of these runs has one value in that column; {remedy}")
    return list(dict.fromkeys(columns[name.casefold()] for name in names))


def build_slices_table(
    systems: list[System], metadata: dict[Study, pd.DataFrame], columns: Sequence[str], allowed_loss: float
) -> pd.DataFrame:
    """All differences of the table are one Bonferroni family. Two values of a column are one comparison."""
    sliced_columns = [
        (system, column, metadata[system.study][column])
        for column in columns
        for system in systems
        if column in metadata[system.study]
    ]
    comparison_count = 0
    for system, column, values in sliced_columns:
        value_count = values.nunique()
        if value_count > MAX_SLICE_VALUES:
            raise EndowError(
                f"--slice {column}: the column has {value_count:,} values, expected at most {MAX_SLICE_VALUES}; "
                "add a column that groups them"
            )
        comparison_count += len(system.level_indices) * (value_count if value_count > 2 else 1)
    rows = [
        {"column": column, "value": value, **row}
        for system, column, values in sliced_columns
        for value in sorted(values.unique())
        for row in _build_slice_rows(system, (values == value).to_numpy(), allowed_loss, comparison_count)
    ]
    return pd.DataFrame(rows)


def _build_slice_rows(
    system: System, mask: BoolArray, allowed_loss: float, comparison_count: int
) -> Iterator[dict[Any, Any]]:
    study = system.study
    conversations = study.instance_ids.get_level_values("conversation")
    scores, loss = _measure_loss(system, mask)
    _, other_loss = _measure_loss(system, ~mask)
    lower, upper = loss.compute_difference_bounds(other_loss, comparison_count)
    verdict_rows = build_verdict_columns(loss, allowed_loss, conversations[mask].nunique()).to_dict("records")
    slice_bootstrap = study.bootstrap.restrict_instances(mask)
    max_score = study.max_scores[study.primary_metric]
    segment_fraction = study.measure_segment_fraction(system.get_curve_key(study.primary_metric), mask)
    error_rates = _compute_error_rates(system, set(conversations[mask]), set(conversations[~mask]))
    for index in system.level_indices.values():
        level = study.levels[index]
        yield {
            "system": system.name,
            "level": level,
            "wer": error_rates.get(level, np.nan),
            "metric": study.primary_metric,
            **slice_bootstrap.estimate_score(scores[:, index], max_score, segment_fraction).to_columns("score"),
            "reference": scores[0, 0],
            **verdict_rows[index],
            "instances": int(mask.sum()),
            "loss_difference": loss.value[index] - other_loss.value[index],
            "loss_difference_lower": lower[index],
            "loss_difference_upper": upper[index],
            "differ": bool(lower[index] > 0 or upper[index] < 0),
            "comparison_count": comparison_count,
        }


def _measure_loss(system: System, mask: BoolArray) -> tuple[FloatArray, RelativeLoss]:
    study, key = system.study, system.get_curve_key(system.study.primary_metric)
    if mask.any():
        scores = study.resample_scores(key, study.bootstrap, mask)
    else:
        scores = np.full_like(study.curves[key].score, np.nan)
    instance_references = np.where(mask[:, np.newaxis], study.compute_weighted_scores(key)[:, :1], 0)
    segment_fraction = study.measure_segment_fraction(key, mask)
    return scores, RelativeLoss.from_samples(
        study.bootstrap, scores, scores[:, :1], instance_references, segment_fraction
    )


def _compute_error_rates(system: System, conversations: set[str], other_conversations: set[str]) -> dict[Any, float]:
    """Return the error rate by level. Errors are stored by conversation, so a slice that splits one has none."""
    if conversations & other_conversations:
        return {}
    study = system.study
    rows = study.read_curve_rows(system.model, system.cleaner, artifact_names.ERROR_RATES)
    rows_by_level = rows[rows["conversation"].isin(conversations)].groupby("level")
    if study.definitions["wer_average"] == "conversation":
        return rows_by_level["rate"].mean().to_dict()
    error_rate = study.record.config["error_rate"]
    totals = rows_by_level[list(EditCounts._fields)].sum()
    return {level: EditCounts(*counts).compute_rate(error_rate) for level, *counts in totals.itertuples()}
