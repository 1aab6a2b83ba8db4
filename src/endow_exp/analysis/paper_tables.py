"""Results in the layouts of the two papers' tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from endow_exp.analysis.disfluency import DisfluencyStudy
from endow_exp.analysis.style import format_interval, format_metric_name, format_number
from endow_exp.core.dataset import UNCLEANED

_DISFLUENCY_SOURCE_TABLES = {
    "probe_table1": "probe_scores",
    "probe_table2": "probe_missing",
    "probe_table3": "probe_removed",
}
_COUNT_MEASURE_SUFFIXES = ("_words", "_turns", "_replies")
_GROUP_INDEX = "_group_index"


def build_paper_tables(summary: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Build the ENDow paper's Table 3, and its Tables 2 and 4 if a cleaner was run."""
    summary = summary.assign(metric=summary["metric"].map(format_metric_name))
    is_uncleaned = summary["cleaner"] == UNCLEANED
    tables = {"table3": _build_auc_table(summary[is_uncleaned])}
    if not is_uncleaned.all():
        tables |= _build_ces_tables(summary[~is_uncleaned])
    return tables


def build_disfluency_tables(studies: list[DisfluencyStudy], include_intervals: bool = True) -> dict[str, pd.DataFrame]:
    """Build the disfluency paper's Tables 1 to 3, with one row per system and token scope."""
    if not studies:
        return {}
    tables = {}
    for name, source_name in _DISFLUENCY_SOURCE_TABLES.items():
        wide_rows: dict[tuple[str, ...], dict[str, str]] = {}
        for row in pd.concat([study.tables[source_name] for study in studies]).to_dict("records"):
            row_labels = {column: row[column] for column in ("task", "system", "tokens")}
            wide_row = wide_rows.setdefault(tuple(row_labels.values()), row_labels)
            heading = "F1" if row["measure"] == "f1" else format_metric_name(row["measure"])
            wide_row[heading] = _format_disfluency_cell(row, include_intervals)
        tables[name] = pd.DataFrame(wide_rows.values()).fillna("").sort_values(["task", "tokens"], kind="stable")
    return tables


def _build_auc_table(summary: pd.DataFrame) -> pd.DataFrame:
    auc_cells = [
        f"{format_number(auc)} ± {format_number(upper - auc, auc)}"
        for auc, upper in zip(summary["auc"], summary["auc_upper"], strict=True)
    ]
    columns = {
        f"{model} {measure}": rows.set_index(["task", "metric"])[measure]
        for model, rows in summary.assign(AUC=auc_cells, NTP=summary["ntp"]).groupby("model", sort=False)
        for measure in ("AUC", "NTP")
    }
    return pd.concat(columns, axis=1, sort=False).reset_index()


def _build_ces_tables(summary: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Table 4 has every metric. Table 2 has each task's primary metric, ranked by the last model's CES."""
    ces_by_model = {
        str(model): rows.set_index(["task", "metric", "cleaner"])["ces"]
        for model, rows in summary.groupby("model", sort=False)
    }
    table = pd.concat(ces_by_model, axis=1, sort=False).reset_index()
    table[_GROUP_INDEX] = table.groupby(["task", "metric"], sort=False).ngroup()
    is_primary_metric = table["metric"] == table.groupby("task")["metric"].transform("first")
    last_model = list(ces_by_model)[-1]
    table2 = table[is_primary_metric].sort_values([_GROUP_INDEX, last_model], ascending=[True, False])
    table4 = table.sort_values([_GROUP_INDEX, "cleaner"])
    return {"table4": table4.drop(columns=_GROUP_INDEX), "table2": table2.drop(columns=_GROUP_INDEX)}


def _format_disfluency_cell(row: Mapping[Any, Any], include_interval: bool) -> str:
    if row["measure"].endswith(_COUNT_MEASURE_SUFFIXES):
        cell = f"{row['value']:.0f}"
    elif include_interval:
        cell = format_interval(row["value"], row["lower"], row["upper"])
    else:
        cell = format_number(row["value"])
    if "count" in row:
        cell += f" ({row['count']} of {row['total']})"
    return cell
