"""The two kinds of chart."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

_AXIS_PADDING = 0.04


class Threshold(NamedTuple):
    value: float
    label: str


class Point(NamedTuple):
    x: float
    y: float
    lower: float
    upper: float
    description: str


class Series(NamedTuple):
    name: str
    points: list[Point]
    is_connected: bool


@dataclass(frozen=True, kw_only=True)
class ScatterChart:
    """Series of points with vertical intervals."""

    title: str
    x_label: str
    y_label: str
    series: list[Series]
    x_ticks: list[tuple[float, str]] = field(default_factory=list)
    """Pairs of a position and its label. If empty, the axis is numeric and starts at 0."""
    threshold: Threshold | None = None


class IntervalRow(NamedTuple):
    label: str
    value: float
    lower: float
    upper: float
    description: str
    verdict: str = ""


@dataclass(frozen=True, kw_only=True)
class IntervalChart:
    """One horizontal interval for each named item. Items are never connected."""

    title: str
    axis_label: str
    rows: list[IntervalRow]
    threshold: Threshold | None = None

    @property
    def axis_range(self) -> tuple[float, float]:
        """A range that contains 0, the threshold and every finite bound."""
        values = [0.0, self.threshold.value if self.threshold else 0.0]
        values += [value for row in self.rows for value in (row.value, row.lower, row.upper) if math.isfinite(value)]
        padding = _AXIS_PADDING * (max(values) - min(values) or 1)
        return min(values) - padding, max(values) + padding

    def get_axis_fraction(self, value: float) -> float:
        """Return the position of `value` from 0 to 1. An infinite bound is at the end of the axis."""
        start, end = self.axis_range
        return min(max((value - start) / (end - start), 0.0), 1.0)


type Chart = ScatterChart | IntervalChart
