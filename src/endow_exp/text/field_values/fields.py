"""The definitions of fields, as `task.fields` gives them."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from endow_exp.core.errors import EndowError
from endow_exp.text.field_values import ValueType


def _format_boolean(choice: object) -> object:
    return str(choice).lower() if isinstance(choice, bool) else choice


class Field(BaseModel, extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True):
    type: ValueType = "text"
    question: str = ""
    """What the model is asked. By default, a question with the field's name."""
    choices: tuple[Annotated[str, BeforeValidator(_format_boolean)], ...] = ()
    """If not empty, the only valid values."""


def parse_fields(settings: Mapping[str, Any]) -> dict[str, Field]:
    """Each of `settings` is a type name, a list of choices, or a mapping with the attributes of `Field`."""
    if not settings:
        raise EndowError("task.fields is empty; name each field and its type, as in '+task.fields={amount: money}'")
    return {name: _parse_field(name, setting) for name, setting in settings.items()}


def _parse_field(name: str, setting: object) -> Field:
    if not isinstance(setting, dict):
        setting = {"choices": setting} if isinstance(setting, list) else {"type": setting}
    try:
        return Field.model_validate(setting)
    except ValidationError as error:
        details = error.errors()[0]
        raise EndowError(
            f"task.fields.{name} has the {details['loc'][0]} {details['input']!r} ({details['msg'].lower()}); "
            "give a type, a list of choices, or a mapping with type, question and choices"
        ) from error
