"""Draws the panels of the ENDow paper's figures: score against error rate, by model or by cleaner."""

import math
import textwrap
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from endow_exp.analysis.curve_metrics import FloatArray
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.analysis.study import CurveKey, Study
from endow_exp.analysis.style import COLORS, MARKERS, UNCLEANED_COLOR, format_metric_name, format_number
from endow_exp.metric.word_accuracy import WORD_ACCURACY

_TITLE_WIDTH = 50
_LEGEND_WIDTH = 66
"""In characters, like `_TITLE_WIDTH`."""
_LEGEND_HANDLE_WIDTH = 6


def plot_models(study: Study, metric: str, axes: Axes) -> int:
    """Return the number of lines in the legend."""
    for model, color, marker in zip(study.models, cycle(COLORS), cycle(MARKERS)):
        curve, label = study.get_uncleaned_curve(model, metric), model
        if study.has_curve_statistics:
            label += f": AUC {format_number(curve.estimate_auc().value)}, NTP {format_number(curve.measured_ntp)}"
        _plot_curve(axes, study, curve, label, color, marker)
        _plot_uncertainty(axes, study, curve, color)
    return _annotate_panel(axes, study, metric, study.name)


def plot_cleaners(study: Study, model: str, metric: str, axes: Axes) -> int:
    """Return the number of lines in the legend."""
    uncleaned = study.get_uncleaned_curve(model, metric)
    _plot_curve(axes, study, uncleaned, "no cleaning", UNCLEANED_COLOR, "*" if study.record.named_levels else ".")
    _plot_uncertainty(axes, study, uncleaned, UNCLEANED_COLOR)
    for cleaner, color, marker in zip(study.cleaners[1:], cycle(COLORS), cycle(MARKERS)):
        if curve := study.curves.get(CurveKey(model, cleaner, metric)):
            ces_samples = curve.compute_ces(uncleaned).samples
            formatted_ces = "undefined" if ces_samples is None else format_number(ces_samples[0])
            _plot_curve(axes, study, curve, f"{cleaner}: CES {formatted_ces}", color, marker)
    return _annotate_panel(axes, study, metric, f"{study.name}, {model}")


def _get_positions(study: Study, curve: ResampledCurve) -> FloatArray:
    """A model that reads audio has no error rate, so its levels are evenly spaced."""
    return np.asarray(curve.wer[0]) if study.record.has_transcripts else np.arange(len(curve.levels), dtype=float)


def _get_system_colors(study: Study) -> list[str]:
    """Return a color for each named level, the reference first."""
    return [UNCLEANED_COLOR, *(color for _, color in zip(study.levels[1:], cycle(COLORS)))]


def _plot_curve(axes: Axes, study: Study, curve: ResampledCurve, label: str, color: str, marker: str) -> None:
    positions = _get_positions(study, curve)
    if study.record.named_levels:
        # Named systems are unrelated, so no line joins them. The color is the system's, and the marker the curve's.
        axes.scatter(positions, curve.score[0], c=_get_system_colors(study), marker=marker, zorder=3)
        if len(study.runs) > 1 or study.primary_metric != WORD_ACCURACY:  # task=transcription has no model to name
            axes.scatter([], [], color="gray", marker=marker, label=label)
        return
    order = np.argsort(positions, kind="stable")
    axes.plot(positions[order], curve.score[0, order], marker=marker, ms=4, lw=1.4, color=color, label=label)


def _plot_uncertainty(axes: Axes, study: Study, curve: ResampledCurve, color: str) -> None:
    """Draw the confidence band and the NTP, or an interval for each named system."""
    positions, (lower, upper) = _get_positions(study, curve), curve.confidence_band
    if study.record.named_levels:
        axes.vlines(positions, lower[0], upper[0], colors=_get_system_colors(study), lw=1)
        return
    order = np.argsort(positions, kind="stable")
    axes.fill_between(positions[order], lower[0, order], upper[0, order], color=color, alpha=0.12, lw=0)
    if study.has_curve_statistics and np.isfinite(ntp := curve.measured_ntp):
        axes.plot(ntp, curve.interpolate_score(ntp), "o", ms=8, mfc="none", mec="black", mew=1.5, zorder=5)


def _annotate_panel(axes: Axes, study: Study, metric: str, title: str) -> int:
    if (baseline_score := study.record.trivial_scores.get(metric)) is not None:
        axes.axhline(baseline_score, color="gray", ls=":", lw=1, label="majority-class baseline")
    x_label = f"{study.error_rate_label} (circled: noise-toleration point)"
    if study.record.named_levels:
        x_label = study.error_rate_label
        for level, color in zip(study.levels, _get_system_colors(study), strict=True):
            axes.plot([], [], color=color, lw=4, label=level)
    elif not study.record.has_transcripts:
        x_label = "Level"
        axes.set_xticks(range(len(study.levels)), study.levels)
    axes.set(title=textwrap.fill(title, _TITLE_WIDTH), xlabel=x_label, ylabel=format_metric_name(metric))
    return _add_legend(axes)


def _add_legend(axes: Axes) -> int:
    """Add the legend below `axes`, in two columns if they fit, and return its number of lines."""
    handles, labels = axes.get_legend_handles_labels()
    column_count = 2 if 2 * max(map(len, labels)) + _LEGEND_HANDLE_WIDTH <= _LEGEND_WIDTH else 1
    labels = [textwrap.fill(label, _LEGEND_WIDTH) for label in labels]
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(-0.02, -0.15), ncols=column_count, labelspacing=0.25)
    return math.ceil(sum(len(label.splitlines()) for label in labels) / column_count)
