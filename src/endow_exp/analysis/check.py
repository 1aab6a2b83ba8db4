"""The outcome of `endow check`: the overall verdict and its Markdown summary."""

from typing import NamedTuple

import pandas as pd

from endow_exp.analysis.baseline import compare_with_baseline
from endow_exp.analysis.comparisons import describe_correction
from endow_exp.analysis.findings import describe_scores_near_baseline
from endow_exp.analysis.noninferiority import FAIL, INCONCLUSIVE, PASS
from endow_exp.analysis.percentages import format_percent
from endow_exp.analysis.reply_counts import describe_curve_replies
from endow_exp.analysis.results import Results
from endow_exp.analysis.study import Study
from endow_exp.analysis.system_analysis import SystemAnalysis
from endow_exp.analysis.tables import escape_markdown, render_markdown
from endow_exp.analysis.verdict_findings import build_verdict_table
from endow_exp.core.dataset import REFERENCE
from endow_exp.core.errors import EndowError


class CheckOutcome(NamedTuple):
    verdict: str
    """`fail` if any row fails, `pass` if every row passes, and otherwise `inconclusive`."""
    markdown: str


def check_results(results: Results, baseline: Results | None, levels: list[str]) -> CheckOutcome:
    """Test every system at `levels`, or at all of its levels, against `baseline` or else the reference text."""
    analyses = results.system_analyses
    if not analyses:
        raise EndowError("the selection has only disfluency runs, which have no verdict; give the id of another run")
    available_levels = [level for study in results.studies for level in study.levels if baseline or level != REFERENCE]
    levels = [_resolve_level(level, available_levels) for level in levels]
    if baseline:
        tables = compare_with_baseline(analyses, baseline.system_analyses, levels)
    else:
        tables = [analysis.systems[analysis.systems["level"].isin(levels or available_levels)] for analysis in analyses]
    verdicts = [verdict for table in tables if not table.empty for verdict in table["verdict"]]
    verdict = next(name for name in (FAIL, INCONCLUSIVE, PASS) if name in verdicts)
    counts = ", ".join(f"{verdicts.count(name)} {name}" for name in (PASS, FAIL, INCONCLUSIVE))
    blocks = [
        f"## Verdict: {verdict}",
        f"{counts}. The allowed loss is {format_percent(analyses[0].loss)} of "
        f"{'the baseline score at the same level' if baseline else 'the score on the reference text'} "
        f"({describe_correction(len(verdicts) if baseline else 1)}).",
    ]
    for analysis, table in zip(analyses, tables, strict=True):
        if not table.empty:
            blocks += _render_section(analysis, table)
    return CheckOutcome(verdict, "\n\n".join(blocks))


def _resolve_level(name: str, available_levels: list[str]) -> str:
    matches = [level for level in available_levels if level.casefold() == name.casefold()]
    if not matches:
        raise EndowError(f"--level is {name}; expected one of {', '.join(dict.fromkeys(available_levels))}")
    return name if name in matches else matches[0]


def _render_section(analysis: SystemAnalysis, table: pd.DataFrame) -> list[str]:
    notes = dict.fromkeys(note for study in analysis.studies for note in _list_notes(study))
    return [
        f"### {escape_markdown(analysis.name)}",
        render_markdown(build_verdict_table(table, analysis.error_rate_label)).rstrip(),
        *(f"Note: {escape_markdown(note)}" for note in notes),
    ]


def _list_notes(study: Study) -> list[str]:
    notes = [*describe_curve_replies(study).leading, *describe_scores_near_baseline(study), study.bootstrap.warning]
    return [note for note in notes if note]
