"""Intervals and tests that resample whole conversations."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from endow_exp.attribution.cases import SCORE_TOLERANCE, Case

type FloatArray = NDArray[np.float64]

_RESAMPLE_COUNT = 2000
_BLOCK_COUNT = 20
"""NumPy draws 64-bit counts, so they are drawn in blocks and stored in 8 bits."""


class Estimate(NamedTuple):
    """A value with its 95% interval, whose ends are NaN where it is undefined."""

    value: float
    low: float
    high: float


class ConversationSample:
    """Some of the cases, grouped by conversation. All estimates share one set of bootstrap resamples."""

    def __init__(self, cases: Sequence[Case], case_indices: Sequence[int], seed: int) -> None:
        self.cases = {index: cases[index] for index in case_indices}
        self.conversation_ids = sorted({case.conversation_id for case in self.cases.values()})
        self._rows = {conversation_id: row for row, conversation_id in enumerate(self.conversation_ids)}
        self._seed = seed
        size = len(self.conversation_ids)
        self._draw_counts = np.zeros((_RESAMPLE_COUNT, size), dtype=np.uint8)
        generator = np.random.default_rng(seed)
        if size:
            for block in np.split(self._draw_counts, _BLOCK_COUNT):
                block[:] = generator.multinomial(size, np.full(size, 1 / size), len(block))
        self._case_counts = self.sum_by_conversation(dict.fromkeys(self.cases, 1.0))
        self._resampled_case_counts = self._resample_sum(self._case_counts)

    def sum_by_conversation(self, values: Mapping[int, float]) -> FloatArray:
        """`values` is keyed by case index."""
        sums = np.zeros(len(self.conversation_ids))
        for case_index, value in values.items():
            sums[self._rows[self.cases[case_index].conversation_id]] += value
        return sums

    def estimate_mean(self, sums: FloatArray) -> Estimate:
        """The mean over all cases of the sample."""
        return self._estimate_ratio(sums, len(self.cases), self._resampled_case_counts)

    def estimate_fraction(self, sums: FloatArray, totals: FloatArray) -> Estimate:
        return self._estimate_ratio(sums, float(totals.sum()), self._resample_sum(totals))

    def compute_p_value(self, sums: FloatArray) -> float:
        """A one-sided sign-flip test of the hypothesis that `sums` are symmetric around zero."""
        nonzero_sums = sums[sums != 0]
        is_flipped = np.random.default_rng(self._seed).integers(
            2, size=(_RESAMPLE_COUNT, len(nonzero_sums)), dtype=bool
        )
        # A flip leaves the total at least as high if the flipped values sum to zero or less.
        extreme_count = np.count_nonzero(np.einsum("rc,c->r", is_flipped, nonzero_sums) <= SCORE_TOLERANCE)
        return float(1 + extreme_count) / (1 + _RESAMPLE_COUNT)

    def _estimate_ratio(self, sums: FloatArray, total: float, resampled_totals: FloatArray) -> Estimate:
        if total <= SCORE_TOLERANCE:
            return Estimate(np.nan, np.nan, np.nan)
        value = float(sums.sum()) / total
        is_defined = resampled_totals > SCORE_TOLERANCE
        if len(sums) < 2 or is_defined.mean() < 0.975:
            return Estimate(value, np.nan, np.nan)
        low, high = np.quantile(self._resample_sum(sums)[is_defined] / resampled_totals[is_defined], [0.025, 0.975])
        return Estimate(value, float(low), float(high))

    def _resample_sum(self, sums: FloatArray) -> FloatArray:
        rows = np.flatnonzero(sums)
        resampled_sums: FloatArray = np.einsum("rc,c->r", self._draw_counts[:, rows], sums[rows])
        return resampled_sums
