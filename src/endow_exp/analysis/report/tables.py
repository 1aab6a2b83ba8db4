"""The report's tables. Each explains its own terms."""

from typing import NamedTuple

import pandas as pd

from endow_exp.analysis.comparisons import count_cleaner_pairs, describe_correction
from endow_exp.analysis.findings import format_intervals
from endow_exp.analysis.percentages import format_percent
from endow_exp.analysis.style import format_interval, format_metric_name
from endow_exp.analysis.summary import StudyAnalysis
from endow_exp.analysis.system_analysis import SystemAnalysis
from endow_exp.analysis.system_comparisons import MEAN_LEVEL
from endow_exp.analysis.systems import GIVEN, select_comparable_metric
from endow_exp.analysis.tables import format_cells
from endow_exp.core.dataset import REFERENCE, UNCLEANED
from endow_exp.records.diagnostic_columns import CPWER, ENTITY_ERROR_RATE_PREFIX

_MAX_EXPANDED_ROW_COUNT = 30
_MAX_EXPANDED_PAIR_COUNT = 12
_LEVEL_DESCRIPTIONS = {MEAN_LEVEL: "all, averaged", REFERENCE: "clean text", GIVEN: "as transcribed"}


class Table(NamedTuple):
    """The first cell of a row is its label, which stays visible when the table scrolls."""

    title: str
    header: list[str]
    rows: list[list[str]]
    is_expanded: bool
    definitions: dict[str, str]


def format_table(
    title: str, table: pd.DataFrame, expand: bool = False, definitions: dict[str, str] | None = None
) -> Table:
    if "metric" in table:
        table = table.assign(metric=table["metric"].map(format_metric_name))
    header = [str(name).replace("_", " ") for name in table.columns]
    is_expanded = expand and len(table) <= _MAX_EXPANDED_ROW_COUNT
    return Table(title, header, format_cells(table), is_expanded, definitions or {})


def build_tolerance_table(analysis: StudyAnalysis, metric: str) -> Table:
    summary, error_rate = analysis.summary[analysis.summary["metric"] == metric], analysis.study.error_rate_label
    loss = format_percent(analysis.loss)
    loss_heading = f"{error_rate} at {loss} loss"
    columns = {
        "curve": _format_curve_labels(summary),
        loss_heading: format_intervals(summary, "loss_wer"),
        "clean score": summary["reference"].tolist(),
        "NTP": format_intervals(summary, "ntp"),
        "paired NTP": format_intervals(summary, "paired_ntp"),
        "AUC": format_intervals(summary, "auc"),
        "mean score": summary["auc_normalised"].tolist(),
    }
    definitions = {
        loss_heading: f"Where the score has fallen {loss} below its value on clean text. Decide on this one. "
        "A dash means that the curve never gets there, and ∞ that the data cannot rule that out.",
        "NTP": f"Noise-toleration point: the {error_rate} at which the drop becomes detectable, not where it starts to "
        "matter. It rises when there is less data. The paired NTP compares the same instances, and is more sensitive.",
        "AUC": "The area under the curve. It compares models on the same transcripts, and never recognizers.",
        "Mean score": f"The average height of the curve, over the {error_rate} range that all curves share.",
    }
    return format_table("How much error the task survives", pd.DataFrame(columns), True, definitions)


def build_error_rate_table(analysis: StudyAnalysis) -> Table:
    """Return the error rates of speakers and entities. The table has no rows if the runs measured neither."""
    diagnostics = analysis.diagnostics
    rows = diagnostics[diagnostics["level"] != REFERENCE].drop_duplicates(["cleaner", "level"])
    rates = rows[[name for name in rows if name == CPWER or str(name).startswith(ENTITY_ERROR_RATE_PREFIX)]]
    rates = rates.astype(float).dropna(axis="columns", how="all")
    table = rates.rename(columns=lambda name: "cpWER" if name == CPWER else name.removeprefix(ENTITY_ERROR_RATE_PREFIX))
    definitions = {}
    if "cpWER" in table:
        definitions["cpWER"] = "A word error rate in which a word given to the wrong speaker also counts as an error."
    if len(table.columns) > len(definitions):
        definitions["Entity classes"] = "The error rate on the names, dates, numbers and other entities of each class."
    labels = [_append_cleaner(level, cleaner) for level, cleaner in zip(rows["level"], rows["cleaner"], strict=True)]
    table.insert(0, "transcripts", labels)
    return format_table("Errors in speakers and entities", table if definitions else table.head(0), True, definitions)


def build_curve_difference_table(analysis: StudyAnalysis) -> Table:
    pairs = analysis.comparisons[analysis.comparisons["differ"]]
    columns = {
        "pair": [f"{first} minus {second}" for first, second in zip(pairs["first"], pairs["second"], strict=True)],
        "difference": format_intervals(pairs, "difference"),
        **{name: pairs[name].tolist() for name in ("measure", "metric", "model")},
    }
    return format_table("Differences beyond chance, Bonferroni-corrected", pd.DataFrame(columns))


def build_system_comparison_table(analysis: SystemAnalysis) -> Table:
    pairs, study = analysis.comparisons, analysis.studies[0]
    metric = select_comparable_metric(study)
    intervals = zip(pairs["difference"], pairs["difference_lower"], pairs["difference_upper"], strict=True)
    columns = {
        "pair": [f"{first} minus {second}" for first, second in zip(pairs["first"], pairs["second"], strict=True)],
        "level": [_LEVEL_DESCRIPTIONS.get(level, level) for level in pairs["level"]],
        "difference": [format_interval(*interval, magnitude=study.max_scores[metric]) for interval in intervals],
        "better": [name or "not settled" for name in pairs["better"]],
    }
    table, title = pd.DataFrame(columns), "Head to head"
    if table["level"].nunique() == 1:
        table = table.drop(columns="level")
    elif table["pair"].nunique() == 1:
        table, title = table.drop(columns="pair"), f"Head to head: {table['pair'].iloc[0]}"
    metric_name = format_metric_name(metric)
    explanation = (
        f"In {metric_name}, on the same instances. One system is better only if the interval "
        "excludes 0. The intervals are widened for the number of comparisons (Bonferroni correction)."
    )
    return format_table(title, table, len(pairs) <= _MAX_EXPANDED_PAIR_COUNT, {"Difference": explanation})


def describe_cleaner_intervals(analysis: StudyAnalysis, model: str) -> str:
    study = analysis.study
    return describe_correction(1 if study.bootstrap.version == 1 else count_cleaner_pairs(study, model))


def _format_curve_labels(summary: pd.DataFrame) -> list[str]:
    return list(map(_append_cleaner, summary["model"], summary["cleaner"], strict=True))


def _append_cleaner(name: str, cleaner: str) -> str:
    return name if cleaner == UNCLEANED else f"{name} + {cleaner}"
