"""Draws charts with Matplotlib."""

import textwrap
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from endow_exp.analysis.charts.types import Chart, IntervalChart, ScatterChart
from endow_exp.analysis.style import COLORS, MARKERS, UNCLEANED_COLOR, VERDICT_COLORS

_FIGURE_WIDTH = 7.0
_LINE_HEIGHT = 0.17
"""In inches, like `_FIGURE_WIDTH`."""
_MAX_FIGURE_HEIGHT = 200.0
_ROW_LABEL_WIDTH = 36
_TEXT_WIDTH = 75
"""In characters, like `_ROW_LABEL_WIDTH`."""


def draw_chart(chart: Chart, task_name: str) -> Figure:
    figure = _draw_scatter_chart(chart) if isinstance(chart, ScatterChart) else _draw_interval_chart(chart)
    figure.suptitle(textwrap.fill(f"{task_name}. {chart.title}", _TEXT_WIDTH), fontsize="large")
    figure.axes[0].margins(0.08)
    if figure.axes[0].get_legend_handles_labels()[0]:
        figure.legend(loc="outside lower left")
    return figure


def _draw_scatter_chart(chart: ScatterChart) -> Figure:
    figure = Figure(figsize=(_FIGURE_WIDTH, 4 + _LINE_HEIGHT * len(chart.series)), layout="constrained")
    axes = figure.add_subplot(xlabel=chart.x_label, ylabel=chart.y_label)
    for series, color, marker in zip(chart.series, cycle(COLORS), cycle(MARKERS)):
        x, y, lower, upper = np.array([(point.x, point.y, point.lower, point.upper) for point in series.points]).T
        label, line_style = textwrap.fill(series.name, _TEXT_WIDTH), "-" if series.is_connected else "none"
        axes.plot(x, y, color=color, marker=marker, markersize=5, linestyle=line_style, label=label)
        axes.vlines(x, lower, upper, color=color, linewidth=1)
    if chart.threshold:
        axes.axhline(chart.threshold.value, color=UNCLEANED_COLOR, linestyle="--", label=chart.threshold.label)
    if chart.x_ticks:
        axes.set_xticks([position for position, _ in chart.x_ticks], [label for _, label in chart.x_ticks])
    else:
        axes.update_datalim([(0, 0)], updatey=False)
    return figure


def _draw_interval_chart(chart: IntervalChart) -> Figure:
    labels = [f"{textwrap.fill(row.label, _ROW_LABEL_WIDTH)}\n{row.description}" for row in chart.rows]
    row_height = _LINE_HEIGHT * (1 + max(len(label.splitlines()) for label in labels))
    height = min(1.4 + row_height * len(labels), _MAX_FIGURE_HEIGHT)
    figure = Figure(figsize=(_FIGURE_WIDTH, height), layout="constrained")
    axes = figure.add_subplot(xlabel=chart.axis_label, xlim=chart.axis_range, ylim=(len(labels) - 0.5, -0.5))
    for index, row in enumerate(chart.rows):
        color = VERDICT_COLORS.get(row.verdict, COLORS[0])
        axes.plot(np.clip([row.lower, row.upper], *chart.axis_range), [index, index], color=color, linewidth=2)
        axes.plot(row.value, index, "o", color=color)
    if chart.threshold:
        axes.axvline(chart.threshold.value, color=UNCLEANED_COLOR, linestyle="--", label=chart.threshold.label)
    axes.set_yticks(range(len(labels)), labels)
    return figure
