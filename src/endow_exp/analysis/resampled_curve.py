"""One curve of score against error rate with its bootstrap resamples, and the interval estimates derived from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from endow_exp.analysis.bootstrap import Bootstrap, compute_unobserved_fraction
from endow_exp.analysis.curve_metrics import (
    CESResult,
    FloatArray,
    compute_area,
    compute_ces,
    find_zero_crossing,
    sort_by_wer,
)
from endow_exp.analysis.estimate import Estimate


@dataclass(frozen=True)
class ResampledCurve:
    """`wer` and `score` have one column per level, the reference first. Row 0 is measured; the others are resamples."""

    levels: list[str]
    wer: FloatArray
    score: FloatArray
    instance_counts: list[int]
    max_score: float
    bootstrap: Bootstrap
    bias_bound: FloatArray | float = 0.0
    """For each level, how far the score may lie below its population value apart from sampling error."""
    segment_fraction: float | None = None
    """Set for word accuracy, whose reference score is 1 by definition. See `compute_segment_fraction`."""

    @cached_property
    def confidence_band(self) -> tuple[FloatArray, FloatArray]:
        """The lower and upper bounds of `score`."""
        max_deviations = np.full(self.score.shape[1], np.inf)
        if self.segment_fraction is not None:
            max_deviations[0], max_deviations[1:] = 0, self.segment_fraction
        lower_margin, upper_margin = self.bootstrap.compute_score_margins(self.score, self.max_score, max_deviations)
        lower = np.maximum(self.score - lower_margin, 0)
        upper = np.minimum(self.score + upper_margin + self.bias_bound, self.max_score)
        return lower, upper

    @cached_property
    def wer_margins(self) -> FloatArray:
        return self.bootstrap.compute_margin(self.wer)

    @cached_property
    def max_auc(self) -> float:
        """The area under `max_score` over the widest WER range of any resample.

        The measured range is no limit: it is an estimate too, and the population's range is as likely to be wider.
        """
        return self.max_score * float(self.wer.max())

    @cached_property
    def measured_ntp(self) -> float:
        """The value of `estimate_ntp`, without the cost of its interval."""
        lower, upper = self.confidence_band
        return float(find_zero_crossing(self.wer[:1], upper[:1] - lower[:1, :1])[0])

    def estimate_auc(self) -> Estimate:
        estimate = self.bootstrap.estimate_t_interval(compute_area(self.wer, self.score))
        if self.bootstrap.version == 1:
            return estimate
        measured_wer = self.wer[:1]
        bias_area = compute_area(measured_wer, np.broadcast_to(self.bias_bound, measured_wer.shape))[0]
        estimate = estimate._replace(upper=estimate.upper + bias_area)
        if np.allclose(self.score, self.score[0]):
            band_areas = [compute_area(measured_wer, bound[:1])[0] for bound in self.confidence_band]
            estimate = estimate.extend_bounds(*band_areas)
        return estimate.clip_bounds(0, self.max_auc)

    def estimate_ntp(self) -> Estimate:
        lower, upper = self.confidence_band
        return self._estimate_zero_crossing(upper - lower[:, :1])

    def estimate_paired_ntp(self) -> Estimate:
        """Estimate the WER at which the paired difference from the reference score first exceeds its margin."""
        difference = self.score[:, 1:] - self.score[:, :1]
        margins = self.bootstrap.compute_simultaneous_margins(difference)
        # The reference's difference from itself has no margin, so the first segment uses that of the nearest level.
        reference_margin = np.full((len(difference), 1), margins[self.wer[0, 1:].argmin()])
        upper_bounds = np.hstack([reference_margin, difference + margins])
        return self._estimate_zero_crossing(upper_bounds)

    def estimate_loss_wer(self, loss: float) -> Estimate:
        """Estimate the WER at which the score has lost the fraction `loss` of its reference value."""
        crossing_wers = find_zero_crossing(self.wer, self._subtract_loss_threshold(loss))
        if self.bootstrap.version == 1 or self.bootstrap.unit_count < 2:
            return self.bootstrap.estimate_percentile_interval(crossing_wers)
        value = float(crossing_wers[0])
        return Estimate(value, *self.bracket_loss_wer(self.compute_loss_signs(loss))).extend_bounds(value)

    def compute_loss_signs(self, loss: float) -> FloatArray:
        """Return, for each level, 1 if it has lost significantly less than `loss`, -1 if significantly more, else 0."""
        samples = self._subtract_loss_threshold(loss)
        # Resampling underestimates the variance when few instances change, so the margin has a minimum.
        min_margin = compute_unobserved_fraction(self.bootstrap.instance_count) * self.score[0, 0]
        margins = np.hypot(self.bootstrap.compute_margin(samples), min_margin)
        return np.where(np.abs(samples[0]) > margins, np.sign(samples[0]), 0.0)

    def bracket_loss_wer(self, signs: FloatArray) -> tuple[float, float]:
        """Return the WER up to which `compute_loss_signs` is positive, and the first where it is negative.

        The shape of the curve between two levels is unknown, so the bounds are never interpolated.
        """
        wers, wer_margins = self.wer[0], self.wer_margins
        lower = 0.0
        for level_index in 1 + np.argsort(wers[1:], kind="stable"):
            if signs[level_index] <= 0:
                break
            lower = max(lower, wers[level_index] - wer_margins[level_index])
        upper = min((wers + wer_margins)[signs < 0], default=np.inf)
        return float(lower), float(upper)

    def append_levels(self, other: ResampledCurve) -> ResampledCurve:
        """Return this curve followed by the levels of `other`, which has the same reference and bootstrap."""
        bias_bounds = [np.broadcast_to(curve.bias_bound, curve.score.shape[1]) for curve in (self, other)]
        return replace(
            self,
            levels=self.levels + other.levels[1:],
            wer=np.hstack([self.wer, other.wer[:, 1:]]),
            score=np.hstack([self.score, other.score[:, 1:]]),
            instance_counts=self.instance_counts + other.instance_counts[1:],
            bias_bound=np.concatenate([bias_bounds[0], bias_bounds[1][1:]]),
        )

    def compute_ces(self, uncleaned: ResampledCurve) -> CESResult:
        return compute_ces(uncleaned.wer, uncleaned.score, self.wer, self.score)

    def compute_max_ces(self, uncleaned: ResampledCurve) -> float:
        """Return the CES of a cleaner that gains the metric's whole range at each level."""
        score = uncleaned.score[:1]
        samples = compute_ces(uncleaned.wer[:1], score, self.wer[:1], score + self.max_score).samples
        return 0.0 if samples is None else float(samples[0])

    def compute_gain(self, uncleaned: ResampledCurve) -> FloatArray:
        """Return the change in score from cleaning, averaged over the ASR levels."""
        return np.asarray((self.score - uncleaned.score)[:, 1:].mean(axis=1))

    def interpolate_score(self, wer: float) -> float:
        wers, scores = sort_by_wer(self.wer[:1], self.score[:1])
        return float(np.interp(wer, wers[0], scores[0]))

    def _estimate_zero_crossing(self, samples: FloatArray) -> Estimate:
        """If all resamples agree, the percentile interval has no width. It is extended to the adjacent levels."""
        estimate = self.bootstrap.estimate_percentile_interval(find_zero_crossing(self.wer, samples))
        is_degenerate = np.isfinite(estimate.value) and np.isclose(estimate.lower, estimate.upper)
        if self.bootstrap.version == 1 or not is_degenerate:
            return estimate
        wers = self.wer[0]
        previous_wer = max(wers[wers <= estimate.value], default=estimate.value)
        next_wer = min(wers[wers > estimate.value], default=estimate.value)
        return estimate.extend_bounds(previous_wer, next_wer)

    def _subtract_loss_threshold(self, loss: float) -> FloatArray:
        return self.score - (1 - loss) * self.score[:, :1]
