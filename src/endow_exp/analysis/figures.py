"""Writes the figure files: the ENDow paper's figures, and the charts of the verdicts."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from endow_exp.analysis.charts.figures import draw_chart
from endow_exp.analysis.charts.panels import plot_cleaners, plot_models
from endow_exp.analysis.charts.systems import (
    build_cost_chart,
    build_decision_chart,
    build_score_chart,
    build_slice_charts,
)
from endow_exp.analysis.charts.types import Chart
from endow_exp.analysis.study import Study
from endow_exp.analysis.system_analysis import SystemAnalysis

type PanelPlotter = Callable[[Axes], int]
"""Draws a panel, and returns the number of lines in its legend."""
type PanelGrid = Sequence[Sequence[PanelPlotter]]

_DPI = 130
_PANELS_PER_ROW = 3
_MAX_SLICE_FIGURE_COUNT = 6
_CLEANER_FIGURE_NAMES = {"qmsum": "figure7", "qaconv": "figure8", "mrda": "figure9"}
_RC_PARAMS = {
    "text.parse_math": False,  # a "$" in a user-supplied name is literal
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


def write_figures(studies: list[Study], output_directory: Path, system_analyses: Sequence[SystemAnalysis]) -> None:
    with matplotlib.rc_context(_RC_PARAMS):  # type: ignore[arg-type]
        for name, panel_grid in _build_panel_grids(studies):
            if panel_grid:
                _save_figure(_create_figure(panel_grid), output_directory, name)
        for analysis in system_analyses:
            suffix = f"_{_slugify_name(analysis.name)}" if len(system_analyses) > 1 else ""
            for name, chart in _build_charts(analysis):
                _save_figure(draw_chart(chart, analysis.name), output_directory, name + suffix)


def render_run_figure(study: Study) -> bytes:
    """Return one run's curves as a PNG."""
    buffer = io.BytesIO()
    panel = partial(plot_cleaners, study, study.models[0], study.primary_metric)
    with matplotlib.rc_context(_RC_PARAMS):  # type: ignore[arg-type]
        _create_figure([[panel]]).savefig(buffer, dpi=_DPI)
    return buffer.getvalue()


def _save_figure(figure: Figure, output_directory: Path, name: str) -> None:
    figure.savefig(output_directory / f"{name}.png", dpi=_DPI)
    figure.savefig(output_directory / f"{name}.pdf")


def _slugify_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).strip("_")


def _build_charts(analysis: SystemAnalysis) -> Iterator[tuple[str, Chart]]:
    yield "verdicts", build_decision_chart(analysis)
    yield "scores", build_score_chart(analysis)
    if cost_chart := build_cost_chart(analysis):
        yield "cost", cost_chart
    for number, chart in enumerate(build_slice_charts(analysis)[:_MAX_SLICE_FIGURE_COUNT], start=1):
        yield f"slices{number}", chart


def _build_panel_grids(studies: list[Study]) -> Iterator[tuple[str, PanelGrid]]:
    """Yield each figure's name and its rows of panels."""
    yield "figure3", _wrap_panels([partial(plot_models, study, study.primary_metric) for study in studies])
    models_with_cleaners = {
        study: [model for model in study.models if len(study.get_cleaners(model)) > 1] for study in studies
    }
    # The paper's Figure 4 shows only the last model; Figures 7 to 9 show all.
    last_model_panels = [
        partial(plot_cleaners, study, models[-1], study.primary_metric)
        for study, models in models_with_cleaners.items()
        if models
    ]
    yield "figure4", _wrap_panels(last_model_panels)
    yield "figure6", [[partial(plot_models, study, metric) for metric in study.metrics] for study in studies]
    for study, models in models_with_cleaners.items():
        name = _CLEANER_FIGURE_NAMES.get(study.name, f"cleaners_{_slugify_name(study.name)}")
        yield name, [[partial(plot_cleaners, study, model, metric) for metric in study.metrics] for model in models]


def _wrap_panels(panels: Sequence[PanelPlotter]) -> PanelGrid:
    return list(batched(panels, _PANELS_PER_ROW, strict=False))


def _create_figure(panel_grid: PanelGrid) -> Figure:
    row_count, column_count = len(panel_grid), max(map(len, panel_grid))
    figure = Figure()
    grid_spec = figure.add_gridspec(row_count, column_count)
    legend_line_count = 0
    for row_index, panels in enumerate(panel_grid):
        for column_index, plot_panel in enumerate(panels):
            panel_line_count = plot_panel(figure.add_subplot(grid_spec[row_index, column_index]))
            legend_line_count = max(legend_line_count, panel_line_count)
    # The margins are computed in inches, because automatic layout takes longer than rendering.
    top_margin, axes_height, bottom_margin = 0.5, 2.7, 0.6 + 0.15 * legend_line_count
    width, height = 5.0 * column_count, (top_margin + axes_height + bottom_margin) * row_count
    figure.set_size_inches(width, height)
    figure.subplots_adjust(
        left=0.65 / width,
        right=1 - 0.15 / width,
        top=1 - top_margin / height,
        bottom=bottom_margin / height,
        wspace=0.2,
        hspace=(top_margin + bottom_margin) / axes_height,
    )
    return figure
