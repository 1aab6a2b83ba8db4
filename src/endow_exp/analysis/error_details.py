"""The console tables of cpWER and of the entity error rates, from a run's diagnostics."""

import pandas as pd

from endow_exp.analysis.style import format_number
from endow_exp.core.dataset import UNCLEANED
from endow_exp.records import artifact_names
from endow_exp.records.diagnostic_columns import CPWER, ENTITY_COUNT_PREFIX, ENTITY_ERROR_RATE_PREFIX
from endow_exp.records.reader import Run


def format_cpwer_column(run: Run, cleaner: str, levels: list[str]) -> list[str]:
    """Return a cell for each of `levels`, or no cell if no level has its own speaker labels."""
    rows = run.read_rows(artifact_names.DIAGNOSTICS)
    rates = {row["level"]: row[CPWER] for row in rows if row["cleaner"] == cleaner and CPWER in row}
    if not rates:
        return []
    return [format_number(rates[level]) if level in rates else "" for level in levels]


def build_entity_tables(run: Run) -> list[pd.DataFrame]:
    """Return a table with a row for each entity class and a column for each uncleaned level, if the run has entities."""
    columns = {}
    for row in run.read_rows(artifact_names.DIAGNOSTICS):
        classes = [key.removeprefix(ENTITY_COUNT_PREFIX) for key in row if key.startswith(ENTITY_COUNT_PREFIX)]
        if classes and row["cleaner"] == UNCLEANED:
            columns["entity error rate"] = {name: f"{name} ({row[ENTITY_COUNT_PREFIX + name]})" for name in classes}
            columns[row["level"]] = {name: format_number(row[ENTITY_ERROR_RATE_PREFIX + name]) for name in classes}
    return [pd.DataFrame(columns).dropna().reset_index(drop=True)] if columns else []
