"""Numbers and amounts of money."""

import re
from decimal import Decimal
from typing import NamedTuple

from endow_exp.text.normalization import normalize_pair
from endow_exp.text.normalization.quantities import UNITS

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_CENTS = "¢"
_OTHER_CURRENCY_CODES = ("aud", "brl", "cad", "chf", "cny", "czk", "dkk", "huf", "mxn", "nok", "nzd", "sek", "zar")


class _Quantity(NamedTuple):
    value: Decimal
    unit: str
    """Empty if the text states none."""


def is_same_quantity(expected: str, actual: str, language: str) -> bool:
    """Units are compared only if both texts state one."""
    first, second = map(_parse_quantity, normalize_pair(expected, actual, language))
    if first is None or second is None:
        return False
    return first.value == second.value and (first.unit == second.unit or not first.unit or not second.unit)


def _parse_quantity(normalized_text: str) -> _Quantity | None:
    tokens = normalized_text.split()
    numbers = {token for token in tokens if any(map(str.isdigit, token))}
    if len(numbers) != 1 or not _NUMBER.fullmatch(number := numbers.pop()):
        return None
    units = [token for token in tokens if token in UNITS or token in _OTHER_CURRENCY_CODES]
    if _CENTS in units:
        return _Quantity(Decimal(number) / 100, "")
    return _Quantity(Decimal(number), units[0] if units else "")
