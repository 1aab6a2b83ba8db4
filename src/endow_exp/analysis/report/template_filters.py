"""The filters and tests that the templates use to draw charts."""

import math
from collections.abc import Callable
from typing import Any

from endow_exp.analysis.charts.types import IntervalChart, ScatterChart

_MAX_TICK_COUNT = 6
_TICK_MULTIPLIERS = (1, 2, 5, 10)


def serialize_chart(chart: ScatterChart) -> dict[str, Any]:
    """Return the object that `plotScatterChart` in charts.js reads. A non-finite number becomes null."""
    series_list = []
    for series in chart.series:
        columns: dict[str, Any] = {"descriptions": [point.description for point in series.points]}
        for name in ("x", "y", "lower", "upper"):
            values = [getattr(point, name) for point in series.points]
            columns[name] = [value if math.isfinite(value) else None for value in values]
        series_list.append({"name": series.name, "isConnected": series.is_connected, **columns})
    return {
        "xLabel": chart.x_label,
        "yLabel": chart.y_label,
        "xTicks": chart.x_ticks,
        "threshold": chart.threshold._asdict() if chart.threshold else None,
        "series": series_list,
    }


def compute_ticks(chart: IntervalChart) -> list[float]:
    """Return round values within the chart's axis range."""
    start, end = chart.axis_range
    min_step = (end - start) / _MAX_TICK_COUNT
    magnitude = 10.0 ** math.floor(math.log10(min_step))
    step = next(multiplier * magnitude for multiplier in _TICK_MULTIPLIERS if multiplier * magnitude >= min_step)
    return [index * step for index in range(math.ceil(start / step), math.floor(end / step) + 1)]


def format_position(value: float, chart: IntervalChart) -> str:
    """Return the position of `value` on the chart's axis as a CSS percentage."""
    return f"{chart.get_axis_fraction(value):.2%}"


def protect_interval(cell: str) -> str:
    """Let a cell such as "0.5 [0.4, 0.6]" wrap before its interval, and not inside it."""
    value, bracket, bounds = cell.partition("[")
    return value + bracket + bounds.replace(", ", ",\N{NO-BREAK SPACE}", 1)


TEMPLATE_FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (serialize_chart, compute_ticks, format_position, protect_interval)
}
TEMPLATE_TESTS: dict[str, Callable[..., bool]] = {
    "nan": math.isnan,
    "interval_chart": lambda chart: isinstance(chart, IntervalChart),
}
