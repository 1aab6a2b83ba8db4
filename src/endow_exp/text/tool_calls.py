"""Function calls in a model's reply, and the JSON text that an answer stores them as."""

import json
from typing import Any, NamedTuple

from endow_exp.core.generation import Answer, Completion
from endow_exp.text.reasoning import strip_reasoning
from endow_exp.text.reply_parser import build_answer
from endow_exp.text.span_parser import is_abstention

_DECODER = json.JSONDecoder(strict=False)


class ToolCall(NamedTuple):
    name: str | None
    """None if no function is called."""
    arguments: dict[str, Any]

    def format_json(self) -> str:
        return json.dumps(self._asdict(), ensure_ascii=False, default=str)

    @classmethod
    def parse_json(cls, text: str) -> ToolCall:
        """The inverse of `format_json`."""
        return cls(**json.loads(text))


NO_CALL = ToolCall(None, {})


def parse_tool_call(completion: Completion, is_native: bool) -> Answer:
    """Parse exactly one call. An unparsed answer keeps the completion's text, for diagnosis.

    With `is_native`, the server was sent `tools`, so a reply in prose means that no function is called.
    """
    text = strip_reasoning(completion.text)
    if "{" in text:
        call = _find_single_call(text)
    else:
        is_declined = is_native or text.strip("`. \n").casefold() in ("null", "none") or is_abstention(text)
        call = NO_CALL if is_declined and text and completion.status == "ok" else None
    answer = build_answer(completion, call.format_json() if call else None)
    return answer._replace(text=completion.text) if answer.status == "unparsed" else answer


def convert_document(document: Any) -> ToolCall | None:
    """Return the call in a JSON value, or None if it has another structure. `arguments` may itself be JSON text."""
    match document:
        case [call] | {"tool_calls": [call]} | {"function": dict(call)}:
            return convert_document(call)
        case {"name": None} | {"function": None}:
            return NO_CALL
        case {"name": str(name)} | {"function": str(name)}:
            arguments = document.get("arguments", document.get("parameters")) or {}
        case _:
            return None
    if isinstance(arguments, str):
        try:
            arguments = _DECODER.decode(arguments)
        except ValueError, RecursionError:
            return None
    return ToolCall(name, arguments) if isinstance(arguments, dict) else None


def _find_single_call(text: str) -> ToolCall | None:
    """Return None if an object in `text` is invalid JSON, or if the objects are different calls."""
    calls = []
    end = 0
    while (start := text.find("{", end)) >= 0:
        try:
            document, end = _DECODER.raw_decode(text, start)
            calls.append(convert_document(document))
        except ValueError, RecursionError:
            return None
    call = calls[0]
    if call is None or any(other != call for other in calls):
        return None
    # A JSON escape can hold a lone surrogate, which no UTF-8 file can store.
    return ToolCall.parse_json(call.format_json().encode(errors="replace").decode())
