"""The colors, display names and number formats that figures, tables and the report share."""

import math

COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999933")
"""Okabe and Ito's colorblind-safe palette, and two colors of Paul Tol's. Series also differ by marker."""
MARKERS = "osD^vPX*"
UNCLEANED_COLOR = "#333333"
VERDICT_COLORS = {"pass": "#00704F", "fail": "#B3261E", "inconclusive": "#8A6100"}

_METRIC_DISPLAY_NAMES = {
    "pairwise": "Pairwise points",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "fuzzy": "Fuzzy match",
    "f1": "Token F1",
    "exact": "Exact match",
    "macro_f1": "Macro-F1",
    "accuracy": "Accuracy",
    "field_accuracy": "Field accuracy",
    "word_accuracy": "Word accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "tnr": "TNR",
}


def format_metric_name(metric: str) -> str:
    return _METRIC_DISPLAY_NAMES.get(metric, metric.replace("_", " "))


def format_number(value: float, magnitude: float | None = None) -> str:
    """`magnitude`, which defaults to `value`, determines the number of decimals."""
    if value is None or not math.isfinite(value):
        return "–"
    if magnitude is None:
        magnitude = value
    decimals = 1 if abs(magnitude) >= 10 else 3
    rounded = round(value, decimals)
    return f"{rounded:z.{decimals}f}"


def format_interval(value: float, lower: float, upper: float, magnitude: float | None = None) -> str:
    """A non-finite `upper` means that the crossing point has no upper bound. `magnitude` is as in `format_number`."""
    if magnitude is None:
        magnitude = value
    formatted_value = format_number(value, magnitude)
    if not math.isfinite(value) or not math.isfinite(lower):
        return formatted_value
    formatted_upper = format_number(upper, magnitude) if math.isfinite(upper) else "∞"
    return f"{formatted_value} [{format_number(lower, magnitude)}, {formatted_upper}]"


def format_list(names: list[str]) -> str:
    """Join names as in "a, b and c"."""
    *leading_names, last_name = names
    return f"{', '.join(leading_names)} and {last_name}" if leading_names else last_name
