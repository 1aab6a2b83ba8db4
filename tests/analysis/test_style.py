import math

import pytest

from endow_exp.analysis.style import format_interval


@pytest.mark.parametrize(
    ("estimate", "magnitude", "expected"),
    [
        ((0, 0, 45.926), 100, "0.0 [0.0, 45.9]"),
        ((12.34, 9.87, 15), None, "12.3 [9.9, 15.0]"),
        ((-0.0001, -0.25, math.inf), None, "0.000 [-0.250, ∞]"),
        ((0.5, math.nan, math.nan), None, "0.500"),
    ],
)
def test_interval_decimals_follow_the_magnitude(estimate, magnitude, expected):
    assert format_interval(*estimate, magnitude=magnitude) == expected
