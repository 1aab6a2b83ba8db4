"""Measures the error rates of verdicts, baseline checks and slices, and how often the advised sample size suffices.

A simulated conversation has 1 to 12 instances, a difficulty and a sensitivity to errors. Each design has a known
relative loss: a score survives with probability 1 - loss, independently of its value. Trials are matrix columns.
"""

from typing import NamedTuple

import numpy as np

from benchmarks.measurement import print_header, print_row
from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.noninferiority import FAIL, INCONCLUSIVE, PASS, RelativeLoss
from endow_exp.core.hashing import create_rng

ALLOWED_LOSS = 0.05
LOSS_JUST_BEYOND = 0.0505
CONVERSATION_COUNTS = (12, 35, 500)
TRIAL_COUNT = 400
BASELINE_LEVEL_LOSSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.7)
SLICE_SHARES = (0.5, 0.3, 0.2)
SLICE_LEVEL_LOSSES = (0.05, 0.3)
ADVICE_LOSSES = (0.0, 0.02, 0.08, 0.15)
ADVICE_POOL_SIZE = 60_000


class Design(NamedTuple):
    name: str
    is_graded: bool
    concentration: float
    """Of the beta distribution of the conversations' losses. Near 0, a conversation loses everything or nothing."""


DESIGNS = (
    Design("binary, clustered", False, 4.0),
    Design("binary, whole conversations", False, 0.05),
    Design("graded, clustered", True, 4.0),
)


class Sample:
    """`trial_count` independent datasets with the same conversation sizes."""

    def __init__(self, design, conversation_count, trial_count, rng):
        self.design, self.rng = design, rng
        self.indices = np.repeat(np.arange(conversation_count), rng.integers(1, 13, conversation_count))
        self.conversation_shape = conversation_count, trial_count
        quality = rng.beta(6, 2, self.conversation_shape)[self.indices]
        if design.is_graded:
            self.references = quality * rng.uniform(0.2, 0.8, quality.shape)
        else:
            self.references = (rng.random(quality.shape) < quality).astype(float)

    def draw_scores(self, loss):
        if loss == 0:
            losses = np.zeros_like(self.references)
        else:
            shape = self.design.concentration * loss, self.design.concentration * (1 - loss)
            losses = self.rng.beta(*shape, self.conversation_shape)[self.indices]
        if self.design.is_graded:
            return self.references * (1 - losses) * self.rng.uniform(0.7, 1.3, losses.shape)
        return self.references * (self.rng.random(losses.shape) >= losses)

    def measure_loss(self, scores, references, mask=True):
        bootstrap = Bootstrap(self.indices)
        scores, references = np.where(mask, scores, 0), np.where(mask, references, 0)
        # Resampled sums have the same ratio as means, and a dense product is faster for this many columns.
        weights = bootstrap.weights.T.astype(float)
        samples = [weights @ bootstrap.sum_by_unit(values) for values in (scores, references)]
        return RelativeLoss.from_samples(bootstrap, *samples, references)


def measure_verdict_rate(sample, loss, verdict):
    relative_loss = sample.measure_loss(sample.draw_scores(loss), sample.references)
    return np.mean(relative_loss.decide_verdicts(ALLOWED_LOSS) == verdict)


def measure_baseline_failure_rate(sample):
    """The system is unchanged, but its errors are drawn again, as with another noise seed."""
    losses = [sample.measure_loss(sample.draw_scores(loss), sample.draw_scores(loss)) for loss in BASELINE_LEVEL_LOSSES]
    return np.any([loss.decide_verdicts(ALLOWED_LOSS, len(losses)) == FAIL for loss in losses], axis=0).mean()


def measure_null_slice_rate(sample):
    values = sample.rng.choice(len(SLICE_SHARES), sample.conversation_shape, p=SLICE_SHARES)[sample.indices]
    comparison_count = len(SLICE_SHARES) * len(SLICE_LEVEL_LOSSES)
    findings = []
    for loss in SLICE_LEVEL_LOSSES:
        scores = sample.draw_scores(loss)
        for value in range(len(SLICE_SHARES)):
            inside, outside = (
                sample.measure_loss(scores, sample.references, m) for m in (values == value, values != value)
            )
            lower, upper = inside.compute_difference_bounds(outside, comparison_count)
            findings.append((lower > 0) | (upper < 0))
    return np.any(findings, axis=0).mean()


def measure_settled_rate(sample, loss):
    """Add the advised number of conversations to each inconclusive trial. Return NaN if hardly any is inconclusive."""
    scores = sample.draw_scores(loss)
    first_loss = sample.measure_loss(scores, sample.references)
    trials = np.flatnonzero(first_loss.decide_verdicts(ALLOWED_LOSS) == INCONCLUSIVE)
    if len(trials) < 0.05 * scores.shape[1]:
        return np.nan
    advised_counts = first_loss.estimate_further_conversations(ALLOWED_LOSS, sample.conversation_shape[0])[trials]
    pool = Sample(sample.design, ADVICE_POOL_SIZE, 1, sample.rng)
    cumulative_moments = compute_moments(pool, pool.draw_scores(loss))[:, :, 0].cumsum(axis=1)
    counts = np.minimum(advised_counts, ADVICE_POOL_SIZE // 2).astype(int)
    starts = sample.rng.integers(ADVICE_POOL_SIZE - counts)
    moments = compute_moments(sample, scores).sum(axis=1)[:, trials]
    moments += cumulative_moments[:, starts + counts] - cumulative_moments[:, starts]
    return np.mean(compute_loss_from_moments(*moments).decide_verdicts(ALLOWED_LOSS) != INCONCLUSIVE)


def compute_moments(sample, scores):
    """Return the sums of each conversation's scores and reference scores, and their three products."""
    starts = np.flatnonzero(np.diff(sample.indices, prepend=-1))
    score, reference = np.add.reduceat(scores, starts), np.add.reduceat(sample.references, starts)
    return np.array([score, reference, score**2, score * reference, reference**2])


def compute_loss_from_moments(score, reference, score_squares, products, reference_squares):
    """The closed form of the bootstrap's standard error, since every extended trial has another size."""
    ratio = score / reference
    residual_squares = np.maximum(score_squares - 2 * ratio * products + ratio**2 * reference_squares, 0)
    return RelativeLoss(1 - ratio, np.sqrt(residual_squares) / reference, reference**2 / reference_squares)


def main():
    print_header(
        "Scores",
        "Conversations",
        "Passes just beyond the allowed loss",
        "Unchanged system fails",
        "Null slice reported",
        "Advice settles (lowest)",
        "Passes at 1% loss",
    )
    for design in DESIGNS:
        for conversation_count in CONVERSATION_COUNTS:
            rng = create_rng("verdicts", design.name, conversation_count)
            sample = Sample(design, conversation_count, TRIAL_COUNT, rng)
            rates = (
                measure_verdict_rate(sample, LOSS_JUST_BEYOND, PASS),
                measure_baseline_failure_rate(sample),
                measure_null_slice_rate(sample),
                np.fmin.reduce([measure_settled_rate(sample, loss) for loss in ADVICE_LOSSES]),
                measure_verdict_rate(sample, 0.01, PASS),
            )
            print_row(design.name, conversation_count, *(f"{rate:.1%}" if np.isfinite(rate) else "–" for rate in rates))


if __name__ == "__main__":
    main()
