"""Formats whose rows are records with named fields: JSON, JSON Lines and Parquet."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.files import check_file_size, read_text
from endow_exp.task.table.rows import EMPTY_CELL, Cell, Row, Table, find_duplicate_keys, get_column_key

# Numbers stay text, so that 1.10 and 1.1 are different labels.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)
_NON_WHITESPACE = re.compile(r"\S")


def read_json(path: Path, required_keys: set[str], encoding: str | None) -> Table:
    """Read a sequence of objects, an array of objects, or an object that wraps such an array."""
    values = list(_parse_values(read_text(path, encoding), path))
    if len(values) == 1:
        _, root = values[0]
        records = _find_record_array(root, required_keys)
        if records is not None:
            return _build_table(path, enumerate(records, 1))
    return _build_table(path, values)


def read_parquet(path: Path) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            parquet = pyarrow.parquet.ParquetFile(file)
            row_groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            check_file_size(path, sum(row_group.total_byte_size for row_group in row_groups))
            records = (record for batch in parquet.iter_batches(1024) for record in batch.to_pylist())
            return _build_table(path, enumerate(records, 1))
    except (pyarrow.ArrowException, OSError) as error:
        raise EndowError(f"{path} is not valid Parquet ({format_error(error)[:80]}); export it again") from error


def _parse_values(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Yield each top-level JSON value, after the number of the line on which it starts."""
    line_number, previous_start, end = 1, 0, 0
    while match := _NON_WHITESPACE.search(text, end):
        line_number += text.count("\n", previous_start, match.start())
        previous_start = match.start()
        try:
            value, end = _DECODER.raw_decode(text, match.start())
        except (json.JSONDecodeError, RecursionError) as error:
            raise EndowError(
                f"{path}, row {line_number} is not valid JSON ({error}); repair it, or export it again"
            ) from error
        yield line_number, value


def _find_record_array(value: Any, required_keys: set[str]) -> list[Any] | None:
    """Return `value` if it is an array, or the only array of objects that it wraps. None if it is one record."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or required_keys <= set(map(get_column_key, value)):
        return None
    arrays = [item for item in value.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
    return arrays[0] if len(arrays) == 1 else None


def _build_table(path: Path, records: Iterable[tuple[int, Any]]) -> Table:
    columns: dict[str, str] = {}
    rows = []
    duplicate_keys: set[str] = set()
    for row_number, record in records:
        origin = f"{path}, row {row_number}"
        if not isinstance(record, dict):
            raise EndowError(f"{origin} is not a JSON object; write one object for each row")
        keys = list(map(get_column_key, record))
        columns.update(zip(keys, map(str.strip, record), strict=True))
        duplicate_keys.update(find_duplicate_keys(keys))
        cells = dict(zip(keys, map(_convert_value, record.values()), strict=True))
        if any(cell != EMPTY_CELL for cell in cells.values()):
            rows.append(Row(origin, cells))
    return Table(columns, rows, frozenset(duplicate_keys))


def _convert_value(value: object) -> Cell:
    match value:
        case None:
            return EMPTY_CELL
        case bool():
            return Cell(str(value).lower())
        case float():
            # pandas stores an integer column that has missing values as floats.
            return EMPTY_CELL if math.isnan(value) else Cell(str(value).removesuffix(".0"))
        case list():
            items = list(map(_convert_value, value))
            error = next((item.error for item in items if item.error), None)
            text = "\n".join(item.text for item in items)
            return Cell(text, error=error, is_multivalued=len(items) > 1, structure=value if text or error else None)
        case {"path": str(audio_path)}:  # the Audio feature of Hugging Face datasets
            return Cell(audio_path, structure=value)
        case dict() | bytes():
            return Cell("", error="is a nested object or binary data; export the column as text", structure=value)
        case _:
            return Cell(str(value).strip())
