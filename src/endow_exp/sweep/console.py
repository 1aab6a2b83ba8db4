"""Console output: results on stdout and progress on stderr. Text is never parsed as Rich markup."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from endow_exp.core.redaction import redact_secrets

if TYPE_CHECKING:
    import pandas as pd

_PROGRESS_INTERVAL_SECONDS = 20
_REDIRECTED_WIDTH = 200


def print_message(text: str) -> None:
    print(text, flush=True)


def print_heading(text: str) -> None:
    _create_console().print(f"\n{text}", style="bold")


def print_error(message: str) -> None:
    print(f"error: {redact_secrets(message)}", file=sys.stderr, flush=True)


def print_table(frame: pd.DataFrame) -> None:
    from endow_exp.analysis.tables import format_cells

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column_index, name in enumerate(frame.columns):
        table.add_column(str(name), justify="left" if column_index == 0 else "right", overflow="fold")
    for row in format_cells(frame):
        table.add_row(*row)
    _create_console().print(table, "")


@contextmanager
def open_progress_bar(stage_name: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that adds to the completed count. If stderr is not a TTY, it prints a line periodically."""
    if sys.stderr.isatty():
        columns = TextColumn(f"{stage_name:<9}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        with Progress(*columns, console=_create_console(stderr=True), transient=True) as bar:
            task_id = bar.add_task(stage_name, total=total)
            yield lambda count: bar.advance(task_id, count)
        return
    completed_count, last_print_time = 0, time.monotonic()

    def advance_progress(count: int) -> None:
        nonlocal completed_count, last_print_time
        completed_count += count
        if time.monotonic() - last_print_time > _PROGRESS_INTERVAL_SECONDS:
            print(f"{stage_name}: {completed_count:,} of {total:,}", file=sys.stderr, flush=True)
            last_print_time = time.monotonic()

    yield advance_progress


def _create_console(stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _REDIRECTED_WIDTH
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)
