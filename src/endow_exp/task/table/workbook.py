"""Excel workbooks, with each cell as Excel displays it."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import openpyxl
from openpyxl.cell.read_only import EmptyCell

from endow_exp.core.errors import EndowError
from endow_exp.core.files import check_file_size
from endow_exp.task.table.header import build_table
from endow_exp.task.table.number_formats import format_value
from endow_exp.task.table.rows import EMPTY_CELL, Cell, Grid, NumberedRow, Table


def read_workbook(path: Path, required_keys: set[str]) -> Table:
    try:
        with zipfile.ZipFile(path) as archive:
            check_file_size(path, sum(member.file_size for member in archive.infolist()))
        content = path.read_bytes()
        # openpyxl returns either cached values or formulas, and its read-only mode omits merged ranges.
        value_workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        formula_workbook = openpyxl.load_workbook(io.BytesIO(content))
        visible_sheets = [sheet for sheet in value_workbook.worksheets if sheet.sheet_state == "visible"]
        grids = {sheet.title: _read_sheet(sheet, formula_workbook[sheet.title]) for sheet in visible_sheets}
        return build_table(path, grids, required_keys)
    except (zipfile.BadZipFile, KeyError, OSError, ParseError) as error:
        raise EndowError(f"{path} is not an xlsx workbook; save it as one, without a password") from error


def _read_sheet(value_sheet: Any, formula_sheet: Any) -> Grid:
    value_sheet.reset_dimensions()  # some writers state too small a range
    ranges_by_first_row = defaultdict(list)
    for merged_range in formula_sheet.merged_cells.ranges:
        ranges_by_first_row[merged_range.min_row].append(merged_range)
    # A cell that is merged downward belongs to each of its rows. By column index: its last row number and the cell.
    merged_cells: dict[int, tuple[int, Cell]] = {}
    for row_number, source_cells in enumerate(value_sheet.iter_rows(), 1):
        cells = {index: _convert_cell(cell, formula_sheet) for index, cell in enumerate(source_cells)}
        for merged_range in ranges_by_first_row.get(row_number, ()):
            column_index = merged_range.min_col - 1
            merged_cells[column_index] = merged_range.max_row, cells.get(column_index, EMPTY_CELL)
        if any(cell != EMPTY_CELL for cell in cells.values()):
            cells |= {index: cell for index, (last_row, cell) in merged_cells.items() if row_number <= last_row}
            yield NumberedRow(row_number, [cells.get(index, EMPTY_CELL) for index in range(max(cells) + 1)])


def _convert_cell(cell: Any, formula_sheet: Any) -> Cell:
    value = cell.value
    if value is None:
        # A formula whose cached value is the empty string has the type "str".
        is_formula = not isinstance(cell, EmptyCell) and formula_sheet[cell.coordinate].data_type == "f"
        if is_formula and cell.data_type != "str":
            return Cell(
                "", error="is a formula with no cached value; open the file in a spreadsheet program and save it"
            )
        return EMPTY_CELL
    if cell.data_type == "e":
        return Cell(value, error=f"is the spreadsheet error {value}; correct the cell")
    if isinstance(value, str):
        return Cell(value.strip())
    if isinstance(value, bool):
        return Cell(str(value).upper())
    return Cell(format_value(value, cell.number_format), unrounded_text=str(value))
