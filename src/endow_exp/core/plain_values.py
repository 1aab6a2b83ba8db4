"""Converts the values of NumPy, torch and pandas to plain Python values."""

import math
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class ArrayLike(Protocol):
    """An array or a scalar of NumPy or torch, or a pandas series."""

    def tolist(self) -> Any: ...


def convert_to_plain_value(value: object) -> object:
    """Return a copy of `value` without array types, and with None for each missing value."""
    import pandas as pd

    if isinstance(value, ArrayLike):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: convert_to_plain_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(convert_to_plain_value, value))
    if value is pd.NA or value is pd.NaT or (isinstance(value, float) and math.isnan(value)):
        return None
    return value
