"""Validates the result of a `predict` function."""

import dataclasses
from collections.abc import Iterable, Mapping, Set
from enum import Enum

from pydantic import BaseModel

from endow_exp.core.errors import EndowError
from endow_exp.core.plain_values import ArrayLike, convert_to_plain_value


def list_outputs(result: object, expected_count: int) -> list[object]:
    """Return the answers in `result`: a list, array, series or iterator, or a data frame with a row for each."""
    import pandas as pd

    if isinstance(result, pd.DataFrame):
        result = result.to_dict("records")
    elif isinstance(result, ArrayLike):
        result = result.tolist()
    if isinstance(result, str | bytes | Mapping | Set) or not isinstance(result, Iterable):
        raise EndowError(
            f"predict returned a {type(result).__name__}; it gets a list of transcripts, "
            "and must return a list with one answer for each"
        )
    outputs = [convert_to_plain_value(_convert_structured_output(output)) for output in result]
    if len(outputs) != expected_count:
        raise EndowError(
            f"predict returned {len(outputs)} answers for {expected_count} transcripts; return one for each, in order"
        )
    return outputs


def _convert_structured_output(output: object) -> object:
    """Replace each Pydantic model or dataclass instance with a dict, and each enum member with its value."""
    if isinstance(output, BaseModel):
        output = output.model_dump()
    elif dataclasses.is_dataclass(output) and not isinstance(output, type):
        output = dataclasses.asdict(output)
    if isinstance(output, Mapping):
        return {key: _convert_structured_output(value) for key, value in output.items()}
    if isinstance(output, list | tuple):
        return list(map(_convert_structured_output, output))
    return output.value if isinstance(output, Enum) else output
