import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from endow_exp.analysis.pivot import LevelPivot, build_id_index
from endow_exp.core.errors import EndowError

LEVELS = ["reference", "dry"]
ROWS = [
    ("reference", "call", "q1", 1),
    ("reference", "call", "q2", 2),
    ("reference", "meeting", "q1", 3),
    ("dry", "call", "q1", 4),
    ("dry", "call", "q2", 5),
    ("dry", "meeting", "q1", 6),
]


def pivot_scores(rows, reference_rows):
    columns = ["level", "conversation", "instance", "score"]
    ids = build_id_index(pd.DataFrame(reference_rows, columns=columns), ["conversation", "instance"])
    return LevelPivot(pd.DataFrame(rows, columns=columns), ids, LEVELS).get_matrix("score").tolist()


@given(st.permutations(ROWS))
def test_matrix_is_invariant_to_row_order(rows):
    assert pivot_scores(rows, ROWS[:3]) == [[1, 4], [2, 5], [3, 6]]


def test_repeated_ids_are_matched_in_order_of_occurrence():
    rows = [(level, "call", "q1", score) for level, _, _, score in ROWS]
    assert pivot_scores(rows, rows[:3]) == [[1, 4], [2, 5], [3, 6]]


@pytest.mark.parametrize("last_rows", [[], [ROWS[0]], [("dry", "meeting", "q9", 6)], [("0dB", "meeting", "q1", 6)]])
def test_missing_or_unexpected_row_is_rejected(last_rows):
    with pytest.raises(EndowError, match="one row for each of 2 levels and 3 instance IDs"):
        pivot_scores([*ROWS[:-1], *last_rows], ROWS[:3])
