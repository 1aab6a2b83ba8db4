"""Renders an explanation as a section of the report, and as a page of its own."""

from collections.abc import Iterable
from pathlib import Path

import jinja2
from markupsafe import Markup
from pydantic import ValidationError

from endow_exp.analysis.explanation import findings
from endow_exp.analysis.explanation.gain_chart import build_gain_chart
from endow_exp.core.errors import EndowError
from endow_exp.records.explanation import EXPLANATION_ARTIFACT, EXPLANATION_TAG, ExplanationRecord
from endow_exp.records.reader import Run

_TEMPLATE_DIRECTORY = Path(__file__).parent
_MAX_TERM_COUNT = 50
_MAX_INSTANCE_COUNT = 2000


def render_explanation_sections(runs: Iterable[Run]) -> list[Markup]:
    """Return a section for each of `runs` that `endow explain` has explained."""
    return [_render_section(_read_explanation(run)) for run in runs if EXPLANATION_TAG in run.tags]


def render_explanation_page(record: ExplanationRecord) -> str:
    stylesheet = (_TEMPLATE_DIRECTORY.parent / "report" / "page.css").read_text(encoding="utf-8")
    return _load_template("page.html").render(section=_render_section(record), stylesheet=stylesheet)


def _read_explanation(run: Run) -> ExplanationRecord:
    try:
        return ExplanationRecord.model_validate_json(run.fetch_artifact(EXPLANATION_ARTIFACT).read_bytes())
    except ValidationError as error:
        raise EndowError(f"{EXPLANATION_ARTIFACT} of run {run.id} is damaged; run: endow explain {run.id}") from error


def _render_section(record: ExplanationRecord) -> Markup:
    section = _load_template("section.html").render(
        record=record,
        findings=findings,
        chart=build_gain_chart(record),
        max_term_count=_MAX_TERM_COUNT,
        max_instance_count=_MAX_INSTANCE_COUNT,
    )
    return Markup(section)


def _load_template(name: str) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY)
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(name)
