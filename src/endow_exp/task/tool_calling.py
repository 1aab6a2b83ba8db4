"""Selection of one function call for a conversation."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from endow_exp.core.dataset import ConversationTranscript, Instance
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Answer, Completion, ModelClient
from endow_exp.core.hashing import compute_digest
from endow_exp.model.base import LanguageModel
from endow_exp.task.base import Task
from endow_exp.task.chunking import check_context, chunk_transcript, generate_grouped_completions
from endow_exp.text.field_values.dates import DateOrder
from endow_exp.text.template import build_prompt, check_placeholders, fill_template
from endow_exp.text.tool_calls import NO_CALL, ToolCall, parse_tool_call
from endow_exp.text.tool_schemas import Schema, ToolSource, is_absent, load_functions

_TYPICAL_CALL_TOKENS = 30


@dataclass(kw_only=True)
class ToolCallTask(Task):
    """Each conversation has one instance, whose reference is a `ToolCall` as JSON."""

    kind: ClassVar = "tool_call"

    tools: ToolSource = None
    tools_prompt: str
    """Precedes `prompt` for a model that cannot be sent `tools`."""
    language: str = "en"
    date_order: DateOrder | None = None

    @cached_property
    def functions(self) -> dict[str, Schema]:
        return load_functions(self.tools)

    def check(self) -> None:
        check_placeholders(self.prompt, "task.prompt", {"transcript"})
        check_placeholders(self.tools_prompt, "task.tools_prompt", {"tools"})
        _ = self.functions

    def get_cache_identity(self) -> dict[str, Any]:
        return super().get_cache_identity() | {"tools": compute_digest(self.functions)}

    def check_model(self, model: LanguageModel) -> None:
        try:
            check_context(self._tool_description + self.prompt, self.dataset.instances[:1], self.max_tokens, model)
        except EndowError as error:
            raise EndowError(
                "task.tools and task.prompt leave no room for the transcript in the model's context; "
                "use a model with a longer context, raise model.context, or shorten task.tools"
            ) from error

    def get_baseline_answer(self) -> str:
        call_counts = Counter(instance.references[0] for instance in self.dataset.instances)
        most_frequent_call, _ = call_counts.most_common(1)[0]
        return most_frequent_call

    def predict_answers(self, transcripts: Sequence[ConversationTranscript], model: ModelClient) -> list[list[Answer]]:
        tools = json.dumps([{"type": "function", "function": function} for function in self.functions.values()])
        prompt_groups = []
        for transcript in transcripts:
            # A server also renders the tools into the context, so they count toward the budget in both cases.
            chunks = chunk_transcript(transcript, self._tool_description + self.prompt, self.max_tokens, model)
            prompts = [
                build_prompt(self.prompt, "transcript", self.max_tokens, _TYPICAL_CALL_TOKENS, transcript=chunk)
                for chunk in chunks
            ]
            if model.supports_tools:
                prompt_groups.append([prompt._replace(tools=tools) for prompt in prompts])
            else:
                prompt_groups.append(
                    [prompt._replace(prefix=self._tool_description + prompt.prefix) for prompt in prompts]
                )
        return [
            [_merge_chunk_answers([parse_tool_call(completion, model.supports_tools) for completion in completions])]
            for completions in generate_grouped_completions(prompt_groups, model)
        ]

    def parse_function_output(self, output: object, instance: Instance) -> Answer:
        if output is None or output == []:
            return Answer(NO_CALL.format_json())
        if not isinstance(output, str | dict | list):
            raise EndowError(
                f"predict returned a {type(output).__name__}; return a dict with name and arguments for each transcript"
            )
        text = output if isinstance(output, str) else json.dumps(output, default=str)
        return parse_tool_call(Completion(text), is_native=False)

    @cached_property
    def _tool_description(self) -> str:
        lines = [json.dumps(function, ensure_ascii=False) for function in self.functions.values()]
        return fill_template(self.tools_prompt, tools="\n".join(lines)) + "\n\n"


def _merge_chunk_answers(answers: Sequence[Answer]) -> Answer:
    """Return the last function called, with the arguments of every chunk that calls it. Later values win."""
    calls = [ToolCall.parse_json(answer.text) for answer in answers if answer.status == "ok"]
    names = [call.name for call in calls if call.name]
    if not names:
        return min(answers, key=lambda answer: (not answer.withheld, answer.status == "ok"))
    arguments = {
        name: value
        for call in calls
        if call.name == names[-1]
        for name, value in call.arguments.items()
        if not is_absent(value)
    }
    return Answer(ToolCall(names[-1], arguments).format_json(), truncated=any(answer.truncated for answer in answers))
