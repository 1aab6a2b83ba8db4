"""The values of each Harper Valley call's task, as fields and as the arguments of a function call."""

from dataclasses import dataclass

from endow_exp.core.dataset import Instance
from endow_exp.core.errors import EndowError
from endow_exp.task.datasets.harper_valley import HarperValleyCorpus
from endow_exp.task.extraction import ExtractionTask
from endow_exp.task.tool_calling import ToolCallTask
from endow_exp.text.tool_calls import ToolCall
from endow_exp.text.tool_schemas import get_parameters

_FIELD_NAMES = {
    "account balance": "balance",
    "balance check account type": "account",
    "company address": "address",
    "company name": "company",
    "day": "day",
    "home address": "address",
    "money amount": "amount",
    "phone": "phone",
    "replacement card type": "card",
    "time": "time",
    "transfer amount": "amount",
    "transfer destination account": "destination",
    "transfer source account": "source",
}
"""By the corpus's name. "branch hours" and "password dest" are omitted, as each has one value in all calls."""
_CORRECTED_VALUES = {"Smart Electic": "Smart Electric"}
"""The metadata has a typing error that nearly all speakers correct."""


@dataclass(kw_only=True)
class HarperValleyFieldTask(HarperValleyCorpus, ExtractionTask):
    """A call is asked only for the fields of its own task."""

    component_id = "HarperValleyFields"

    def build_instances(self, call_id: str, intent: str, values: dict[str, str]) -> tuple[Instance, ...]:
        fields = _convert_values(values)
        return tuple(Instance(f"{call_id}#{name}", (fields[name],), name) for name in self.fields if name in fields)


@dataclass(kw_only=True)
class HarperValleyToolCallTask(HarperValleyCorpus, ToolCallTask):
    component_id = "HarperValleyTools"

    def build_instances(self, call_id: str, intent: str, values: dict[str, str]) -> tuple[Instance, ...]:
        function_name = intent.replace(" ", "_")
        if function_name not in self.functions:
            raise EndowError(f"call {call_id} needs the function {function_name}; add it to task.tools")
        parameters = get_parameters(self.functions[function_name])
        arguments = {name: value for name, value in _convert_values(values).items() if name in parameters}
        return (Instance(call_id, (ToolCall(function_name, arguments).format_json(),)),)


def _convert_values(values: dict[str, str]) -> dict[str, str]:
    return {
        _FIELD_NAMES[name]: _CORRECTED_VALUES.get(value, value)
        for name, value in values.items()
        if name in _FIELD_NAMES
    }
