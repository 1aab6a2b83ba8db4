"""`endow explain`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from endow_exp.cli.arguments import create_parser, resolve_override_path
from endow_exp.core.errors import EndowError

if TYPE_CHECKING:
    from endow_exp.sweep.explainer import Explainer

_PRINTED_TERM_COUNT = 10


def main(arguments: list[str]) -> int:
    parsed = create_explain_parser("explain").parse_intermixed_args(arguments)

    from endow_exp.analysis.explanation.results import PAGE_FILE_NAME
    from endow_exp.sweep import console

    explainer = create_explainer(parsed)
    parsed.out.mkdir(parents=True, exist_ok=True)  # an unwritable directory fails before any call is made
    results = explainer.explain_loss()
    results.write(parsed.out)

    record = results.record
    console.print_heading(f"{record.title}, run {record.run_id}")
    if record.terms:
        columns = ["term", "misrecognized_as", "entity_class", "count", "credit"]
        console.print_table(results.terms[columns].head(_PRINTED_TERM_COUNT))
    cost = f" for ${record.dollars:.4f}" if record.dollars else ""
    console.print_message(
        f"{record.rerun_count:,} reruns made {record.computed_call_count:,} new model calls{cost}. "
        f"Open {parsed.out / PAGE_FILE_NAME}; terms.csv and hotwords.txt are beside it.\n"
    )
    console.print_message("\n".join(results.findings))
    return 0


def create_explain_parser(command: str) -> argparse.ArgumentParser:
    parser = create_parser(command)
    parser.add_argument(
        "selection",
        nargs="*",
        metavar="ID | KEY=VALUE",
        help="a run or a sweep (default: the latest sweep), and settings to replace, such as max_dollars=2",
    )
    parser.add_argument("--level", help="a noise level or ASR system (default: the one that loses closest to 30%%)")
    parser.add_argument("--metric", help="the score to explain, such as fuzzy (default: accuracy or exact match)")
    parser.add_argument("--out", type=Path, default=Path("results"), help="the output directory (default: results)")
    parser.add_argument("--max-terms", type=int, default=20, help="the longest list to validate (default: 20)")
    parser.add_argument("--max-reruns", type=int, default=40, help="the search budget for an instance (default: 40)")
    parser.add_argument("--trust", action="store_true", help="let the record name external code, servers and keys")
    return parser


def create_explainer(parsed: argparse.Namespace) -> Explainer:
    from endow_exp.sweep.explainer import Explainer

    ids = [argument for argument in parsed.selection if "=" not in argument]
    if len(ids) > 1:
        raise EndowError(f"got {len(ids)} ids ({', '.join(ids)}), but one run is explained at a time; give one id")
    return Explainer(
        id_prefix=ids[0] if ids else None,
        overrides=[resolve_override_path(argument) for argument in parsed.selection if "=" in argument],
        level=parsed.level,
        metric=parsed.metric,
        max_terms=parsed.max_terms,
        max_reruns=parsed.max_reruns,
        trust=parsed.trust,
    )
