"""The inputs and outputs of a `predict` function."""

import dataclasses
import enum

import numpy as np
import pandas as pd
import pydantic
import pytest

from endow_exp.core.errors import EndowError
from endow_exp.model.function import FunctionInput, MemoizedFunction
from endow_exp.model.function_outputs import list_outputs
from endow_exp.task.function_io import format_scalar


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (np.array([1.0, np.nan]), ["1", ""]),
        ([np.int64(7), np.bool_(True)], ["7", "true"]),
        (pd.Series(["a", None], index=[9, 3], dtype="string"), ["a", ""]),
        (pd.Categorical(["b", "a"]), ["b", "a"]),
        (iter([" a ", 2.5]), ["a", "2.5"]),
    ],
)
def test_outputs_become_cell_texts(result, expected):
    assert list(map(format_scalar, list_outputs(result, 2))) == expected


def test_data_frame_gives_a_dict_for_each_row():
    frame = pd.DataFrame({"amount": [3, None], "day": ["Monday", None]})
    assert list_outputs(frame, 2) == [{"amount": 3, "day": "Monday"}, {"amount": None, "day": None}]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("ab", "returned a str"),
        (None, "returned a NoneType"),
        ({"a", "b"}, "returned a set"),
        (["a"], "1 answers for 2 transcripts"),
        (np.eye(2), "a list as an answer"),
    ],
)
def test_invalid_result_is_an_error(result, message):
    with pytest.raises(EndowError, match=message):
        list(map(format_scalar, list_outputs(result, 2)))


def test_function_without_questions_parameter_reads_the_question_in_the_text():
    inputs = [FunctionInput("Ann: hello", "Who?"), FunctionInput("Ann: hello")]
    assert MemoizedFunction(list).compute_outputs(inputs) == ["Ann: hello\nQuestion: Who?", "Ann: hello"]


def test_models_dataclasses_and_enums_become_plain_values():
    card_type = enum.Enum("Card", {"DEBIT": "debit"})
    model = pydantic.create_model("Fields", card=card_type)(card="debit")
    record = dataclasses.make_dataclass("Fields", ["amount"])(np.nan)
    assert list_outputs([model, [record], card_type.DEBIT], 3) == [{"card": "debit"}, [{"amount": None}], "debit"]
