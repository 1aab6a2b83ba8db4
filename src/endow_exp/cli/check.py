"""`endow check`."""

import argparse

from endow_exp.cli.arguments import create_parser
from endow_exp.core.errors import EndowError
from endow_exp.sweep import console, diagnostics

_EXIT_STATUSES = {"pass": 0, "fail": 1, "inconclusive": 3}
_ERROR_EXIT_STATUS = 2
"""Also argparse's. The status 1 of the other commands' errors would read as a verdict."""


def main(arguments: list[str]) -> int:
    parser = create_parser("check")
    parser.epilog = "Exit status: 0 if all pass, 1 if any fails, 3 if the rest is inconclusive, 2 on an error."
    parser.add_argument("id", nargs="?", metavar="RUN_ID", help="a run or sweep, or a prefix (default: latest sweep)")
    parser.add_argument("--baseline", metavar="RUN_ID", help="compare with this run, not with the reference text")
    parser.add_argument("--loss", type=float, default=0.05, help="the allowed relative loss in score (default: 0.05)")
    parser.add_argument("--level", action="append", default=[], help="check only this level, such as 5dB; repeatable")
    parsed = parser.parse_args(_join_level_arguments(arguments))
    try:
        return _run_check(parsed)
    except (EndowError, OSError) as error:
        diagnostics.report_expected_error(error)
    except Exception as error:
        diagnostics.report_unexpected_error(error)
    return _ERROR_EXIT_STATUS


def _join_level_arguments(arguments: list[str]) -> list[str]:
    """Rewrite `--level -5dB` as `--level=-5dB`, so that argparse does not read the value as an option."""
    joined: list[str] = []
    for argument in arguments:
        if joined and joined[-1] == "--level":
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _run_check(parsed: argparse.Namespace) -> int:
    from endow_exp.analysis.check import check_results
    from endow_exp.analysis.results import Results
    from endow_exp.tracking.run_repository import RunRepository
    from endow_exp.tracking.store import resolve_tracking_uri

    repository = RunRepository(resolve_tracking_uri())
    run_id = repository.find_last_started_sweep_id() if parsed.id is None else parsed.id
    results = Results(repository.select_complete_runs(run_id), parsed.loss)
    baseline = None if parsed.baseline is None else Results(repository.select_complete_runs(parsed.baseline))
    outcome = check_results(results, baseline, parsed.level)
    console.print_message(outcome.markdown)
    return _EXIT_STATUSES[outcome.verdict]
