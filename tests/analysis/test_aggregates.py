"""Corpus error rates and macro-F1, compared with independent libraries."""

import jiwer
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.error_rates import resample_error_rates
from endow_exp.analysis.macro_f1 import NO_LABEL, resample_macro_f1
from endow_exp.analysis.pivot import LevelPivot, build_id_index
from endow_exp.core.hashing import create_rng
from endow_exp.text.error_rates import count_edits

REFERENCES = ["yes", "no", "please move my booking to the late train", "thanks", "the red door is shut", "hello there"]
HYPOTHESES = ["yet", "no no", "please move my booking to the late train", "", "the bed door shut", "hello there"]


@pytest.mark.parametrize("measure", [jiwer.wer, jiwer.cer, jiwer.mer, jiwer.wil])
def test_resampled_corpus_error_rates_match_jiwer(measure):
    rows = pd.DataFrame(map(count_edits, REFERENCES, HYPOTHESES, strict=True))
    rows = rows.assign(level="dry", conversation=REFERENCES)
    pivot = LevelPivot(rows, build_id_index(rows, ["conversation"]), ["dry"])
    bootstrap = Bootstrap(np.arange(len(rows)))
    samples = resample_error_rates(pivot, measure.__name__, "corpus", bootstrap)
    for resample_index in (0, 1, 2, 1999):
        weights = bootstrap.weights[:, resample_index]
        expected = measure(np.repeat(REFERENCES, weights).tolist(), np.repeat(HYPOTHESES, weights).tolist())
        assert samples[resample_index, 0] == pytest.approx(expected)


@pytest.mark.parametrize(("label_set", "labels"), [("present", range(4)), ("all", range(6))])
def test_resampled_macro_f1_matches_scikit_learn(label_set, labels):
    rng, conversation_indices = create_rng(3), np.arange(80) // 8
    references, predictions = rng.integers(4, size=80), rng.integers(NO_LABEL, 5, size=80)
    bootstrap = Bootstrap(conversation_indices)
    samples = resample_macro_f1(bootstrap, references, predictions, np.ones(80, dtype=bool), 6, label_set).samples
    expected = {}
    for resample_index in (0, 1, 1999):
        weights = bootstrap.weights[conversation_indices, resample_index]
        expected[resample_index] = f1_score(
            references, predictions, labels=labels, average="macro", sample_weight=weights, zero_division=0
        )
    assert samples[0] == pytest.approx(expected[0])
    # The resamples are recentered, so only their differences are comparable.
    assert samples[1999] - samples[1] == pytest.approx(expected[1999] - expected[1])


def test_macro_f1_with_one_instance_per_label_covers_the_population_value():
    references = np.arange(60)
    # Each label has recall 0.5 and precision 1, so the population's F1 is 2/3.
    predictions = np.where(references % 2, references, NO_LABEL)
    bootstrap = Bootstrap(references)
    samples, bias_bound = resample_macro_f1(bootstrap, references, predictions, np.ones(60, dtype=bool), 60, "present")
    assert (samples[0], samples[1:].mean(), samples[0] + bias_bound) == pytest.approx((0.5, 0.5, 2 / 3))
