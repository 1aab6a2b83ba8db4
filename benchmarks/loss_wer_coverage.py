"""Measures the coverage and the width of the interval of `loss_wer`, on the ladder alone and after refinement."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.measurement import print_header, print_row
from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.level_search import LevelSearch
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.core.dataset import DRY, REFERENCE
from endow_exp.core.hashing import create_rng
from endow_exp.noise.base import NoiseLevel
from endow_exp.noise.packet_loss import PacketLoss

INSTANCES_PER_CONVERSATION = 8
TRIAL_COUNT = 100
LOSS = 0.05
MAX_LEVELS = 6
LOSS_FUNCTIONS = {
    "Concave": lambda wer, knee: 0.5 * np.minimum(0.1 * (wer / knee) ** 3, 1),
    "Convex": lambda wer, knee: 0.5 * (1 - np.exp(-wer / knee)),
    "Sigmoid": lambda wer, knee: 0.5 * (expit((wer - knee) * 20) - expit(-knee * 20)),
    "Step": lambda wer, knee: 0.5 * (wer > knee),
}
"""The fraction of the reference score that the population has lost at a WER."""


class SimulatedStudy:
    """A sample of conversations that can be measured at any packet loss rate. Its ladder has 2 to 6 random rates."""

    def __init__(self, rng, bootstrap, loss_function):
        self._rng, self._bootstrap, self._loss_function = rng, bootstrap, loss_function
        self._knee, self._dry_wer = rng.uniform(0.1, 0.5), rng.uniform(0.02, 0.08)
        self._wer_factors = rng.uniform(0.7, 1.3, (bootstrap.conversation_count, 1))
        self._reference_accuracy = self._draw_for_conversations(0.6, 1)
        self._sensitivity = self._draw_for_conversations(0.2, 1.8)
        self._shared_latent = rng.random((bootstrap.instance_count, 1))
        self.noise = PacketLoss(rng.uniform(0.02, 0.8, rng.integers(2, 7)).round(3).tolist())
        self.ladder = {DRY: None} | {level.name: level for level in self.noise.ladder()}
        self.population_loss_wer = brentq(lambda wer: loss_function(wer, self._knee) - LOSS, 0, 1)

    def measure_levels(self, levels):
        rates = np.array([level.value if level else 0 for level in levels.values()])
        wers = np.append(0, self._dry_wer + (1 - self._dry_wer) * rates)
        probability = self._reference_accuracy * (1 - self._sensitivity * self._loss_function(wers, self._knee))
        is_independent = self._rng.random(probability.shape) < 0.3 * wers
        latent = np.where(is_independent, self._rng.random(probability.shape), self._shared_latent)
        wer = self._bootstrap.average_conversations(wers * self._wer_factors)
        score = self._bootstrap.average_instances((latent < probability).astype(float))
        return ResampledCurve([REFERENCE, *levels], wer, score, [], 1, self._bootstrap)

    def refine_curve(self, curve, max_levels):
        """Return the refined curve, and why the search stopped."""
        search = LevelSearch(self.noise, self.ladder, LOSS, max_levels)
        while isinstance(step := search.add_next_level(curve), NoiseLevel):
            curve = curve.append_levels(self.measure_levels({step.name: step}))
        return curve, step

    def _draw_for_conversations(self, low, high):
        values = self._rng.uniform(low, high, (self._bootstrap.conversation_count, 1))
        return np.repeat(values, INSTANCES_PER_CONVERSATION, axis=0)


def create_bootstrap(conversation_count):
    return Bootstrap(np.repeat(np.arange(conversation_count), INSTANCES_PER_CONVERSATION))


def run_trial(study):
    """Return the coverage and the width on the ladder, the same after refinement, and the number of added levels."""
    ladder_curve = study.measure_levels(study.ladder)
    refined_curve, _ = study.refine_curve(ladder_curve, MAX_LEVELS)
    outcome = []
    for curve in (ladder_curve, refined_curve):
        estimate = curve.estimate_loss_wer(LOSS)
        is_covered = estimate.lower <= study.population_loss_wer <= estimate.upper
        outcome += [is_covered, min(estimate.upper, 1) - estimate.lower]
    return [*outcome, len(refined_curve.levels) - len(ladder_curve.levels)]


def measure_loss_wer_coverage():
    print_header("loss_wer: conversations", "Curve", "Ladder: coverage (width)", "Refined", "Levels added")
    for conversation_count in (12, 35, 500):
        rng, bootstrap = create_rng("loss_wer coverage", conversation_count), create_bootstrap(conversation_count)
        for name, loss_function in LOSS_FUNCTIONS.items():
            outcomes = [run_trial(SimulatedStudy(rng, bootstrap, loss_function)) for _ in range(TRIAL_COUNT)]
            coverage, width, refined_coverage, refined_width, level_count = np.mean(outcomes, axis=0)
            cells = f"{coverage:.1%} ({width:.3f})", f"{refined_coverage:.1%} ({refined_width:.3f})"
            print_row(conversation_count, name, *cells, f"{level_count:.1f}")


if __name__ == "__main__":
    measure_loss_wer_coverage()
