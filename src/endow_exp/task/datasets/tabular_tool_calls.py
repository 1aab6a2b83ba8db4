"""Function calling with the user's gold calls."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from endow_exp.core.dataset import Dataset, Instance
from endow_exp.core.errors import EndowError
from endow_exp.core.files import parse_json
from endow_exp.task.datasets.gold_table import GoldTableTask
from endow_exp.task.datasets.gold_values import GoldValue, resolve_gold_values
from endow_exp.task.table.rows import EMPTY_CELL, Row
from endow_exp.task.tool_calling import ToolCallTask
from endow_exp.text.field_values import ValueMatcher, is_absence_marker
from endow_exp.text.field_values.fields import Field
from endow_exp.text.tool_calls import NO_CALL, ToolCall
from endow_exp.text.tool_schemas import Schema, format_value, get_parameters, get_value_type, is_absent


@dataclass(kw_only=True)
class TabularToolCallTask(GoldTableTask, ToolCallTask):
    """The gold columns are `function`, and either `arguments` as a JSON object or a column for each argument."""

    component_id = "ToolCall"

    def load_dataset(self, path: Path) -> Dataset:
        argument_names = {name for parameters in self._parameters.values() for name in parameters}
        if not self.gold:
            argument_names -= {"text", "speaker", "conversation", "audio", "start", "end"}
        gold_rows = self.read_gold_rows(path, ["function"], ["arguments", *sorted(argument_names)])
        calls = [self._read_call(row, argument_names) for _, row in gold_rows]
        self._resolve_arguments(calls, [row.origin for _, row in gold_rows])
        return Dataset(
            tuple(
                replace(conversation, instances=(Instance(conversation.id, (call.format_json(),)),))
                for (conversation, _), call in zip(gold_rows, calls, strict=True)
            )
        )

    def _read_call(self, row: Row, argument_columns: set[str]) -> ToolCall:
        name = self.column_reader.read_text(row, "function")
        if is_absence_marker(name, tuple(self.functions)):
            return NO_CALL
        if name not in self.functions:
            raise EndowError(f"{row.origin}: task.tools has no function '{name}'; correct the name, or add its schema")
        parameters = self._parameters[name]
        arguments = self._read_json(row, "arguments") or {
            parameter: self._read_argument(row, parameter, schema)
            for parameter, schema in parameters.items()
            if parameter in argument_columns
        }
        if not isinstance(arguments, dict):
            raise EndowError(f'{row.origin}: arguments is not a JSON object; write it as {{"name": "value"}}')
        arguments = {parameter: value for parameter, value in arguments.items() if not is_absent(value)}
        if unknown_names := set(arguments) - set(parameters):
            raise EndowError(
                f"{row.origin}: {name} has no parameter '{min(unknown_names)}' in task.tools; correct either"
            )
        for parameter in (self.functions[name].get("parameters") or {}).get("required", []):
            if parameter not in arguments and not self._has_column(row, parameter, "arguments"):
                raise EndowError(
                    f"{row.origin}: {name} requires {parameter}; add it as a column, or add an arguments column"
                )
        return ToolCall(name, arguments)

    def _has_column(self, row: Row, *alternatives: str) -> bool:
        return any(self.get_column_key(column) in row.cells for column in alternatives)

    def _read_argument(self, row: Row, name: str, schema: Schema) -> Any:
        if schema.get("type") in ("array", "object"):
            return self._read_json(row, name)
        text = self.column_reader.read_text(row, name)
        return None if is_absence_marker(text, tuple(map(str, schema.get("enum", [])))) else text

    def _read_json(self, row: Row, column: str) -> Any:
        structure = row.cells.get(self.get_column_key(column), EMPTY_CELL).structure
        if structure is not None:
            return structure
        text = self.column_reader.read_text(row, column)
        return parse_json(text, f"{row.origin}: {column}") if text else None

    def _resolve_arguments(self, calls: list[ToolCall], origins: list[str]) -> None:
        """Validate the scalar arguments of `calls`, and rewrite each date in place so that it has one reading."""
        indices_by_parameter = defaultdict(list)
        for index, call in enumerate(calls):
            for name, value in call.arguments.items():
                if not isinstance(value, list | dict):
                    indices_by_parameter[call.name or "", name].append(index)
        matcher = ValueMatcher(self.language, self.date_order)
        for (function_name, name), indices in indices_by_parameter.items():
            definition = Field(type=get_value_type(self._parameters[function_name][name]))
            values = [GoldValue(format_value(calls[index].arguments[name]), origins[index]) for index in indices]
            references = resolve_gold_values(name, definition, values, matcher)
            if definition.type == "date":
                for index, value in zip(indices, values, strict=True):
                    calls[index].arguments[name] = references[value.text]

    @cached_property
    def _parameters(self) -> dict[str, dict[str, Schema]]:
        return {name: get_parameters(function) for name, function in self.functions.items()}
