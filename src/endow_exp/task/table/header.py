"""Finds the header in a grid of cells, and builds a table from the rows below it."""

from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

from endow_exp.core.errors import EndowError
from endow_exp.task.table.rows import EMPTY_CELL, Grid, NumberedRow, Row, Table, find_duplicate_keys, get_column_key

_HEADER_SEARCH_ROWS = 50


class Header(NamedTuple):
    match_count: int
    """The number of required columns among `headings`."""
    headings: list[str]
    rows_below: Grid

    @property
    def score(self) -> tuple[int, int]:
        return self.match_count, sum(1 for heading in self.headings if heading)


def find_header(grid: Grid, required_keys: set[str]) -> Header:
    """Return the first row with the most required columns. A single cell, such as a title, loses a tie."""
    rows = (row for row in grid if any(cell.text or cell.error for cell in row.cells))
    top_rows = list(islice(rows, _HEADER_SEARCH_ROWS))
    if not top_rows:
        return Header(0, [], rows)

    def score_row(row: NumberedRow) -> tuple[int, bool]:
        texts = [cell.text for cell in row.cells if cell.text]
        return len(required_keys.intersection(map(get_column_key, texts))), len(texts) > 1

    header_row = max(top_rows, key=score_row)
    rows_below = chain(top_rows[top_rows.index(header_row) + 1 :], rows)
    match_count, _ = score_row(header_row)
    return Header(match_count, [cell.text for cell in header_row.cells], rows_below)


def build_table(path: Path, grids: dict[str, Grid], required_keys: set[str]) -> Table:
    """Build the table from the one grid that has the required columns. `grids` is keyed by sheet name."""
    headers = {name: find_header(grid, required_keys) for name, grid in grids.items()}
    matching_names = [name for name, header in headers.items() if header.match_count == len(required_keys)]
    if len(matching_names) > 1:
        raise EndowError(f"{path}: the sheets {' and '.join(matching_names)} all have these columns; keep one")
    header = max(headers.values(), key=lambda header: header.score, default=Header(0, [], iter(())))
    keys = [get_column_key(heading) for heading in header.headings]
    columns = {key: heading for key, heading in zip(keys, header.headings, strict=True) if key}
    if not matching_names:
        return Table(columns, [])
    rows = []
    for row_number, cells in header.rows_below:
        origin = f"{path}, row {row_number}"
        if any(cell.text for cell in cells[len(keys) :]):
            raise EndowError(f"{origin}: more cells than headings; quote text that holds the separator")
        cells = cells[: len(keys)]
        if [cell.text for cell in cells] != header.headings:  # concatenated files repeat their header
            rows.append(Row(origin, dict(zip(keys, chain(cells, repeat(EMPTY_CELL)), strict=False))))
    return Table(columns, rows, find_duplicate_keys(keys))
