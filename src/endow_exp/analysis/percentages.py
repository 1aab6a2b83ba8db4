"""Formats fractions as percentages."""

import math


def format_percent(fraction: float) -> str:
    """Format a setting, such as the allowed loss, without rounding it: 0.025 is "2.5%"."""
    return f"{100 * fraction:.6g}%"


def format_percent_interval(value: float, lower: float, upper: float) -> str:
    if not math.isfinite(value):
        return "–"
    return f"{value:z.1%} [{lower:z.1%}, {upper:z.1%}]"
