"""Errors, times and schema validation shared by the parsers."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from endow_exp.core.errors import EndowError

type Time = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class FormatError(Exception):
    """A violation of a format. The message is the cause; `report_format_errors` adds the file and the remedy."""


class Schema(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True):
    """The fields of a JSON format that are read. Other fields are ignored; a string with a lone surrogate is invalid."""


@contextmanager
def report_format_errors(path: Path, format_name: str) -> Iterator[None]:
    try:
        yield
    except (FormatError, ValidationError) as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            detail = error.errors()[0]
            cause = f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}"
        cause = " ".join(cause.split())
        raise EndowError(f"{path} is not valid {format_name} ({cause}); repair it, or export it again") from error


def parse_seconds(value: str, line_number: int) -> float:
    try:
        seconds = float(value.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise FormatError(f"line {line_number} has {value[:40]!r} where a time in seconds is expected")
    return seconds


def split_records(text: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and fields of each line of a NIST file that is neither blank nor a comment."""
    for line_number, line in enumerate(text.splitlines(), start=1):
        fields = line.split()
        if fields and not fields[0].startswith(";"):
            yield line_number, fields
