"""Renders the report: one self-contained HTML file with the verdicts, then curves, tables and example instances."""

from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

import jinja2

from endow_exp.analysis.disfluency import DisfluencyStudy
from endow_exp.analysis.explanation.page import render_explanation_sections
from endow_exp.analysis.report.curves import build_curve_section
from endow_exp.analysis.report.decision import build_decision_section
from endow_exp.analysis.report.disfluency import build_disfluency_section
from endow_exp.analysis.report.examples import ClipEmbedder
from endow_exp.analysis.report.template_filters import TEMPLATE_FILTERS, TEMPLATE_TESTS
from endow_exp.analysis.style import COLORS
from endow_exp.analysis.summary import StudyAnalysis
from endow_exp.analysis.system_analysis import SystemAnalysis

_ASSET_DIRECTORY = Path(__file__).parent
_SCRIPT_NAMES = ("dom.js", "plots.js", "charts.js", "curves.js", "instances.js", "disfluency.js")


def render_report(
    analyses: list[StudyAnalysis],
    disfluency_studies: list[DisfluencyStudy],
    system_analyses: Sequence[SystemAnalysis],
) -> str:
    clips = ClipEmbedder(study_count=len(analyses))
    curve_sections = [build_curve_section(analysis, clips) for analysis in analyses]
    disfluency_sections = [build_disfluency_section(study) for study in disfluency_studies]
    runs = dict.fromkeys(run for analysis in analyses for run in analysis.study.runs.values())
    script_paths = [_ASSET_DIRECTORY / name for name in _SCRIPT_NAMES]
    if curve_sections:
        script_paths.insert(0, _locate_plotly_bundle())
    template = _create_environment().get_template("page.html")
    return template.render(
        decision_sections=[build_decision_section(analysis) for analysis in system_analyses],
        curve_sections=curve_sections,
        explanation_sections=render_explanation_sections(runs),
        disfluency_sections=disfluency_sections,
        script_data={
            "colors": COLORS,
            "studies": [section.script_data for section in curve_sections],
            "disfluencyStudies": [section.script_data for section in disfluency_sections],
            "clips": clips.base64_clips,
        },
        stylesheet=(_ASSET_DIRECTORY / "page.css").read_text(encoding="utf-8"),
        scripts=[path.read_text(encoding="utf-8") for path in script_paths],
    )


def _create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSET_DIRECTORY), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    environment.filters.update(TEMPLATE_FILTERS)
    environment.tests.update(TEMPLATE_TESTS)
    return environment


def _locate_plotly_bundle() -> Path:
    """Find plotly.js in the installed package without importing it, which is slow."""
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
