"""`endow analyze`."""

from pathlib import Path

from endow_exp.cli.arguments import create_parser

_MAX_PRINTED_ROW_COUNT = 40


def main(arguments: list[str]) -> int:
    parser = create_parser("analyze")
    parser.add_argument("ids", nargs="*", metavar="ID", help="runs or sweeps, or id prefixes (default: latest sweep)")
    parser.add_argument("--experiment", help="all finished runs of this MLflow experiment")
    parser.add_argument("--out", type=Path, default=Path("results"), help="the output directory (default: results)")
    parser.add_argument("--loss", type=float, default=0.05, help="the allowed relative loss in score (default: 0.05)")
    parser.add_argument(
        "--slice",
        action="append",
        default=[],
        metavar="COLUMN",
        help="also give the results for each value of a column of the data, of speaker or of voice; repeatable",
    )
    parsed = parser.parse_intermixed_args(arguments)

    from endow_exp.analysis.verdict_findings import build_verdict_table
    from endow_exp.sweep import console
    from endow_exp.sweep.results import load_results

    results = load_results(parsed.ids, experiment=parsed.experiment, loss=parsed.loss, slices=parsed.slice)
    results.write(parsed.out)
    analyses = {analysis.name: analysis for analysis in results.system_analyses}
    for name, sentences in results.findings.items():
        if not sentences:
            continue
        console.print_heading(name)
        console.print_message("".join(f"- {sentence}\n" for sentence in sentences))
        if analysis := analyses.get(name):
            for table in (analysis.systems, analysis.slices):
                if 0 < len(table) <= _MAX_PRINTED_ROW_COUNT:
                    console.print_table(build_verdict_table(table, analysis.error_rate_label))
    console.print_message(f"Open {parsed.out / 'report.html'}. Tables and figures are in the same directory.")
    return 0
