"""The `endow` command. Each subcommand is a module, imported only when it is called."""

import io
import os
import sys
from importlib import import_module

from endow_exp.core.errors import EndowError
from endow_exp.sweep import diagnostics

COMMANDS = {
    "run": "run a job, or with -m a sweep, and log it to MLflow",
    "plan": "show what a sweep would compute and cost",
    "analyze": "write the summary, figures, tables and report of finished runs",
    "explain": "rank the words whose misrecognition costs a run its score",
    "check": "test finished runs against the allowed loss, and give the verdict as the exit status",
    "ui": "open MLflow's UI on the runs of the working directory",
    "reproduce": "rerun a logged run, and report whether the results match",
    "data": "print a dataset as it was parsed, as JSON Lines",
    "list": "show the options of each config group",
    "cache": "show, verify or prune the cache",
}
DEBUG_FLAG = "--debug"

_INTERRUPTED_EXIT_STATUS = 130
_USAGE = """usage: endow [--debug] COMMAND [ARGUMENTS]

Measure how much speech-recognition error a language task survives, and which errors to fix first.

{commands}

Start with:  endow run -m cleaner=nouns,ents && endow analyze
`endow COMMAND --help` lists the arguments of a command."""


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # batch jobs often run in an ASCII locale
    if arguments is None:
        arguments = sys.argv[1:]
    with diagnostics.configure_logging(debug=DEBUG_FLAG in arguments):
        try:
            return _run_command([argument for argument in arguments if argument != DEBUG_FLAG])
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes stdout again at exit
            return 0
        except (EndowError, OSError) as error:
            diagnostics.report_expected_error(error)
            return 1
        except Exception as error:
            diagnostics.report_unexpected_error(error)  # the interpreter's own traceback would not be redacted
            return 1
        except KeyboardInterrupt as interrupt:
            diagnostics.log_traceback(interrupt)
            print("\nInterrupted. Run the same command to resume.", file=sys.stderr, flush=True)
            sys.stdout.flush()
            os._exit(_INTERRUPTED_EXIT_STATUS)  # does not join the threads that are blocked in a request


def _run_command(arguments: list[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        command_lines = [f"  {name:<11}{description}" for name, description in COMMANDS.items()]
        print(_USAGE.format(commands="\n".join(command_lines)))
        return 0
    command, *command_arguments = arguments
    if command not in COMMANDS:
        raise EndowError(f"unknown command {command}; use one of {', '.join(COMMANDS)}")
    return int(import_module(f"{__name__}.{command}").main(command_arguments))
