"""CSV and TSV, with any common separator."""

import csv
import io
import logging
import re
from collections.abc import Iterable
from pathlib import Path

from endow_exp.core.errors import EndowError
from endow_exp.core.files import MAX_FILE_BYTES, read_text
from endow_exp.task.table.header import build_table, find_header
from endow_exp.task.table.rows import Cell, Grid, NumberedRow, Table

logger = logging.getLogger(__name__)

_SEPARATORS = ",;\t|"
_SNIFFED_CHARACTERS = 200_000
_QUOTING_REMEDY = "put the cell in quotation marks and double those inside it"
_PUNCTUATION = re.compile(r"[,;|] |\d,\d{3}(?!\d)")
"""A separator character as prose uses it: before a space, or between thousands."""


class _QuotingError(EndowError):
    """The quotation marks of a file do not follow RFC 4180."""


def read_delimited(path: Path, required_keys: set[str], encoding: str | None) -> Table:
    text = read_text(path, encoding)
    csv.field_size_limit(MAX_FILE_BYTES)

    def score_separator(separator: str) -> tuple[int, int]:
        reader = csv.reader(io.StringIO(text[:_SNIFFED_CHARACTERS]), delimiter=separator, skipinitialspace=True)
        return find_header(_make_grid(reader), required_keys).score

    candidates = "\t" + _SEPARATORS if path.suffix.lower() == ".tsv" else _SEPARATORS
    separator = max(candidates, key=score_separator)
    try:
        return build_table(path, {path.name: _make_grid(_parse_quoted(text, separator, path))}, required_keys)
    except _QuotingError as error:
        # Most programs write TSV without quoting, so that a quotation mark is ordinary text.
        records = [line.split("\t") for line in text.split("\n")]
        header = find_header(_make_grid(records), required_keys)
        if separator != "\t" or any(len(cells) != len(header.headings) for _, cells in header.rows_below):
            raise
        logger.debug("Reading %s as unquoted TSV: %s", path, error)
        return build_table(path, {path.name: _make_grid(records)}, required_keys)


def _make_grid(records: Iterable[list[str]]) -> Grid:
    for row_number, fields in enumerate(records, 1):
        yield NumberedRow(row_number, [Cell(field.strip()) for field in fields])


def _parse_quoted(text: str, separator: str, path: Path) -> Iterable[list[str]]:
    row_number = 0
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row_number, fields in enumerate(reader, 1):
            if _has_merged_rows(fields, separator):
                raise _QuotingError(
                    f"{path}, row {row_number}: a quotation mark joins several lines that each look like a row; "
                    f"{_QUOTING_REMEDY}, or if they are one cell, save the table as xlsx or JSON"
                )
            yield fields
    except csv.Error as error:
        raise _QuotingError(
            f"{path}, row {row_number + 1}: a quotation mark is not closed, or text follows it; {_QUOTING_REMEDY}"
        ) from error


def _has_merged_rows(fields: list[str], separator: str) -> bool:
    """Whether a multiline field would split into complete rows if its quotation marks were ordinary text."""
    for column_index, field in enumerate(fields):
        if "\n" not in field or separator not in field:
            continue
        if separator != "\t":
            field = _PUNCTUATION.sub(" ", field)
        first_line, *middle_lines, last_line = field.split("\n")
        separator_count = len(fields) - 1
        if (
            separator_count > 0
            and first_line.count(separator) == separator_count - column_index
            and last_line.count(separator) == column_index
            and all(line.count(separator) == separator_count for line in middle_lines if line.strip())
        ):
            return True
    return False
