"""Reads a table's cells by the standard column names, which `task.columns` maps to the user's headings."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from endow_exp.core.errors import EndowError
from endow_exp.task.table import read_table
from endow_exp.task.table.rows import EMPTY_CELL, Cell, Row, Table, get_column_key
from endow_exp.text.spoken_text import normalize_whitespace

HYPOTHESIS_PREFIX = "asr:"
_MULTIVALUED_COLUMNS = ("text", "answer")
"""A list in these holds the segments of a text, or alternative answers."""
_REQUIRED_JSON_KEYS = ("text", "answer")
"""An empty value of these has a meaning, so a JSON object must not omit them."""
_TIMESTAMP = re.compile(r"(\d+:){0,2}(\d+([.,]\d*)?|[.,]\d+)")


@dataclass(frozen=True)
class ColumnReader:
    headings: dict[str, str]
    """The user's heading for each column name. By default, the name itself."""
    encoding: str | None

    def load_table(self, path: Path, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> Table:
        """Read a table that has each `required` column once, and each `optional` column at most once."""
        # An optional column becomes required if the user has mapped it to a heading.
        mapped_columns = [column for column in optional if self._get_heading(column) != column]
        required_headings = {
            f"task.columns.{column}": self._get_heading(column) for column in (*required, *mapped_columns)
        }
        table = read_table(path, required_headings, self.encoding)
        used_keys = {self._get_key(column) for column in (*required, *optional)}
        for key in sorted(table.duplicate_keys):
            if key in used_keys or key.startswith(HYPOTHESIS_PREFIX):
                raise EndowError(f"{path}: two columns are called '{table.columns[key]}'; rename one")
        return table

    def has_column(self, table: Table, column: str) -> bool:
        return self._get_key(column) in table.columns

    def list_extra_columns(self, table: Table, used_columns: tuple[str, ...]) -> dict[str, str]:
        """Return the heading, by key, of each unambiguous column besides `used_columns` and the hypotheses."""
        excluded_keys = {"", *table.duplicate_keys, *map(self._get_key, used_columns)}
        return {
            key: heading
            for key, heading in table.columns.items()
            if key not in excluded_keys and not key.startswith(HYPOTHESIS_PREFIX)
        }

    def read_text(self, row: Row, column: str, is_required: bool = False) -> str:
        """Return the text of a cell. With `is_required`, an empty cell is an error."""
        heading = self._get_heading(column)
        cell = _get_cell(row, heading)
        if cell.is_multivalued and column not in _MULTIVALUED_COLUMNS:
            raise EndowError(f"{row.origin}: {heading} is a list of several values; keep one")
        if column in _REQUIRED_JSON_KEYS and get_column_key(heading) not in row.cells:
            raise EndowError(f'{row.origin} has no {heading} key; add it, as "" if the value is empty')
        if is_required and not cell.text:
            raise EndowError(f"{row.origin} has no {heading}; fill it in, or remove the row")
        # A path must keep the code points that the file system has.
        return cell.text if column == "audio" else unicodedata.normalize("NFC", cell.text)

    def read_seconds(self, row: Row, column: str) -> float | None:
        """Return the timestamp in a cell as seconds, or None if the cell is empty."""
        cell = _get_cell(row, self._get_heading(column))
        text = cell.unrounded_text or cell.text
        if not text:
            return None
        if not _TIMESTAMP.fullmatch(text):
            raise EndowError(f"{row.origin}: '{text}' is not a time; give seconds, such as 12.5, or 0:01:12.5")
        fields = text.replace(",", ".").split(":")
        return sum(float(field) * 60**exponent for exponent, field in enumerate(reversed(fields)))

    def read_hypothesis(self, row: Row, system: str) -> str:
        heading = HYPOTHESIS_PREFIX + system
        if get_column_key(heading) not in row.cells:
            raise EndowError(f'{row.origin} has no {heading}; add it, as "" if the hypothesis is empty')
        return normalize_whitespace(unicodedata.normalize("NFC", _get_cell(row, heading).text))

    def _get_heading(self, column: str) -> str:
        return self.headings.get(column, column)

    def _get_key(self, column: str) -> str:
        return get_column_key(self._get_heading(column))


def read_metadata(row: Row, extra_columns: dict[str, str]) -> dict[str, str]:
    """Return the text of each of `extra_columns` by heading. An empty or unreadable cell is omitted."""
    cells = {heading: row.cells.get(key, EMPTY_CELL) for key, heading in extra_columns.items()}
    return {
        heading: unicodedata.normalize("NFC", cell.text)
        for heading, cell in cells.items()
        if cell.text and not cell.error
    }


def _get_cell(row: Row, heading: str) -> Cell:
    cell = row.cells.get(get_column_key(heading), EMPTY_CELL)
    if cell.error:
        raise EndowError(f"{row.origin}: {heading} {cell.error}")
    return cell
