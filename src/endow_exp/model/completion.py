"""The wire format of chat completions: the response schema for choices, and the parser of response bodies."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from endow_exp.core.errors import Failure
from endow_exp.core.generation import Completion, Prompt
from endow_exp.inference.api_errors import BilledFailure
from endow_exp.model import tokens

_ERROR_FINISH_REASONS = ("error", "abort", "insufficient_system_resource")
_JSON_SYNTAX_TOKENS = 24
_MIN_CONTEXT_LENGTH = 128
"""No server truncates a prompt below this, so a lower `prompt_tokens` is not evidence of truncation."""


class _ContentPart(BaseModel):
    type: str = "text"
    text: Any = None


class _FunctionCall(BaseModel):
    name: str
    arguments: Any = None


class _ToolCall(BaseModel):
    function: _FunctionCall


class _Message(BaseModel):
    content: str | list[_ContentPart] | None = None
    tool_calls: list[_ToolCall] | None = None

    def get_text(self) -> str | None:
        """Return the tool calls as JSON lines, or else the text without thinking parts; None if absent or refused."""
        if self.tool_calls:
            return "\n".join(call.function.model_dump_json() for call in self.tool_calls)
        if not isinstance(self.content, list):
            return self.content
        if any(part.type == "refusal" for part in self.content):
            return None
        return "".join(str(part.text or "") for part in self.content if part.type in ("text", "output_text"))


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _InputDetails(BaseModel):
    cached_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _InputDetails | None = None


class _ResponseBody(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None


class _SelectedChoice(BaseModel):
    answer: str


def build_response_format(choices: Sequence[str]) -> dict[str, Any]:
    # Structured Outputs require an object at the root.
    schema = {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(choices)}},
        "required": ["answer"],
        "additionalProperties": False,
    }
    return {"type": "json_schema", "json_schema": {"name": "choice", "strict": True, "schema": schema}}


def get_max_choice_tokens(choices: Sequence[str]) -> int:
    """Return an upper bound on the tokens of a completion that follows the response schema; 0 without choices."""
    return max((len(json.dumps(choice)) + _JSON_SYNTAX_TOKENS for choice in choices), default=0)


def parse_completion(body: bytes, prompt: Prompt) -> Completion | Failure:
    try:
        completion = _ResponseBody.model_validate_json(body)
    except ValidationError as error:
        return BilledFailure(f"the server sent a malformed chat completion: {error.errors()[0]['msg']}")
    choice, usage = completion.choices[0], completion.usage or _Usage()
    if choice.error or choice.finish_reason in _ERROR_FINISH_REASONS:
        return BilledFailure(f"the server failed during generation, with finish_reason={choice.finish_reason}")
    if choice.message is None and choice.finish_reason != "content_filter":
        return BilledFailure("the server sent a chat completion with no message")
    input_tokens = usage.prompt_tokens or 0
    if _MIN_CONTEXT_LENGTH <= input_tokens < tokens.estimate_min_tokens(prompt.text):
        return BilledFailure(
            f"the server read only {input_tokens} of about {tokens.estimate_tokens(prompt.text)} prompt tokens; raise "
            f"its context (Ollama: OLLAMA_CONTEXT_LENGTH), or set model.context to what it allows",
            fatal=True,
        )
    text, status = _get_text_and_status(choice)
    if prompt.choices:
        text = _unwrap_choice(text)
    cached_tokens = (usage.prompt_tokens_details or _InputDetails()).cached_tokens or 0
    return Completion(text, status, input_tokens, usage.completion_tokens or 0, cached_tokens, completion.model or "")


def _get_text_and_status(choice: _Choice) -> tuple[str, str]:
    text = choice.message.get_text() if choice.message else None
    if choice.finish_reason == "length":
        return (text.strip(), "truncated") if text else ("", "no_content")
    if choice.finish_reason == "content_filter" or text is None:
        return "", "filtered"
    return text.strip(), "ok"


def _unwrap_choice(text: str) -> str:
    """A server that ignores the response schema returns free text, which is left to the task's parser."""
    try:
        return _SelectedChoice.model_validate_json(text).answer
    except ValidationError:
        return text
