"""The search for levels near the loss point, on curves whose loss point is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.level_search import LevelSearch, StopReason
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.noise.additive import AdditiveNoise, create_snr_level
from endow_exp.noise.base import NoiseLevel
from endow_exp.noise.packet_loss import PacketLoss
from endow_exp.noise.telephone import Telephone

LOSS = 0.05
DRY_WER = 0.04
BOOTSTRAP = Bootstrap(np.arange(200))


def measure_step_curve(levels, step_wer, bootstrap):
    """A level's WER is its loss rate plus `DRY_WER`. Half of the instances fail above `step_wer`."""
    wers = np.array([0, *(DRY_WER + (level.value if level else 0) for level in levels.values())])
    is_fragile = np.arange(bootstrap.instance_count)[:, None] % 2 == 0
    score = bootstrap.average_instances(1.0 - (is_fragile & (wers > step_wer)))
    return ResampledCurve(["reference", *levels], np.tile(wers, (len(score), 1)), score, [], 1, bootstrap)


def search_step_curve(step_wer, max_levels=10, noise=None, bootstrap=BOOTSTRAP):
    """Return the added levels, the reason for stopping, and the final estimate of the loss point."""
    ladder = {"dry": None} | {level.name: level for level in PacketLoss([0.2, 0.6]).ladder()}
    search = LevelSearch(noise or PacketLoss([0.2, 0.6]), ladder, LOSS, max_levels)
    curve = measure_step_curve(ladder, step_wer, bootstrap)
    while isinstance(step := search.add_next_level(curve), NoiseLevel):
        curve = curve.append_levels(measure_step_curve({step.name: step}, step_wer, bootstrap))
    return curve.levels[1 + len(ladder) :], step, curve.estimate_loss_wer(LOSS)


@pytest.mark.parametrize("step_wer", [0.1, 0.37, 0.8], ids=["before the ladder", "inside it", "beyond it"])
def test_search_converges_on_the_loss_point(step_wer):
    added_levels, reason, estimate = search_step_curve(step_wer)
    assert reason is StopReason.CONVERGED
    assert len(set(added_levels)) == len(added_levels) <= 6
    assert estimate.lower <= step_wer <= estimate.upper <= estimate.lower + 0.01


def test_search_stops_at_max_levels():
    added_levels, reason, estimate = search_step_curve(0.37, max_levels=2)
    assert (added_levels, reason) == (["loss40", "loss30"], StopReason.MAX_LEVELS)
    assert (estimate.lower, estimate.upper) == pytest.approx((0.34, 0.44))


@pytest.mark.parametrize(
    ("arguments", "expected_reason"),
    [
        ({"step_wer": 0.02}, StopReason.LOST_WHEN_DRY),
        ({"step_wer": 0.37, "noise": Telephone(["gsm"])}, StopReason.NO_LEVEL),
        ({"step_wer": 0.37, "bootstrap": Bootstrap(np.arange(1))}, StopReason.NO_INTERVAL),
    ],
)
def test_search_adds_no_level_that_cannot_help(arguments, expected_reason):
    added_levels, reason, _ = search_step_curve(**arguments)
    assert (added_levels, reason) == ([], expected_reason)


@pytest.mark.parametrize(
    ("milder", "harsher", "expected_name"),
    [
        (5, 0, "2.5dB"),
        (0.1, -0.1, "0dB"),
        (None, 10, "20dB"),
        (-10, None, "-15dB"),
        (0.1, 0, None),
        (None, 40, None),
        (-25, None, None),
    ],
)
def test_snr_between_two_levels(milder, harsher, expected_name):
    neighbors = [None if snr is None else create_snr_level(snr) for snr in (milder, harsher)]
    level = AdditiveNoise([0]).create_level_between(*neighbors)
    assert (level and level.name) == expected_name


@given(st.lists(st.floats(0.0001, 0.9999), min_size=2, max_size=2, unique=True))
def test_loss_rate_lies_strictly_between_its_neighbors(rates):
    noise = PacketLoss(rates)
    milder, harsher = noise.ladder()
    level = noise.create_level_between(milder, harsher)
    assert milder.value < level.value < harsher.value if level else harsher.value - milder.value <= 0.0011
