"""Validates the gold values of one field or argument, before any model is called."""

from collections.abc import Sequence
from typing import NamedTuple

from endow_exp.core.errors import EndowError
from endow_exp.text.field_values import ValueMatcher, dates
from endow_exp.text.field_values.fields import Field


class GoldValue(NamedTuple):
    text: str
    origin: str


def resolve_gold_values(
    name: str, definition: Field, values: Sequence[GoldValue], matcher: ValueMatcher
) -> dict[str, str]:
    """Map the text of each of `values` to the reference to store, in which a date has only one reading."""
    origins = {value.text: value.origin for value in reversed(values)}
    for text, origin in reversed(origins.items()):
        if not matcher.is_valid(definition.type, text):
            raise EndowError(
                f"{origin}: {name} is '{text[:60]}', which is not one {definition.type} value; "
                "correct it, leave it empty if it is absent, or change its type"
            )
        if definition.choices and not any(matcher.is_match(definition.type, item, text) for item in definition.choices):
            choices = ", ".join(definition.choices)
            raise EndowError(f"{origin}: {name} is '{text[:60]}', but its choices are {choices}; correct either")
    if definition.type == "date":
        return _resolve_dates(name, origins, matcher)
    return {text: text for text in origins}


def _resolve_dates(name: str, origins: dict[str, str], matcher: ValueMatcher) -> dict[str, str]:
    """Without `task.date_order`, a column's order is the only one in which all of its dates are valid."""
    orders = (matcher.date_order,) if matcher.date_order else dates.DATE_ORDERS
    readings = [{text: dates.parse_date(text, matcher.language, order) for text in origins} for order in orders]
    complete_readings = [reading for reading in readings if all(reading.values())]
    if not complete_readings:
        text = next(text for text, date in readings[0].items() if date is None)
        raise EndowError(
            f"{origins[text]}: {name} is '{text}', which is not in {orders[0]} order; write the dates as YYYY-MM-DD"
        )
    for text in reversed(origins):
        if complete_readings[0][text] != complete_readings[-1][text]:
            raise EndowError(
                f"{origins[text]}: the {name} '{text}' is ambiguous; "
                "set task.date_order to day_first or month_first, or write the dates as YYYY-MM-DD"
            )
    return {text: date.format_text() for text, date in complete_readings[0].items() if date}
