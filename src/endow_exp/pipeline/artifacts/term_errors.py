"""The misses and false insertions of the terms that a job's cleaner or recognizer lists."""

import pandas as pd

from endow_exp.attribution.term_matching import TermCounts, TermMatcher
from endow_exp.config.job import CurveJob
from endow_exp.core.dataset import REFERENCE
from endow_exp.pipeline.results import CurveResult
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run
from endow_exp.records.writer import Row


def build_term_error_tables(job: CurveJob, result: CurveResult) -> dict[str, list[Row]]:
    """Return a row for each condition and term by artifact name, or nothing if no component lists terms."""
    matcher = TermMatcher(term for component in job.components.values() for term in component.get_listed_terms())
    if not matcher.terms_by_key:
        return {}
    rows: list[Row] = []
    for condition, variant in result.variants.items():
        if condition.level != REFERENCE:
            for term, counts in matcher.count_errors(result.dataset.reference, variant.texts).items():
                rows.append({**condition._asdict(), "term": term, **counts._asdict()})
    return {artifact_names.TERM_ERRORS: rows}


def summarize_term_errors(run: Run) -> list[pd.DataFrame]:
    """Return the console table of the totals over all terms, or no table if the run lists none."""
    if not run.has_artifact(artifact_names.TERM_ERRORS):
        return []
    groups = run.read_table(artifact_names.TERM_ERRORS).groupby(["level", "cleaner"], sort=False, as_index=False)
    totals = groups[list(TermCounts._fields)].sum()
    return [totals.rename(columns={"mentions": "term mentions", "false_insertions": "false insertions"})]
