"""Scores that are not means over instances, and curves without transcripts."""

import numpy as np
import pandas as pd
import pytest

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.curve_resampler import CurveResampler, CurveRows
from endow_exp.text.error_rates import EditCounts

LEVELS = ["reference", "dry"]
WORD_COUNTS, ERROR_COUNTS = [10, 30, 60], [5, 3, 2]


def build_rows():
    rows = []
    for level in LEVELS:
        for index, word_count in enumerate(WORD_COUNTS):
            error_count = ERROR_COUNTS[index] if level == "dry" else 0
            counts = {"hits": word_count - error_count, "substitutions": error_count}
            rate = error_count / word_count
            ids = {"level": level, "conversation": f"call{index}", "instance": "0"}
            rows.append(ids | dict.fromkeys(EditCounts._fields, 0) | counts | {"rate": rate, "word_accuracy": 1 - rate})
    return CurveRows(LEVELS, pd.DataFrame(rows), pd.DataFrame(rows))


def create_resampler(rows, wer_average):
    definitions = {"error_rate": "wer", "wer_average": wer_average}
    return CurveResampler(rows, definitions, {"word_accuracy": 1.0}, [], lambda ids: Bootstrap(pd.factorize(ids)[0]))


@pytest.mark.parametrize(
    ("wer_average", "mask", "expected"),
    [
        ("corpus", [True, True, True], 1 - 10 / 100),
        ("corpus", [True, True, False], 1 - 8 / 40),
        ("conversation", [True, True, False], (0.5 + 0.9) / 2),
    ],
)
def test_word_accuracy_is_averaged_like_wer(wer_average, mask, expected):
    rows = build_rows()
    resampler = create_resampler(rows, wer_average)
    pivots = resampler.pivot_rows(rows)
    samples, _ = resampler.resample_scores(pivots, "word_accuracy", resampler.bootstrap, np.array(mask))
    assert samples[0] == pytest.approx([1, expected])
    is_empty_resample = resampler.bootstrap.weights[mask].sum(axis=0) == 0
    assert np.array_equal(np.isnan(samples[:, 1]), is_empty_resample)


def test_audio_input_has_scores_and_no_wer():
    rows = build_rows()
    rows = rows._replace(error_rates=rows.error_rates.query("level == 'reference'"), has_transcripts=False)
    resampler = create_resampler(rows, "conversation")
    (curve,) = resampler.resample_curves(resampler.pivot_rows(rows)).values()
    np.testing.assert_array_equal(curve.wer[0], [0, np.nan])
    assert np.isfinite(curve.score).all()
