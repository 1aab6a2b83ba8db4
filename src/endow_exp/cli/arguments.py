"""Argument parsers for the subcommands."""

import argparse
import os
from pathlib import Path

from endow_exp.cli import COMMANDS, DEBUG_FLAG
from endow_exp.sweep.arguments import add_job_arguments


def create_parser(command: str) -> argparse.ArgumentParser:
    summary = COMMANDS[command]
    parser = argparse.ArgumentParser(f"endow {command}", description=f"{summary[0].upper()}{summary[1:]}.")
    # `main` consumes the flag. Declaring it here adds it to the help text.
    parser.add_argument(DEBUG_FLAG, action="store_true", help="print debug logs, and the traceback of an error")
    return parser


def resolve_override_path(override: str) -> str:
    """Make a value that names an existing path absolute, because the jobs run in the original working directory."""
    key, _, value = override.partition("=")
    if value and os.path.exists(value):  # noqa: PTH110
        return f"{key}={Path(value).resolve()}"
    return override


def create_job_parser(command: str) -> argparse.ArgumentParser:
    """Return a parser of the arguments that select jobs."""
    parser = create_parser(command)
    add_job_arguments(parser)
    return parser
