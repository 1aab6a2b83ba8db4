"""The non-inferiority test, against closed forms and in the simulation of benchmarks/verdicts.py."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import verdicts as simulation
from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.noninferiority import RelativeLoss
from endow_exp.core.hashing import create_rng


def measure_loss(scores, references, instances_per_conversation=1):
    scores, references = (np.array(values, dtype=float)[:, np.newaxis] for values in (scores, references))
    bootstrap = Bootstrap(np.arange(len(scores)) // instances_per_conversation)
    samples = bootstrap.average_instances(scores), bootstrap.average_instances(references)
    return RelativeLoss.from_samples(bootstrap, *samples, references)


@pytest.mark.parametrize(
    ("lost_count", "count", "expected"),
    [(0, 1, "inconclusive"), (0, 7, "inconclusive"), (0, 60, "inconclusive"), (0, 80, "pass"), (12, 16, "fail")],
)
def test_verdict_of_binary_scores(lost_count, count, expected):
    loss = measure_loss([0] * lost_count + [1] * (count - lost_count), [1] * count)
    assert loss.decide_verdicts(0.05).tolist() == [expected]


def test_many_instances_of_few_conversations_do_not_pass():
    assert measure_loss([1] * 600, [1] * 600, instances_per_conversation=50).decide_verdicts(0.05) == "inconclusive"


def test_instances_that_are_wrong_on_the_reference_are_no_evidence():
    scores = [1] * 10 + [0] * 190
    assert measure_loss(scores, scores).decide_verdicts(0.05) == "inconclusive"


def test_zero_reference_score_has_no_loss_and_no_advice():
    loss = measure_loss([0] * 9, [0] * 9)
    assert loss.decide_verdicts(0.05) == "inconclusive"
    assert np.isnan([loss.value, loss.estimate_further_conversations(0.05, 9)]).all()


def test_upper_bound_of_binary_scores_is_wilsons():
    _, upper = measure_loss([0] * 12 + [1] * 388, [1] * 400).compute_bounds()
    assert upper[0] == pytest.approx(stats.binomtest(12, 400).proportion_ci(method="wilson").high, abs=0.001)


@given(st.floats(-2, 1), st.floats(0, 1), st.floats(1, 1e6), st.integers(1, 100))
def test_bounds_contain_the_value_and_widen_with_the_correction(value, standard_error, sample_size, comparison_count):
    loss = RelativeLoss(*(np.array([number]) for number in (value, standard_error, sample_size)))
    (lower, upper), (wide_lower, wide_upper) = loss.compute_bounds(), loss.compute_bounds(comparison_count)
    assert wide_lower - 1e-9 <= lower <= value <= upper <= wide_upper + 1e-9


@pytest.mark.parametrize("design", simulation.DESIGNS, ids=lambda design: design.name)
def test_simulated_error_rates_are_within_their_limits(design):
    sample = simulation.Sample(design, 35, 150, create_rng("test", design.name))
    assert simulation.measure_verdict_rate(sample, simulation.LOSS_JUST_BEYOND, "pass") <= 0.05
    assert simulation.measure_baseline_failure_rate(sample) <= 0.05
    assert simulation.measure_null_slice_rate(sample) <= 0.06
    assert simulation.measure_settled_rate(sample, 0.02) >= 0.7
