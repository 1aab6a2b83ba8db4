"""The accuracy of function calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar

from endow_exp.core.dataset import Instance
from endow_exp.core.generation import Answer
from endow_exp.core.hashing import compute_digest
from endow_exp.metric.fields import ValueMetric, format_score_name
from endow_exp.text.tool_calls import NO_CALL, ToolCall
from endow_exp.text.tool_schemas import Schema, ToolSource, get_parameters, is_absent, is_same_argument, load_functions


@dataclass(kw_only=True)
class ToolCallMetric(ValueMetric):
    component_id = "ToolCalls"

    kind: ClassVar = "tool_call"
    ranges: ClassVar = {"call_accuracy": 1.0, "function_accuracy": 1.0}
    cache_excluded_fields: ClassVar = ("tools",)

    tools: ToolSource = None

    def provenance(self) -> dict[str, Any]:
        return {"parameters": compute_digest(self._parameters_by_function)}

    def get_ranges(self, instances: Sequence[Instance]) -> Mapping[str, float]:
        calls = (ToolCall.parse_json(instance.references[0]) for instance in instances)
        argument_scores = sorted({format_score_name(name) for call in calls for name in call.arguments})
        if not argument_scores:
            return self.ranges
        return dict.fromkeys([*self.ranges, "argument_accuracy", *argument_scores], 1.0)

    def score(self, pairs: Sequence[tuple[Instance, Answer]]) -> list[dict[str, float]]:
        return [self._score_call(ToolCall.parse_json(instance.references[0]), answer) for instance, answer in pairs]

    def _score_call(self, expected: ToolCall, answer: Answer) -> dict[str, float]:
        """Which scores an instance has depends only on `expected`, so that all conditions are paired."""
        actual = ToolCall.parse_json(answer.text) if answer.status == "ok" else NO_CALL
        is_same_function = answer.status == "ok" and actual.name == expected.name
        parameters = self._parameters_by_function.get(expected.name or "", {})
        given_names = [name for name, value in actual.arguments.items() if is_same_function and not is_absent(value)]
        matches = {
            name: is_same_function
            and is_same_argument(
                parameters.get(name, {}), expected.arguments.get(name), actual.arguments.get(name), self.matcher
            )
            for name in (*expected.arguments, *given_names)
        }
        scores = {
            "call_accuracy": float(is_same_function and all(matches.values())),
            "function_accuracy": float(is_same_function),
        }
        if expected.arguments:
            scores["argument_accuracy"] = fmean(matches.values())
        return scores | {format_score_name(name): float(matches[name]) for name in expected.arguments}

    @cached_property
    def _parameters_by_function(self) -> dict[str, dict[str, Schema]]:
        if not self.tools:
            return {}  # the job builder reports that the task has no tools
        return {name: get_parameters(function) for name, function in load_functions(self.tools).items()}
