"""AUC, NTP and CES. The array functions take one curve in each row, with the reference point in column 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

type FloatArray = NDArray[np.float64]

MIN_WER_REDUCTION = 0.001
_CES_EPSILON = 1e-6


class CESResult(NamedTuple):
    samples: FloatArray | None
    """The CES of each row, or None if it is undefined."""
    excluded_level_indices: Sequence[int]
    undefined_reason: str = ""


def auc(wer: ArrayLike, score: ArrayLike) -> float:
    """Return the area under a curve of score against WER."""
    wers, scores = _convert_to_rows(wer=wer, score=score)
    return float(compute_area(wers, scores)[0])


def ntp(wer: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> float | None:
    """Return the noise-toleration point: the WER at which `upper` falls below `lower[0]`, or None if it never does."""
    wers, lower_bounds, upper_bounds = _convert_to_rows(wer=wer, lower=lower, upper=upper)
    crossing_wer = find_zero_crossing(wers, upper_bounds - lower_bounds[:, :1])[0]
    return float(crossing_wer) if np.isfinite(crossing_wer) else None


def ces(wer: ArrayLike, score: ArrayLike, cleaned_wer: ArrayLike, cleaned_score: ArrayLike) -> float | None:
    """Return the cleaning-effectiveness score: the gain in score relative to the WER reduction, or None if undefined."""
    rows = _convert_to_rows(wer=wer, score=score, cleaned_wer=cleaned_wer, cleaned_score=cleaned_score)
    samples = compute_ces(*rows).samples
    return None if samples is None else float(samples[0])


def compute_area(wer: FloatArray, score: FloatArray, max_wer: float = np.inf) -> FloatArray:
    """Integrate by the trapezoidal rule from WER 0 to `max_wer` or the end of the curve."""
    wer, score = sort_by_wer(wer, score)
    segment_width = np.diff(wer)
    integrated_width = np.clip(max_wer - wer[:, :-1], 0, segment_width)
    slope = np.divide(np.diff(score), segment_width, out=np.zeros_like(segment_width), where=segment_width > 0)
    return np.asarray((integrated_width * (score[:, :-1] + slope * integrated_width / 2)).sum(axis=1))


def find_zero_crossing(wer: FloatArray, values: FloatArray) -> FloatArray:
    """Return the lowest WER, interpolated, at which `values` becomes negative, or infinity if it never does."""
    wer, values = sort_by_wer(wer, values)
    is_crossing = (values[:, :-1] >= 0) & (values[:, 1:] < 0)
    rows, start = np.arange(len(wer)), is_crossing.argmax(axis=1)
    has_crossing = is_crossing[rows, start]
    fraction = values[rows, start] / np.where(has_crossing, values[rows, start] - values[rows, start + 1], 1)
    return np.where(has_crossing, wer[rows, start] + fraction * (wer[rows, start + 1] - wer[rows, start]), np.inf)


def compute_ces(wer: FloatArray, score: FloatArray, cleaned_wer: FloatArray, cleaned_score: FloatArray) -> CESResult:
    """Row 0 determines which levels are included; the other rows are its resamples."""
    wer_reduction, gain = (wer - cleaned_wer)[:, 1:], (cleaned_score - score)[:, 1:]
    is_reduced = wer_reduction[0] >= MIN_WER_REDUCTION
    is_included = is_reduced | np.isclose(gain[0], 0, atol=1e-12)
    excluded_level_indices = (np.flatnonzero(~is_included) + 1).tolist()
    if score[0, 0] == 0:
        return CESResult(None, excluded_level_indices, "the reference score is 0")
    if not is_included.any():
        return CESResult(None, excluded_level_indices, "the cleaner lowers WER at no level")
    with np.errstate(divide="ignore", invalid="ignore"):
        level_ces = gain / score[:, :1] / np.sqrt(np.maximum(wer_reduction, MIN_WER_REDUCTION) + _CES_EPSILON)
        return CESResult(np.where(is_reduced, level_ces, 0).sum(axis=1) / is_included.sum(), excluded_level_indices)


def sort_by_wer(wer: FloatArray, values: FloatArray) -> tuple[FloatArray, FloatArray]:
    order = np.argsort(wer, axis=1, kind="stable")
    return np.take_along_axis(wer, order, axis=1), np.take_along_axis(values, order, axis=1)


def _convert_to_rows(**arguments: ArrayLike) -> list[FloatArray]:
    """Validate the arguments of a public function, and return each as a matrix with one row."""
    arrays = {name: np.asarray(values, dtype=np.float64) for name, values in arguments.items()}
    for name, array in arrays.items():
        if array.ndim != 1 or array.size < 2:
            raise ValueError(
                f"{name} has shape {array.shape}; expected a list with the reference point and at least one more"
            )
        if not np.isfinite(array).all():
            raise ValueError(f"{name} contains {array[~np.isfinite(array)][0]}; expected finite numbers")
    if len({array.size for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {array.size} values" for name, array in arrays.items())
        raise ValueError(f"{lengths}; expected lists of equal length")
    return [array[np.newaxis] for array in arrays.values()]
