"""The SVG coordinates of the chart of held-out gain against list length."""

from typing import NamedTuple

import numpy as np

from endow_exp.analysis.style import COLORS, UNCLEANED_COLOR, format_number
from endow_exp.records.explanation import CurveEntry, ExplanationRecord

_X_RANGE = (60, 500)
_Y_RANGE = (250, 40)
_Y_TICK_COUNT = 5

type Point = tuple[float, float]


class Series(NamedTuple):
    name: str
    color: str
    is_dashed: bool
    line: list[Point]
    band: list[Point]
    """The outline of the 95% intervals."""


class GainChart(NamedTuple):
    series: list[Series]
    x_ticks: list[tuple[float, int]]
    y_ticks: list[tuple[float, str]]
    x_range: tuple[int, int] = _X_RANGE


def build_gain_chart(record: ExplanationRecord) -> GainChart | None:
    """Return None if no list was measured on held-out conversations."""
    if not record.curve:
        return None
    points = [*record.curve, *record.baseline_curve]
    term_counts = sorted({0, *(point.term_count for point in points)})
    gains = [0.0, *(gain for point in points for gain in point.gain if gain is not None)]
    gain_range = (min(gains), max(gains)) if any(gains) else (0.0, 1.0)

    def project_point(term_count: int, gain: float) -> Point:
        x, y = np.interp(term_count, (0, term_counts[-1]), _X_RANGE), np.interp(gain, gain_range, _Y_RANGE)
        return round(float(x), 1), round(float(y), 1)

    def project_curve(curve: list[CurveEntry], field_index: int) -> list[Point]:
        pairs = [(0, 0.0), *((point.term_count, point.gain[field_index]) for point in curve)]
        return [project_point(term_count, gain) for term_count, gain in pairs if gain is not None]

    series = []
    for name, color, curve in (
        ("Ranked by credit", COLORS[0], record.curve),
        ("Most frequent errors", UNCLEANED_COLOR, record.baseline_curve),
    ):
        line, lower_edge, upper_edge = (project_curve(curve, field_index) for field_index in range(3))
        series.append(Series(name, color, curve is record.baseline_curve, line, [*lower_edge, *reversed(upper_edge)]))
    return GainChart(
        series,
        [(project_point(term_count, 0)[0], term_count) for term_count in term_counts],
        [
            (project_point(0, gain)[1], format_number(gain, record.reference_score))
            for gain in np.linspace(*gain_range, _Y_TICK_COUNT).tolist()
        ],
    )
