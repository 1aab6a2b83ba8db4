"""The warning that a model does not beat the majority-class baseline."""

from types import SimpleNamespace

import numpy as np
import pytest

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.findings import describe_scores_near_baseline
from endow_exp.analysis.resampled_curve import ResampledCurve


@pytest.mark.parametrize(("primary_metric", "expected_count"), [("accuracy", 0), ("absent_accuracy", 1)])
def test_perfect_baseline_is_reported_only_for_the_primary_metric(primary_metric, expected_count):
    bootstrap = Bootstrap(np.arange(20))
    scores = bootstrap.average_instances(np.ones((20, 1)))
    curve = ResampledCurve(["reference"], np.zeros_like(scores), scores, [20], 1.0, bootstrap)
    study = SimpleNamespace(
        models=["perfect"],
        metrics=["accuracy", "absent_accuracy"],
        primary_metric=primary_metric,
        record=SimpleNamespace(trivial_scores={"accuracy": 0.3, "absent_accuracy": 1.0}),
        get_uncleaned_curve=lambda model, metric: curve,
    )
    assert len(list(describe_scores_near_baseline(study))) == expected_count
