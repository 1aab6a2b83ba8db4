"""The values that every table reader returns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    unrounded_text: str | None = None
    """The stored value of a spreadsheet cell, where a number format changes `text`."""
    error: str | None = None
    """Why the cell has no usable text, and the remedy. It is raised only if a task reads the cell."""
    is_multivalued: bool = False
    """Whether `text` joins the items of a list, one on each line."""
    structure: object = None
    """The list or object that the cell holds in a format with nested values."""


class Row(NamedTuple):
    origin: str
    cells: dict[str, Cell]
    """By `get_column_key`. A column is absent where a JSON object lacks its key."""


class Table(NamedTuple):
    columns: dict[str, str]
    """Each original heading, by `get_column_key`."""
    rows: list[Row]
    duplicate_keys: frozenset[str] = frozenset()
    """The keys that several columns have."""


class NumberedRow(NamedTuple):
    number: int
    cells: list[Cell]


type Grid = Iterator[NumberedRow]

EMPTY_CELL = Cell("")


@lru_cache(maxsize=1024)  # called for each cell
def get_column_key(heading: str) -> str:
    """Normalize `heading`, so that case, spacing, underscores and hyphens do not distinguish columns."""
    heading = unicodedata.normalize("NFC", heading)
    heading = re.sub(r"\s*:\s*", ":", heading)
    return re.sub(r"[\s_-]+", " ", heading).strip().casefold()


def find_duplicate_keys(keys: list[str]) -> frozenset[str]:
    return frozenset(key for key, count in Counter(keys).items() if count > 1)
