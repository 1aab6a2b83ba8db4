"""A paired cluster bootstrap. In every `samples` array, row 0 is the point estimate and each other row a resample."""

from copy import copy
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtr, stdtrit

from endow_exp.analysis.curve_metrics import FloatArray
from endow_exp.analysis.estimate import Estimate
from endow_exp.core.hashing import create_rng

type IndexArray = NDArray[np.intp]
type BoolArray = NDArray[np.bool_]

RESAMPLE_COUNT = 2000
INTERVAL_VERSION = 2
"""Stored in each record. Version 1 uses only the bootstrap variance: it neither clips nor widens an interval."""
MIN_CONVERSATION_COUNT = 5
TAIL_PROBABILITY = 0.025
_MIN_UNANIMOUS_UNIT_COUNT = 6
"""The smallest sample for which a two-sided sign test can be significant at 5%."""
_UNITS_PER_WEIGHT_BLOCK = 4000
"""Bounds the memory of the float64 copy of the weights."""


class Bootstrap:
    """Resamples units: conversations, or instances if `by_instance` is set or there are too few conversations."""

    def __init__(
        self,
        conversation_indices: IndexArray,
        by_instance: bool = False,
        seed: int = 0,
        version: int = INTERVAL_VERSION,
    ) -> None:
        """`conversation_indices` holds the zero-based index of each instance's conversation."""
        self.version = version
        self.instance_count = len(conversation_indices)
        self.conversation_count = int(conversation_indices.max()) + 1
        self._has_too_few_conversations = not by_instance and self.conversation_count < MIN_CONVERSATION_COUNT
        self._by_instance = by_instance or self._has_too_few_conversations
        self._unit_indices = np.arange(self.instance_count) if self._by_instance else conversation_indices
        self.unit_count = int(self._unit_indices.max()) + 1
        self.weights = _sample_weights(self.unit_count, seed)

    @property
    def warning(self) -> str:
        """The limitation of these intervals, or an empty string."""
        if self.unit_count < 2:
            return "There is only one instance, so there are no intervals."
        if self._has_too_few_conversations:
            return (
                f"With fewer than {MIN_CONVERSATION_COUNT} conversations to resample, the intervals resample "
                "instances: they describe these conversations, not others."
            )
        return "Intervals treat instances as independent, as the paper's do." if self._by_instance else ""

    def restrict_instances(self, mask: BoolArray) -> Bootstrap:
        """Return a copy for the `estimate_*` methods, whose degrees of freedom count only the units in `mask`."""
        restricted = copy(self)
        restricted.unit_count = len(np.unique(self._unit_indices[mask]))
        return restricted

    def sum_instances(self, values: FloatArray) -> FloatArray:
        """Sum each column of a matrix with one row per instance."""
        rows, columns = np.nonzero(values)
        return self._compute_weighted_sums(self._unit_indices[rows], columns, values[rows, columns], values.shape[1])

    def sum_by_unit(self, values: FloatArray) -> FloatArray:
        """Sum the rows of each unit, in a matrix with one row per instance."""
        indices = self._unit_indices, np.arange(self.instance_count)
        return np.asarray(sparse.csr_array((np.ones(self.instance_count), indices)) @ values)

    def average_instances(self, values: FloatArray) -> FloatArray:
        """Average each column of a matrix with one row per instance, ignoring NaN."""
        counts = self.sum_instances(np.isfinite(values).astype(np.float64))
        return divide_or_nan(self.sum_instances(np.nan_to_num(values)), counts)

    def sum_conversations(self, values: FloatArray) -> FloatArray:
        """Sum each column of a matrix with one row per conversation. Constant if the units are instances."""
        if self._by_instance:
            return np.repeat(values.sum(axis=0, keepdims=True), RESAMPLE_COUNT + 1, axis=0)
        rows, columns = np.nonzero(values)
        return self._compute_weighted_sums(rows, columns, values[rows, columns], values.shape[1])

    def average_conversations(self, values: FloatArray) -> FloatArray:
        return self.sum_conversations(values) / len(values)

    def count_labels(self, label_indices: IndexArray, mask: BoolArray, label_count: int) -> FloatArray:
        """Count the occurrences of each label among the instances in `mask`."""
        ones = np.ones(mask.sum())
        return self._compute_weighted_sums(self._unit_indices[mask], label_indices[mask], ones, label_count)

    def compute_margin(self, samples: FloatArray, comparison_count: int = 1) -> FloatArray:
        """Return the half-width of a 95% Student's t interval, Bonferroni-corrected for `comparison_count`."""
        return np.asarray(self._compute_critical_value(comparison_count) * compute_standard_error(samples))

    def compute_score_margins(
        self, samples: FloatArray, max_score: float, max_deviation: FloatArray | float = np.inf
    ) -> tuple[FloatArray, FloatArray]:
        """Return the margins below and above a score in [0, `max_score`].

        If all units are equal, the resamples have zero variance. The margins then allow for an unobserved fraction of
        units at either end of the range, which gives the Clopper-Pearson interval for a perfect or zero score.
        Those units lie at most `max_deviation` from the score.
        """
        margin = self.compute_margin(samples)
        if self.version == 1 or np.isinf(max_score):
            return margin, margin
        is_constant, unobserved_fraction = np.isclose(margin, 0), compute_unobserved_fraction(self.unit_count)
        lower_margin = np.where(is_constant, unobserved_fraction * np.minimum(samples[0], max_deviation), margin)
        upper_distance = np.minimum(max_score - samples[0], max_deviation)
        upper_margin = np.where(is_constant, unobserved_fraction * upper_distance, margin)
        return lower_margin, upper_margin

    def compute_simultaneous_margins(self, samples: FloatArray) -> FloatArray:
        """Return max-t margins, which hold for all columns at once and account for their correlation."""
        standard_error = compute_standard_error(samples)
        max_statistics = np.nan_to_num(np.abs(divide_or_nan(samples[1:] - samples[0], standard_error))).max(axis=1)
        # The normal tail probability of the statistic's 95% quantile is converted to a Student's t critical value.
        tail_probability = min(TAIL_PROBABILITY, float(ndtr(-np.quantile(max_statistics, 0.95))))
        effective_comparison_count = TAIL_PROBABILITY / max(tail_probability, 1e-9)
        margins = self._compute_critical_value(effective_comparison_count) * standard_error
        return self._widen_degenerate_margin(samples, margins)

    def estimate_score(self, samples: FloatArray, max_score: float, max_deviation: float = np.inf) -> Estimate:
        value = float(samples[0])
        lower_margin, upper_margin = self.compute_score_margins(samples, max_score, max_deviation)
        return Estimate(value, value - float(lower_margin), value + float(upper_margin)).clip_bounds(0, max_score)

    def estimate_t_interval(self, samples: FloatArray) -> Estimate:
        value, margin = float(samples[0]), float(self.compute_margin(samples))
        return Estimate(value, value - margin, value + margin)

    def estimate_difference(self, samples: FloatArray, max_difference: float, comparison_count: int = 1) -> Estimate:
        """Estimate a paired difference in [-`max_difference`, `max_difference`]. Its `sign` is a significance test."""
        value = float(samples[0])
        margin = float(self._widen_degenerate_margin(samples, self.compute_margin(samples, comparison_count)))
        if self.version == 1:
            return Estimate(value, value - margin, value + margin)
        if np.isclose(margin, 0):
            # All sampled units are equal, but an unobserved fraction of the population may differ.
            scale = max_difference if np.isclose(value, 0) else abs(value)
            margin = compute_unobserved_fraction(self.unit_count) * scale
        return Estimate(value, value - margin, value + margin).clip_bounds(-max_difference, max_difference)

    def estimate_percentile_interval(self, samples: FloatArray) -> Estimate:
        """Estimate a crossing point, whose distribution is skewed and includes infinity."""
        if self.unit_count < 2:
            return Estimate(float(samples[0]))
        tail_probability = float(ndtr(-self._compute_critical_value(1)))
        bounds = np.quantile(samples[1:], [tail_probability, 1 - tail_probability], method="inverted_cdf").tolist()
        estimate = Estimate(float(samples[0]), *bounds)
        return estimate if self.version == 1 else estimate.extend_bounds(estimate.value)

    def _widen_degenerate_margin(self, samples: FloatArray, margin: FloatArray) -> FloatArray:
        """A few units can be equal by chance. Their zero-width interval is widened to include zero."""
        is_degenerate = (self.unit_count < _MIN_UNANIMOUS_UNIT_COUNT) & np.isclose(margin, 0)
        return np.asarray(np.where(is_degenerate, np.abs(samples[0]), margin))

    def _compute_critical_value(self, comparison_count: float) -> float:
        if self.unit_count < 2:
            return np.nan
        t_quantile = stdtrit(self.unit_count - 1, 1 - TAIL_PROBABILITY / comparison_count)
        # Resampling n units underestimates their variance by a factor of (n - 1) / n.
        return float(t_quantile * np.sqrt(self.unit_count / (self.unit_count - 1)))

    def _compute_weighted_sums(
        self, unit_indices: IndexArray, column_indices: IndexArray, values: FloatArray, column_count: int
    ) -> FloatArray:
        matrix = sparse.csr_array((values, (column_indices, unit_indices)), shape=(column_count, self.unit_count))
        blocks = np.array_split(self.weights, 1 + self.unit_count // _UNITS_PER_WEIGHT_BLOCK, axis=1)
        return np.asarray(np.hstack([matrix @ block.astype(np.float64) for block in blocks]).T)


def compute_unobserved_fraction(sample_size: int) -> float:
    """Return the largest fraction of a population that a sample misses entirely with a probability of 2.5%."""
    return float(1 - TAIL_PROBABILITY ** (1 / sample_size))


def divide_or_nan(numerator: FloatArray, denominator: FloatArray) -> FloatArray:
    """Return the quotient, or NaN where `denominator` is 0."""
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def compute_standard_error(samples: FloatArray) -> FloatArray:
    if np.isfinite(samples).all():  # masked arrays are several times slower
        return np.asarray(samples[1:].std(axis=0))
    resamples = np.ma.masked_invalid(samples[1:])
    return np.asarray(np.ma.filled(resamples.std(axis=0), np.nan))


@lru_cache(maxsize=4)
def _sample_weights(unit_count: int, seed: int) -> NDArray[np.uint8]:
    """Return the multiplicity of each unit (row) in each resample (column). Column 0 is the original sample."""
    rng = create_rng("bootstrap", seed)
    weights = np.ones((RESAMPLE_COUNT + 1, unit_count), dtype=np.uint8)
    for row in weights[1:]:
        row[:] = np.bincount(rng.integers(unit_count, size=unit_count), minlength=unit_count)
    return weights.T
