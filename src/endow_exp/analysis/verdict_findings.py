"""Verdicts, system comparisons and slices as sentences and display tables. They only restate the tables' cells."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.comparisons import describe_correction
from endow_exp.analysis.noninferiority import FAIL, INCONCLUSIVE, PASS
from endow_exp.analysis.percentages import format_percent, format_percent_interval
from endow_exp.analysis.style import format_interval, format_list, format_metric_name, format_number
from endow_exp.analysis.system_comparisons import MEAN_LEVEL
from endow_exp.analysis.systems import GIVEN
from endow_exp.analysis.verdicts import LOSS_COLUMNS
from endow_exp.core.dataset import REFERENCE, UNCLEANED

type Row = Mapping[Any, Any]

_MAX_LISTED_ITEMS = 6
_CONDITION_PHRASES = {MEAN_LEVEL: " averaged over the levels", GIVEN: "", REFERENCE: " on the reference text"}
_COST_HEADINGS = {"asr_seconds_per_audio_hour": "ASR s/audio hour", "asr_dollars_per_audio_hour": "$/audio hour"}


def build_verdict_table(table: pd.DataFrame, error_rate_label: str) -> pd.DataFrame:
    """Format rows of the systems, slices or baseline table, and omit the columns that say nothing."""
    rows = table.to_dict("records")
    columns = {name: list(table[name]) for name in ("column", "value", "system", "baseline") if name in table}
    if not all(_is_named_level(row) for row in rows):
        columns["level"] = list(table["level"])
    if table["wer"].notna().any():
        columns[error_rate_label] = [format_number(wer) for wer in table["wer"]]
    metric_name = format_metric_name(rows[0]["metric"])
    columns[metric_name] = [format_number(row["score"], row["reference"]) for row in rows]
    columns["baseline score" if "baseline" in table else "on reference"] = list(map(format_number, table["reference"]))
    columns["relative loss"] = [_format_loss(row) for row in rows]
    columns["verdict"] = list(table["verdict"])
    if table["further_conversations"].notna().any():
        columns["more conversations"] = [_format_count(count) for count in table["further_conversations"]]
    for name, heading in _COST_HEADINGS.items():
        if name in table and table[name].notna().any():
            columns[heading] = [format_number(value) for value in table[name]]
    return pd.DataFrame(columns)


def describe_verdicts(systems: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence for each system. A cleaned system is described only if its verdicts differ from its base's."""
    uncleaned = systems[systems["cleaner"] == UNCLEANED].set_index(["study", "model", "level"])["verdict"]
    for name, table in systems.groupby("system", sort=False):
        rows = table.to_dict("records")
        is_changed = any(row["verdict"] != uncleaned[row["study"], row["model"], row["level"]] for row in rows)
        if rows[0]["cleaner"] == UNCLEANED or is_changed:
            yield _describe_system(str(name), rows)


def describe_better_systems(comparisons: pd.DataFrame, system_names: list[str]) -> Iterator[str]:
    """Describe each pair of `system_names` by its overall difference, or else by the levels at which it differs."""
    pairs = comparisons[comparisons["first"].isin(system_names) & comparisons["second"].isin(system_names)]
    overall_rows, significant_sentences, other_sentences = [], [], []
    for _, table in pairs.groupby(["first", "second"], sort=False):
        rows = table.to_dict("records")
        overall_row = next((row for row in rows if row["level"] != REFERENCE), rows[0])
        overall_rows.append(overall_row)
        significant_rows = [overall_row] if overall_row["differ"] else [row for row in rows if row["differ"]]
        significant_sentences += [_describe_difference(row) for row in significant_rows]
        if not significant_rows:
            other_sentences.append(_describe_difference(overall_row))
    if len(system_names) > 2:
        yield from _describe_best_system(overall_rows, system_names)
    yield from _limit_sentences([*significant_sentences, *other_sentences], "comparisons.csv")


def describe_slices(slices: pd.DataFrame) -> Iterator[str]:
    """Describe each slice that differs from the other values, at the level with the largest difference."""
    if slices.empty:
        return
    correction = describe_correction(int(slices["comparison_count"].iloc[0]))
    for column, table in slices.groupby("column", sort=False):
        significant = table[table["differ"]]
        if table["value"].nunique() == 2:  # the two values' rows are the same comparison
            significant = significant[significant["loss_difference"] > 0]
        significant = significant.sort_values("loss_difference", key=np.abs, ascending=False)
        sentences = [
            f"With {column}={row['value']}, {row['system']} loses {'more' if row['loss_difference'] > 0 else 'less'} "
            f"than with other values{'' if _is_named_level(row) else ' at ' + row['level']}: "
            f"{row['relative_loss']:z.1%} against {row['relative_loss'] - row['loss_difference']:z.1%} ({correction})."
            for row in significant.drop_duplicates(["value", "system"]).to_dict("records")
        ]
        yield from _limit_sentences(sentences, "slices.csv")
        if not sentences:
            yield f"These data show no value of {column} whose loss differs from that of the others ({correction})."


