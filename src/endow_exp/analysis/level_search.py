"""Bisection of a noise ladder, toward the levels that narrow the interval of `loss_wer`.

The bounds of that interval are measured levels. Between each bound and the next level inside the interval lies a gap
that only another level can close. The rest of the interval is sampling error.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum

import numpy as np

from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.noise.base import Noise, NoiseLevel

_MAX_GAP_FRACTION = 0.15
"""A gap is not split if it is at most this fraction of the interval's width."""
_MIN_GAP_WER = 0.01


class StopReason(StrEnum):
    """Stored in records, and shown as the end of a sentence."""

    CONVERGED = "more levels would not narrow the interval"
    MAX_LEVELS = "refinement.max_levels is reached, and more levels could narrow the interval"
    LOST_WHEN_DRY = "the loss is exceeded without noise, so no noise level lies near that point"
    NO_LEVEL = "this noise has no further level near that point"
    NO_INTERVAL = "there is no interval to narrow"
    WITHHELD = "every reply at the next level was withheld"
    NO_NOISE = "it needs a recognizer and a noise ladder"
    PAIRWISE = "pairwise points depend on the set of levels"


class LevelSearch:
    def __init__(self, noise: Noise, ladder: Mapping[str, NoiseLevel | None], loss: float, max_levels: int) -> None:
        """`ladder` starts with the dry level, followed by the noise levels, mildest first."""
        self._noise = noise
        self._names = list(ladder)
        self._levels = list(ladder.values())
        self._loss = loss
        self._remaining_count = max_levels

    def add_next_level(self, curve: ResampledCurve) -> NoiseLevel | StopReason:
        """Return the level to measure next, or why there is none. `curve` has the ladder and every level added."""
        if curve.bootstrap.unit_count < 2 or not curve.score[0, 0] > 0:
            return StopReason.NO_INTERVAL
        columns = [curve.levels.index(name) for name in self._names]
        curve_signs = curve.compute_loss_signs(self._loss)
        signs = curve_signs[columns].tolist()
        if signs[0] < 0:
            return StopReason.LOST_WHEN_DRY
        # Index i is the gap before level i, and the last index is the gap after the harshest level.
        lower_gap_index = next((index for index, sign in enumerate(signs) if sign <= 0), len(signs))
        upper_gap_index = next((index for index, sign in enumerate(signs) if sign < 0), len(signs))
        bounds = curve.bracket_loss_wer(curve_signs)
        gap_indices = _select_wide_gaps(curve, columns, {lower_gap_index, upper_gap_index} - {0}, bounds)
        return self._split_first_gap(gap_indices) if gap_indices else StopReason.CONVERGED

    def add_placeholder_level(self) -> NoiseLevel | StopReason:
        """Return a level for a dry run, which has no curve. A harsh level has the most distinct prompts."""
        return self._split_first_gap(range(len(self._levels) - 1, 0, -1))

    def _split_first_gap(self, gap_indices: Iterable[int]) -> NoiseLevel | StopReason:
        for index in gap_indices:
            harsher_level = self._levels[index] if index < len(self._levels) else None
            level = self._noise.create_level_between(self._levels[index - 1], harsher_level)
            if level is None or level.name in self._names:
                continue
            if not self._remaining_count:
                return StopReason.MAX_LEVELS
            self._remaining_count -= 1
            self._names.insert(index, level.name)
            self._levels.insert(index, level)
            return level
        return StopReason.NO_LEVEL


def _select_wide_gaps(
    curve: ResampledCurve, columns: list[int], gap_indices: set[int], bounds: tuple[float, float]
) -> list[int]:
    """Return the gaps that are wider than the sampling error of WER and matter to the interval, widest first."""
    max_wer = max(1.0, float(curve.wer[0].max()))
    wers, wer_margins = np.append(curve.wer[0, columns], max_wer), curve.wer_margins[columns]
    lower, upper = bounds
    tolerance = max(_MIN_GAP_WER, _MAX_GAP_FRACTION * (min(upper, max_wer) - lower))
    widths = {index: wers[index] - wers[index - 1] for index in sorted(gap_indices)}
    wide_indices = [index for index, width in widths.items() if width > max(tolerance, wer_margins[index - 1])]
    return sorted(wide_indices, key=widths.__getitem__, reverse=True)
