"""The rows of the levels that refinement added. They are stored apart, so that the main tables hold only the ladder."""

from collections.abc import Iterable, Iterator

from endow_exp.config.job import CurveJob
from endow_exp.core.dataset import REFERENCE
from endow_exp.pipeline.artifacts.curve_rows import build_curve_tables
from endow_exp.pipeline.results import CurveResult
from endow_exp.records import artifact_names
from endow_exp.records.writer import Row


def build_refinement_tables(job: CurveJob, result: CurveResult) -> dict[str, Iterable[Row]]:
    """Return lazy rows by artifact name."""
    if not result.refinements:
        return {}
    return {
        refinement_name: _generate_rows(job, result, name)
        for name, refinement_name in artifact_names.REFINEMENT_TABLES.items()
    }


def _generate_rows(job: CurveJob, result: CurveResult, artifact_name: str) -> Iterator[Row]:
    for level_result in result.refinements:
        yield from (row for row in build_curve_tables(job, level_result)[artifact_name] if row["level"] != REFERENCE)
