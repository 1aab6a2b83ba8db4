"""The confidence intervals of the bootstrap and of a curve's statistics."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.resampled_curve import ResampledCurve
from endow_exp.core.hashing import create_rng


def create_curve(wers, scores):
    """`scores` has one row per conversation. `wers` has the same shape, or is one row that they share."""
    scores = np.asarray(scores, dtype=float)
    bootstrap = Bootstrap(np.arange(len(scores)))
    wer = bootstrap.average_conversations(np.broadcast_to(wers, scores.shape))
    return ResampledCurve([], wer, bootstrap.average_instances(scores), [], 1, bootstrap)


def test_interval_over_instances_matches_the_t_interval():
    values = create_rng(1).random(60)
    bootstrap = Bootstrap(np.arange(60) // 10, by_instance=True)
    estimate = bootstrap.estimate_t_interval(bootstrap.average_instances(values[:, None])[:, 0])
    expected = stats.t.interval(0.95, 59, values.mean(), stats.sem(values))
    assert (estimate.lower, estimate.upper) == pytest.approx(expected, abs=0.004)


def test_duplicate_instances_do_not_narrow_the_interval():
    def compute_margin(copy_count):
        bootstrap = Bootstrap(np.repeat(np.arange(12), copy_count))
        values = np.repeat(create_rng(2).random(12), copy_count)
        return bootstrap.compute_margin(bootstrap.average_instances(values[:, None]))

    assert compute_margin(1) == pytest.approx(compute_margin(30))


def test_too_few_conversations_produce_a_warning():
    assert "resample instances" in Bootstrap(np.arange(40) // 20).warning
    assert not Bootstrap(np.arange(40) // 4).warning


@pytest.mark.parametrize(("unit_count", "expected_sign"), [(2, 0), (5, 0), (6, 1)])
def test_constant_difference_is_significant_from_six_units(unit_count, expected_sign):
    bootstrap = Bootstrap(np.arange(unit_count))
    samples = bootstrap.average_instances(np.full((unit_count, 1), 0.7))
    assert bootstrap.estimate_difference(samples[:, 0], 1).sign == expected_sign
    assert (samples[0] > bootstrap.compute_simultaneous_margins(samples)).item() == bool(expected_sign)


def test_paired_ntp_detects_a_drop_within_overlapping_bands():
    wers = np.array([0, 0.2, 0.4, 0.8])
    scores = create_rng(4).uniform(0.2, 1, size=(30, 1)) - 0.1 * wers + create_rng(5).normal(0, 0.01, size=(30, 4))
    curve = create_curve(wers, scores)
    assert curve.estimate_ntp().value == np.inf
    assert curve.estimate_paired_ntp().value < 0.2
    loss_wer = curve.estimate_loss_wer(0.05)
    assert loss_wer.lower < 0.5 * scores[:, 0].mean() < loss_wer.upper


@pytest.mark.parametrize("score", [0, 1])
def test_perfect_or_zero_score_has_the_clopper_pearson_interval(score):
    curve = create_curve([0, 0.5], np.full((10, 2), score))
    expected = stats.binomtest(10 * score, 10).proportion_ci()
    assert [bound[0, 0] for bound in curve.confidence_band] == pytest.approx(list(expected))
    auc = curve.estimate_auc()
    assert (auc.lower, auc.upper) == pytest.approx([0.5 * bound for bound in expected])
    gain = curve.bootstrap.estimate_difference(curve.compute_gain(curve), 1)
    assert gain.lower < gain.value == 0 < gain.upper


def test_auc_interval_includes_the_sampling_error_of_the_wer_range():
    # With a perfect score, the AUC equals the WER range, whose population value is 0.2. The measured range is lower
    # in half of the samples, so an interval that is clipped to it has a coverage of 50%.
    rng, trial_count = create_rng(6), 200
    covered_count = 0
    for _ in range(trial_count):
        wers = np.column_stack([np.zeros(10), rng.uniform(0.1, 0.3, 10)])
        curve = create_curve(wers, np.ones((10, 2)))
        auc = curve.estimate_auc()
        covered_count += auc.lower <= 0.2 <= auc.upper
        assert auc.value < auc.upper <= wers.max()
    assert covered_count / trial_count >= 0.95


@pytest.mark.parametrize(("instance_count", "expected_lower"), [(10, 0), (200, 0.1)])
def test_loss_wer_interval_spans_the_gap_between_levels(instance_count, expected_lower):
    curve = create_curve([0, 0.6, 0.1, 0.9], np.tile([1, 0, 1, 0], (instance_count, 1)))
    assert curve.estimate_loss_wer(0.05) == pytest.approx((0.125, expected_lower, 0.6))


def test_ntp_interval_of_identical_conversations_spans_the_adjacent_levels():
    curve = create_curve([0, 0.1, 0.3, 0.6], np.tile([1, 1, 0, 0], (8, 1)))
    for estimate in (curve.estimate_ntp(), curve.estimate_paired_ntp()):
        assert (estimate.lower, estimate.upper) == pytest.approx((0.1, 0.3))


def test_unreached_loss_wer_has_only_a_lower_bound():
    curve = create_curve([0, 0.2, 0.5], np.ones((200, 3)))
    assert curve.estimate_loss_wer(0.05) == pytest.approx((np.inf, 0.5, np.inf))


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from([0, 0.5, 1]), min_size=3, max_size=3), min_size=2, max_size=12),
    st.tuples(st.floats(0.01, 1), st.floats(0.01, 1)),
)
def test_intervals_contain_their_estimates_and_stay_within_range(scores, level_wers):
    curve = create_curve([0, *level_wers], scores)
    lower, upper = (bound[0] for bound in curve.confidence_band)
    assert (np.diff([np.zeros(3), lower, curve.score[0], upper, np.ones(3)], axis=0) >= 0).all()
    assert (lower < upper).all()
    for estimate, minimum, maximum in [
        (curve.estimate_auc(), 0, max(level_wers) + 1e-9),
        (curve.estimate_ntp(), 0, np.inf),
        (curve.estimate_paired_ntp(), 0, np.inf),
        (curve.estimate_loss_wer(0.05), 0, np.inf),
        (curve.bootstrap.estimate_difference(curve.score[:, 1] - curve.score[:, 0], 1), -1, 1),
    ]:
        assert minimum <= estimate.lower <= estimate.value <= estimate.upper <= maximum
