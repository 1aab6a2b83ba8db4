"""AUC, NTP and CES of plain curves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read_expected_values

from endow_exp import auc, ces, ntp
from endow_exp.analysis.curve_metrics import compute_ces

CURVE_POINTS = st.lists(
    st.tuples(st.floats(0.01, 2), st.floats(0, 1)), min_size=1, max_size=7, unique_by=lambda point: point[0]
)


@pytest.mark.shared
def test_auc_and_ntp_match_the_expected_values():
    for curve in read_expected_values("curves")["curves"]:
        actual = {"auc": auc(curve["wer"], curve["score"]), "ntp": ntp(curve["wer"], curve["lower"], curve["upper"])}
        expected = {name: curve["sorted_by_wer"][name] for name in actual}
        assert actual == pytest.approx(expected), curve["name"]


@pytest.mark.shared
def test_ces_matches_the_expected_values_on_the_included_levels():
    for case in read_expected_values("curves")["ces"]:
        uncleaned, cleaned = case["baseline"], case["cleaned"]
        actual = ces(uncleaned["wer"], uncleaned["score"], cleaned["wer"], cleaned["score"])
        wer_reductions = np.subtract(uncleaned["wer"], cleaned["wer"])[1:]
        if uncleaned["score"][0] == 0:
            expected = None
        elif (wer_reductions >= 0.001).all():
            expected = case["paper_ces_sign_corrected"]
        else:
            gains = np.subtract(cleaned["score"], uncleaned["score"])[1:] / uncleaned["score"][0]
            level_values = [
                gain / np.sqrt(reduction + 1e-6) if gain else 0
                for gain, reduction in zip(gains, wer_reductions, strict=True)
                if reduction >= 0.001 or gain == 0
            ]
            expected = np.mean(level_values) if level_values else None
        assert actual == pytest.approx(expected), case["name"]


@given(CURVE_POINTS, st.randoms(use_true_random=False))
def test_auc_and_ntp_are_invariant_to_level_order(points, rng):
    reference_point = (0, 0.9)
    wer, score = zip(reference_point, *sorted(points), strict=True)
    shuffled_wer, shuffled_score = zip(reference_point, *rng.sample(points, len(points)), strict=True)
    assert auc(shuffled_wer, shuffled_score) == pytest.approx(np.trapezoid(score, wer))
    assert ntp(shuffled_wer, shuffled_score, shuffled_score) == ntp(wer, score, score)


def test_undefined_ces_has_a_reason():
    rows = [np.array([row], dtype=float) for row in ([0, 0.2], [1, 0.5], [0, 0.3], [1, 0.8])]
    assert compute_ces(*rows) == (None, [1], "the cleaner lowers WER at no level")


@pytest.mark.parametrize(
    ("score", "message"),
    [
        ([1, 0.5, 0], "wer has 2 values, score has 3 values; expected lists of equal length"),
        ([1], r"score has shape \(1,\)"),
        ([1, np.nan], "score contains nan"),
    ],
)
def test_invalid_curve_is_rejected(score, message):
    with pytest.raises(ValueError, match=message):
        auc([0, 1], score)
