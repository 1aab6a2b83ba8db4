"""OpenAI-style tool schemas, and the matching of arguments by their JSON Schema."""

from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from endow_exp.core.errors import EndowError
from endow_exp.core.files import parse_json, read_text
from endow_exp.text.field_values import ValueMatcher, ValueType

type Schema = dict[str, Any]
type ToolSource = str | list[Any] | None
"""The path of a JSON file, or its content."""

_TYPES_BY_FORMAT: dict[str, ValueType] = {"money": "money", "date": "date", "time": "time", "phone": "phone"}
_MAX_SCHEMA_DEPTH = 8
"""Ends the expansion of a recursive schema. Deeper values are matched as text."""


class _Parameters(BaseModel, defer_build=True):
    properties: dict[str, Schema] = {}


class _Function(BaseModel, defer_build=True):
    name: str = Field(min_length=1)
    parameters: _Parameters | None = None


def load_functions(source: ToolSource) -> dict[str, Schema]:
    """Return the `function` object of each tool by name. A tool may be that object, with or without its wrapper."""
    if not source:
        raise EndowError("task.tools is not set; set it to a JSON file with a list of OpenAI-style tool schemas")
    origin = source if isinstance(source, str) else "task.tools"
    document = parse_json(read_text(Path(source).expanduser()), source) if isinstance(source, str) else source
    tools = document.get("tools", [document]) if isinstance(document, dict) else document
    if not isinstance(tools, list) or not tools:
        raise EndowError(f"{origin} has no list of tools; give a JSON list of OpenAI-style tool schemas")
    functions = {}
    for number, tool in enumerate(tools, 1):
        function = tool.get("function", tool) if isinstance(tool, dict) else tool
        try:
            name = _Function.model_validate(function).name
        except ValidationError as error:
            details = error.errors()[0]
            cause = f"{'.'.join(map(str, details['loc']))}: {details['msg'].lower()}"
            raise EndowError(f"{origin}: tool {number} is not a function schema ({cause}); correct it") from error
        if name in functions:
            raise EndowError(f"{origin} has two functions named {name}; rename one")
        functions[name] = {key: value for key, value in function.items() if key != "type"}
    return functions


def get_parameters(function: Schema) -> dict[str, Schema]:
    """Return the schema of each parameter, with local references and nullable unions resolved."""
    root = function.get("parameters") or {}
    return {name: _resolve_schema(schema, root) for name, schema in root.get("properties", {}).items()}


def get_value_type(schema: Schema) -> ValueType:
    if schema.get("format") in _TYPES_BY_FORMAT:
        return _TYPES_BY_FORMAT[schema["format"]]
    return "number" if schema.get("type") in ("number", "integer") else "text"


def is_absent(value: object) -> bool:
    return value in (None, "", [], {})


def format_value(value: object) -> str:
    """Return a JSON scalar as text. A number has no exponent."""
    if isinstance(value, float):
        return f"{Decimal(str(value)).normalize():f}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_same_argument(schema: Schema, expected: Any, actual: Any, matcher: ValueMatcher) -> bool:
    """An absent value equals the schema's `default`. Arrays are compared in order, and objects by key."""
    expected, actual = (schema.get("default") if is_absent(value) else value for value in (expected, actual))
    if is_absent(expected) or is_absent(actual):
        return is_absent(expected) and is_absent(actual)
    if isinstance(expected, list) and isinstance(actual, list):
        pairs = zip(expected, actual, strict=False)
        item_schema = schema.get("items", {})
        return len(expected) == len(actual) and all(is_same_argument(item_schema, *pair, matcher) for pair in pairs)
    if isinstance(expected, dict) and isinstance(actual, dict):
        properties = schema.get("properties", {})
        return all(
            is_same_argument(properties.get(key, {}), expected.get(key), actual.get(key), matcher)
            for key in expected | actual
        )
    if isinstance(expected, list | dict) or isinstance(actual, list | dict):
        return False
    if type(expected) in (int, float) and type(actual) in (int, float):
        return bool(expected == actual)
    return matcher.is_match(get_value_type(schema), format_value(expected), format_value(actual))


def _resolve_schema(schema: object, root: Schema, depth: int = 0) -> Schema:
    if not isinstance(schema, dict) or depth > _MAX_SCHEMA_DEPTH:
        return {}
    resolved = dict(schema)
    if reference := resolved.pop("$ref", None):
        definitions = root.get("$defs") or root.get("definitions") or {}
        return _resolve_schema(definitions.get(str(reference).rpartition("/")[2]), root, depth + 1) | resolved
    alternatives = [option for option in resolved.get("anyOf", []) if option != {"type": "null"}]
    if len(alternatives) == 1:
        return _resolve_schema(alternatives[0], root, depth + 1) | resolved
    if isinstance(resolved.get("type"), list):
        resolved["type"] = next((name for name in resolved["type"] if name != "null"), "null")
    if "items" in resolved:
        resolved["items"] = _resolve_schema(resolved["items"], root, depth + 1)
    if isinstance(resolved.get("properties"), dict):
        children = resolved["properties"].items()
        resolved["properties"] = {name: _resolve_schema(child, root, depth + 1) for name, child in children}
    return resolved
