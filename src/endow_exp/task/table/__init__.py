"""Reads a table in any supported format. Every cell stays text."""

from pathlib import Path

from endow_exp.core.errors import EndowError
from endow_exp.core.files import check_file
from endow_exp.task.table.delimited import read_delimited
from endow_exp.task.table.records import read_json, read_parquet
from endow_exp.task.table.rows import Table, get_column_key


def read_table(path: Path, required_headings: dict[str, str], encoding: str | None) -> Table:
    """Read a table with at least one row.

    Args:
        path: The file. Its suffix selects the format.
        required_headings: The heading of each required column, by the setting that names it. They locate the header.
        encoding: The character encoding of a text file, or None to detect it.
    """
    check_file(path)
    table = _read_format(path, {get_column_key(heading) for heading in required_headings.values()}, encoding)
    if not table.columns:
        raise EndowError(f"{path} is empty; it needs a header row and data")
    for setting, heading in required_headings.items():
        if get_column_key(heading) not in table.columns:
            actual_headings = ", ".join(table.columns.values())[:200]
            raise EndowError(
                f"{path} has no column '{heading}' (its header has: {actual_headings}); rename one, or set {setting}"
            )
    if not table.rows:
        raise EndowError(f"{path} has a header but no rows; add the data below it")
    return table


def _read_format(path: Path, required_keys: set[str], encoding: str | None) -> Table:
    match path.suffix.lower():
        case ".json" | ".jsonl" | ".ndjson":
            return read_json(path, required_keys, encoding)
        case ".parquet" | ".pq":
            return read_parquet(path)
        case ".xlsx" | ".xlsm":
            from endow_exp.task.table.workbook import read_workbook  # openpyxl is slow to import

            return read_workbook(path, required_keys)
        case ".xls" | ".xlsb" | ".ods" | ".numbers":
            raise EndowError(f"{path}: the {path.suffix} format is not supported; save it as xlsx or CSV")
        case _:
            return read_delimited(path, required_keys, encoding)
