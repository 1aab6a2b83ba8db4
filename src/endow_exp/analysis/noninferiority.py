"""The non-inferiority test of a relative loss in score. Every array has one element for each tested condition."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from endow_exp.analysis.bootstrap import TAIL_PROBABILITY, Bootstrap, compute_standard_error, divide_or_nan
from endow_exp.analysis.curve_metrics import FloatArray

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"

_PLANNED_POWER = 0.8
_PLANNED_PASS_FRACTION, _PLANNED_FAIL_FRACTION = 0.6, 0.5
"""A sample is sized for a true loss at this fraction of the measured distance below or above the allowed loss."""
_MIN_PLANNED_DISTANCE = 0.25
"""As a fraction of the allowed loss. No sample settles a loss that equals the allowed loss."""
_MIN_SAMPLE_SIZE_FOR_QUANTILE = 1.5
_UNSEEN_STANDARD_DEVIATIONS = 5
"""Keeps false passes below 5% in benchmarks/word_accuracy.py."""


@dataclass(frozen=True)
class RelativeLoss:
    value: FloatArray
    """1 - score / reference score. NaN where the reference score is not positive."""
    standard_error: FloatArray
    sample_size: FloatArray
    """Kish's effective number of units, each weighted by the reference score that it can lose."""
    max_decrease: FloatArray | float = np.inf
    max_increase: FloatArray | float = np.inf
    """How far below and above `value` the loss of an unseen unit is assumed to lie, within the range of a loss."""

    @classmethod
    def from_samples(
        cls,
        bootstrap: Bootstrap,
        scores: FloatArray,
        references: FloatArray,
        instance_references: FloatArray,
        segment_fraction: float = np.inf,
    ) -> Self:
        """`scores` and `references` are bootstrap samples. `instance_references` has one row per instance.

        `segment_fraction` is finite for word accuracy. An unseen conversation then differs from the mean by one segment,
        and upward by `_UNSEEN_STANDARD_DEVIATIONS` more, because error rates are skewed to the right.
        """
        reference = np.where(references[0] > 0, references[0], np.nan)
        retained_fraction = scores[0] / reference
        # The delta method, because the ratio is undefined in a resample whose reference score is 0.
        standard_error = compute_standard_error(scores - retained_fraction * references) / reference
        unit_references = bootstrap.sum_by_unit(np.nan_to_num(instance_references))
        sample_size = divide_or_nan(unit_references.sum(axis=0) ** 2, (unit_references**2).sum(axis=0))
        max_decrease = segment_fraction / reference
        max_increase = max_decrease + _UNSEEN_STANDARD_DEVIATIONS * standard_error * np.sqrt(sample_size)
        return cls(*np.broadcast_arrays(1 - retained_fraction, standard_error, sample_size, max_decrease, max_increase))

    def compute_margins(self, comparison_count: int = 1) -> tuple[FloatArray, FloatArray]:
        """Return the margins below and above `value` of a 95% interval, Bonferroni-corrected for `comparison_count`.

        A small sample can miss the units that lose everything, or nothing. Each margin is therefore the larger of a
        Student's t margin and a score margin, whose variance includes those units.
        """
        sample_size = np.maximum(self.sample_size, _MIN_SAMPLE_SIZE_FOR_QUANTILE)
        critical_value = stdtrit(sample_size - 1, 1 - TAIL_PROBABILITY / comparison_count)
        t_margin = critical_value * self.standard_error * np.sqrt(sample_size / (sample_size - 1))
        lower_distance, upper_distance = self._compute_unseen_distances()
        lower_margin = self._compute_score_margin(critical_value, lower_distance)
        upper_margin = self._compute_score_margin(critical_value, upper_distance)
        return np.maximum(t_margin, lower_margin), np.maximum(t_margin, upper_margin)

    def compute_bounds(self, comparison_count: int = 1) -> tuple[FloatArray, FloatArray]:
        lower_margin, upper_margin = self.compute_margins(comparison_count)
        return self.value - lower_margin, np.minimum(self.value + upper_margin, np.maximum(self.value, 1))

    def decide_verdicts(self, allowed_loss: float, comparison_count: int = 1) -> NDArray[np.str_]:
        lower, upper = self.compute_bounds(comparison_count)
        return np.select([upper < allowed_loss, lower > allowed_loss], [PASS, FAIL], INCONCLUSIVE)

    def compute_difference_bounds(self, other: RelativeLoss, comparison_count: int) -> tuple[FloatArray, FloatArray]:
        """Return the bounds of `value - other.value` for disjoint instances, by Newcombe's method."""
        lower_margin, upper_margin = self.compute_margins(comparison_count)
        other_lower_margin, other_upper_margin = other.compute_margins(comparison_count)
        difference = self.value - other.value
        return (
            difference - np.hypot(lower_margin, other_upper_margin),
            difference + np.hypot(upper_margin, other_lower_margin),
        )

    def estimate_further_conversations(
        self, allowed_loss: float, conversation_count: int, comparison_count: int = 1
    ) -> FloatArray:
        """Return about how many more conversations would settle an inconclusive verdict, to two significant digits."""
        measured_distance = np.abs(self.value - allowed_loss)
        planned_fraction = np.where(self.value < allowed_loss, _PLANNED_PASS_FRACTION, _PLANNED_FAIL_FRACTION)
        distance = np.maximum(planned_fraction * measured_distance, _MIN_PLANNED_DISTANCE * allowed_loss)
        # If the units are instances, they become conversations once there are enough of those.
        sample_size = np.minimum(self.sample_size, conversation_count)
        lower_distance, upper_distance = self._compute_unseen_distances()
        unseen_loss = np.where(self.value < allowed_loss, upper_distance, lower_distance)
        unit_variance = self.standard_error**2 * sample_size + measured_distance * unseen_loss
        z_sum = ndtri(1 - TAIL_PROBABILITY / comparison_count) + ndtri(_PLANNED_POWER)
        growth_factor = z_sum**2 * unit_variance / distance**2 / sample_size
        further_count = np.maximum(growth_factor - 1, 1) * conversation_count
        step = 10 ** np.maximum(np.floor(np.log10(further_count)) - 1, 0)
        return np.asarray(np.ceil(further_count / step) * step)

    def _compute_unseen_distances(self) -> tuple[FloatArray, FloatArray]:
        """Return the distances from `value` to the lowest and the highest loss of an unseen unit."""
        return np.clip(self.value, 0, self.max_decrease), np.clip(1 - self.value, 0, self.max_increase)

    def _compute_score_margin(self, critical_value: FloatArray, distance: FloatArray) -> FloatArray:
        """Return how far `value` can move if an unseen fraction f of the units lies at `distance` from it.

        f is the positive root of (f * distance)^2 = critical_value^2 * (1 - f) * (SE^2 + f * distance^2 / n).
        For independent binary scores, this is Wilson's interval.
        """
        observed_term = (critical_value * self.standard_error) ** 2
        unseen_term = (critical_value * distance) ** 2 / self.sample_size
        quadratic, linear = distance**2 + unseen_term, observed_term - unseen_term
        root_numerator = np.sqrt(linear**2 + 4 * quadratic * observed_term) - linear
        return np.where(quadratic == 0, 0, distance * divide_or_nan(root_numerator, 2 * quadratic))