def _describe_system(name: str, rows: Sequence[Row]) -> str:
    allowed_loss, metric_name = format_percent(rows[0]["allowed_loss"]), format_metric_name(rows[0]["metric"])
    if not rows[0]["reference"] > 0:
        return f"{name} has no verdict: it has no score ({metric_name}) on the reference text to lose."
    clauses = []
    for verdict, phrase in ((PASS, "passes"), (INCONCLUSIVE, "is inconclusive"), (FAIL, "fails")):
        if levels := [row["level"] for row in rows if row["verdict"] == verdict]:
            clauses.append(phrase if _is_named_level(rows[0]) else f"{phrase} at {format_list(levels)}")
    sentence = f"With {allowed_loss} loss allowed, {name} {'; it '.join(clauses)}."
    # The most informative level is the largest loss that is still undecided, or else the one nearest the allowed loss.
    measured_rows = [row for row in rows if np.isfinite(row["relative_loss"])]
    if undecided_rows := [row for row in measured_rows if row["verdict"] == INCONCLUSIVE]:
        row = max(undecided_rows, key=lambda row: row["relative_loss"])
        return (
            f"{sentence} {_describe_loss(row)}: too little data for a verdict. "
            f"About {_format_count(row['further_conversations'])} more conversations would settle it."
        )
    if not measured_rows:
        return sentence
    row = min(measured_rows, key=lambda row: abs(row["relative_loss"] - row["allowed_loss"]))
    return f"{sentence} {_describe_loss(row)}."


def _describe_loss(row: Row) -> str:
    subject = "Its" if _is_named_level(row) else f"At {row['level']} its"
    reference, score = format_number(row["reference"]), format_number(row["score"], row["reference"])
    change = f"{'falls' if row['relative_loss'] > 0 else 'rises'} from {reference} to {score}"
    if score == reference:
        change = f"stays at {score}"
    return f"{subject} score ({format_metric_name(row['metric'])}) {change}, a loss of {_format_loss(row)}"


def _describe_best_system(overall_rows: Sequence[Row], system_names: list[str]) -> Iterator[str]:
    """Yield a sentence for the first system that no other outscores, if it met all of them under one condition."""
    for name in system_names:
        rows_by_rival = {row["second"]: row for row in overall_rows if row["first"] == name and row["difference"] >= 0}
        rows_by_rival |= {row["first"]: row for row in overall_rows if row["second"] == name and row["difference"] <= 0}
        rows = list(rows_by_rival.values())
        if len(rows) < len(system_names) - 1 or len({row["level"] for row in rows}) > 1:
            continue
        sentences = [f"No system scores higher than {name}{_describe_condition(rows[0]['level'])}."]
        if worse_names := sorted(rival for rival, row in rows_by_rival.items() if row["differ"]):
            sentences.append(f"It is better than {format_list(worse_names)}.")
        if unsettled_names := sorted(rival for rival, row in rows_by_rival.items() if not row["differ"]):
            sentences.append(f"There is too little data to separate it from {format_list(unsettled_names)}.")
        yield " ".join(sentences)
        return


def _describe_condition(level: str) -> str:
    return _CONDITION_PHRASES.get(level, f" at {level}")


def _describe_difference(row: Row) -> str:
    leader, other = row["first"], row["second"]
    difference, lower, upper = row["difference"], row["difference_lower"], row["difference_upper"]
    if difference < 0:
        leader, other, difference, lower, upper = other, leader, -difference, -upper, -lower
    condition = _describe_condition(row["level"])
    interval = format_interval(difference, lower, upper)
    detail = f"{interval} in {format_metric_name(row['metric'])} ({describe_correction(row['comparison_count'])})"
    if row["differ"]:
        return f"{leader} is better than {other}{condition}, by {detail}."
    relation = "scores above" if difference > 0 else "does not score above"
    return f"{leader} {relation} {other}{condition}, by {detail}: too little data to call either one better."


def _limit_sentences(sentences: list[str], file_name: str) -> list[str]:
    omitted_count = len(sentences) - _MAX_LISTED_ITEMS
    if omitted_count <= 0:
        return sentences
    return [*sentences[:_MAX_LISTED_ITEMS], f"{file_name} has {omitted_count:,} more."]


def _is_named_level(row: Row) -> bool:
    """The name of a precomputed system starts with its level."""
    return bool(row["system"] == row["level"] or row["system"].startswith(f"{row['level']}, "))


def _format_loss(row: Row) -> str:
    return format_percent_interval(*(row[column] for column in LOSS_COLUMNS))


def _format_count(count: float) -> str:
    return f"{count:,.0f}" if np.isfinite(count) else ""
