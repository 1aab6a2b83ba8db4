"""Extraction of typed fields, with one question for each field."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

from endow_exp.core.dataset import UNANSWERABLE, ConversationTranscript, Instance
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Answer, Completion, ModelClient, Prompt
from endow_exp.model.base import LanguageModel
from endow_exp.model.function import FunctionInput
from endow_exp.task.base import Task, group_answers
from endow_exp.task.chunking import check_context, chunk_transcript, generate_grouped_completions
from endow_exp.task.table.rows import get_column_key
from endow_exp.text.field_values import ValueMatcher, is_absence_marker
from endow_exp.text.field_values.dates import DateOrder
from endow_exp.text.field_values.fields import Field, parse_fields
from endow_exp.text.label_parser import LabelParser
from endow_exp.text.span_parser import parse_span, select_chunk_answer
from endow_exp.text.template import build_prompt, check_placeholders, fill_template
from endow_exp.text.tool_schemas import format_value

_TYPICAL_VALUE_TOKENS = 6


@dataclass(kw_only=True)
class ExtractionTask(Task):
    """Each instance is one field of one conversation. Its query is the field's name; an absent value has no references."""

    kind: ClassVar = "field"

    fields: dict[str, Any] = field(default_factory=dict)
    """The definition of each field by name, in a form that `parse_fields` accepts."""
    default_question: str = "What is the {field}?"
    decoding: Literal["constrained", "free"] = "constrained"
    """With "constrained", a backend that supports it generates only a field's choices."""
    language: str = "en"
    date_order: DateOrder | None = None

    @cached_property
    def definitions(self) -> dict[str, Field]:
        return parse_fields(self.fields)

    @cached_property
    def matcher(self) -> ValueMatcher:
        return ValueMatcher(self.language, self.date_order)

    def check(self) -> None:
        check_placeholders(self.prompt, "task.prompt", {"transcript", "question"})
        check_placeholders(self.default_question, "task.default_question", {"field"})
        _ = self.definitions

    def check_model(self, model: LanguageModel) -> None:
        questions = [Instance(name, (), question) for name, question in self._questions.items()]
        check_context(self.prompt, questions, self.max_tokens, model)

    def get_baseline_answer(self) -> str:
        return UNANSWERABLE

    def predict_answers(self, transcripts: Sequence[ConversationTranscript], model: ModelClient) -> list[list[Answer]]:
        # Chunk boundaries depend on all fields, so that a prompt is the same whichever instances are answered.
        questions = tuple(Instance(name, (), question) for name, question in self._questions.items())
        names, prompt_groups = [], []
        for transcript in transcripts:
            conversation = replace(transcript.conversation, instances=questions, omitted_instances=())
            chunks = chunk_transcript(
                transcript._replace(conversation=conversation), self.prompt, self.max_tokens, model
            )
            for instance in transcript.conversation.instances:
                names.append(instance.query)
                prompt_groups.append([self._build_prompt(instance.query, chunk) for chunk in chunks])
        completion_groups = generate_grouped_completions(prompt_groups, model)
        return group_answers(map(self._parse_completions, names, completion_groups, strict=True), transcripts)

    def build_function_input(self, transcript: ConversationTranscript, instance: Instance) -> FunctionInput:
        """The function is called once for a conversation, and returns all of its fields."""
        return super().build_function_input(transcript, instance)._replace(question="")

    def parse_function_output(self, output: object, instance: Instance) -> Answer:
        if isinstance(output, str):
            try:
                output = json.loads(output)
            except ValueError, RecursionError:
                return Answer(str(output), "unparsed")
            if not isinstance(output, dict | None):
                return Answer(json.dumps(output), "unparsed")
        if output is not None and not isinstance(output, dict):
            raise EndowError(f"predict returned a {type(output).__name__}; return a dict of fields for each transcript")
        value = _get_field_value(output or {}, instance.query)
        text = "" if value is None else format_value(value).strip()
        return Answer(UNANSWERABLE if is_absence_marker(text, self.definitions[instance.query].choices) else text)

    @cached_property
    def _questions(self) -> dict[str, str]:
        questions = {}
        for name, definition in self.definitions.items():
            question = definition.question or fill_template(self.default_question, field=name.replace("_", " "))
            questions[name] = f"{question} ({', '.join(definition.choices)})" if definition.choices else question
        return questions

    def _build_prompt(self, name: str, chunk: str) -> Prompt:
        values = {"transcript": chunk, "question": self._questions[name]}
        prompt = build_prompt(self.prompt, "question", self.max_tokens, _TYPICAL_VALUE_TOKENS, **values)
        choices = self.definitions[name].choices
        return (
            prompt._replace(choices=(*choices, UNANSWERABLE)) if choices and self.decoding == "constrained" else prompt
        )

    def _parse_completions(self, name: str, chunk_completions: Sequence[Completion]) -> Answer:
        """The last chunk with a valid value wins, since speakers correct themselves."""
        definition = self.definitions[name]
        answers = [_parse_value(completion, definition) for completion in chunk_completions]
        if len(answers) == 1:
            return answers[0]
        for answer in reversed(answers):
            has_value = answer.status == "ok" and answer.text != UNANSWERABLE
            if has_value and self.matcher.is_valid(definition.type, answer.text):
                return answer
        return select_chunk_answer(answers)


def _get_field_value(values: Mapping[Any, object], name: str) -> object:
    """Without the exact key `name`, a key matches as a column name does."""
    if name in values:
        return values[name]
    return {get_column_key(str(key)): value for key, value in values.items()}.get(get_column_key(name))


def _parse_value(completion: Completion, definition: Field) -> Answer:
    if definition.choices:
        answer = LabelParser({choice: choice for choice in definition.choices}).parse(completion)
        if answer.status == "ok":
            return answer
    answer = parse_span(completion)
    is_absent = answer.status == "ok" and is_absence_marker(answer.text)
    return answer._replace(text=UNANSWERABLE) if is_absent else answer
