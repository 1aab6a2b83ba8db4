"""Extracts the answer from a raw reply. Tasks, cleaners and judges call it after the cache."""

import json
import re
from typing import NamedTuple

from endow_exp.core.dataset import UNANSWERABLE
from endow_exp.core.generation import Answer, Completion
from endow_exp.text.reasoning import strip_reasoning

_FIELD_NAMES = "answer|label|category|class|intent|dialogue act|verdict|winner|output|summary|corrected text"
_FIELD_PREFIX = re.compile(
    rf"(?:(?:the|my) )?(final |correct |short )?(?:{_FIELD_NAMES})(?: is)?\s*(?:[:：]\s*|$)"
    r"|answer [-–—] |(?:response|antwort|réponse|respuesta|答案|回答)\s*[:：]\s*",
    re.IGNORECASE,
)
_JSON_KEY = re.compile(rf"(?:final[ _])?(?:{_FIELD_NAMES}|text)", re.IGNORECASE)
_NEXT_EXAMPLE = re.compile(r"(?:question|query|utterance|input):", re.IGNORECASE)
_ANSWER_ELEMENT = re.compile(r"<answer>(.*?)(?:</answer>|\Z)", re.DOTALL | re.IGNORECASE)
_BOXED = re.compile(r"\$*\\boxed\{(?:\\text\{([^{}]*)\}|([^{}]*))\}\$*")
_CODE_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[\w+-]*[ \t]*$", re.MULTILINE)
_BLOCK_MARKER = re.compile(r"^(?:(?:#{1,6}|>|[-*•]) +)+|^[-*_]{3,}$")
_EMPHASIS = re.compile(r"(?<![\w*`])(\*{1,3}|_{1,3}|`{1,3})(?![\s*_`]*$|\s)(.{1,2000}?)(?<!\s)\1(?![^\W_]|[*`])")
_BOLD_FIELD_NAME = re.compile(r"^\*\*((?:final )?answer)\*\* +(?=[^\s:：–—-])", re.IGNORECASE)
_DELETED_MARKUP = re.compile(r"~~[^~]+~~|</?(?:b|i|u|p|em|strong|code)>|<\|\w+\|>|</s>")
"""Strikethrough text, inline HTML tags, and special tokens that a server left in the completion."""
_QUOTE_PAIRS = ('""', "''", "“”", "‘’", "„“", "„”", "«»", "»«", "「」", "『』")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")


class AnswerLine(NamedTuple):
    text: str
    is_last: bool
    """Whether the reply ends in this line, so that truncation affects it."""


def build_answer(completion: Completion, text: str | None) -> Answer:
    """Combine the status of `completion` with the `text` parsed from it, which is None if parsing failed."""
    is_truncated = completion.status == "truncated"
    if completion.status != "ok" and not is_truncated:
        return Answer("", completion.status)
    if text is None:
        return Answer("", "truncated" if is_truncated else "unparsed", is_truncated)
    return Answer(text, "ok", is_truncated)


def extract_lines(raw_text: str) -> list[str]:
    """Return the non-empty lines of a reply without reasoning, markdown, enclosing quotes or a JSON wrapper."""
    text = strip_reasoning(raw_text)
    if element := _ANSWER_ELEMENT.search(text):
        text = element[1]
    text = _unwrap_json(_CODE_FENCE.sub("", text).strip())
    lines = (strip_formatting(line) for line in _strip_quotes(text).splitlines())
    return [line for line in lines if line]


def select_answer_line(lines: list[str]) -> AnswerLine | None:
    """Select the value of an "Answer:" field, or else the first line after any preamble. None if fields conflict."""
    fields: list[AnswerLine] = []
    candidates: list[AnswerLine] = []
    is_field = False
    for index, line in enumerate(lines):
        if _NEXT_EXAMPLE.match(line):
            if candidates:
                break  # the model generated a further few-shot example
            continue
        is_last = index == len(lines) - 1
        # A field name without a colon is a heading, unless nothing follows it.
        if (prefix := _FIELD_PREFIX.match(line)) and not (is_last and line.replace(" ", "").isalpha()):
            line, is_field = strip_formatting(line[prefix.end() :]), True
            if prefix[1] and prefix[1].lower() == "final ":
                fields.clear()
        if not line or (line.endswith((":", "：")) and not is_last):
            continue
        candidates.append(AnswerLine(line, is_last))
        if is_field:
            fields.append(candidates[-1])
        is_field = False
    if len({field.text.casefold().rstrip(".") for field in fields}) > 1:
        return None
    return next(iter(fields or candidates), None)


def parse_paragraphs(completion: Completion) -> Answer:
    """Parse a free-text reply of any length, such as a summary."""
    lines = extract_lines(completion.text)
    if lines and (prefix := _FIELD_PREFIX.match(lines[0])):
        lines[0] = strip_formatting(lines[0][prefix.end() :])
    return build_answer(completion, "\n".join(lines).strip() or None)


def parse_rewrite(completion: Completion, source: str) -> Answer:
    """Parse a one-line rewrite of `source`. An empty reply deletes the text; a truncated line is unusable."""
    if completion.status == "ok" and completion.text.strip() in ("", '""'):
        return Answer("")
    content = strip_reasoning(completion.text)
    lines = extract_lines(completion.text)
    line = select_answer_line(lines)
    if line is None and len(lines) == 1:
        line = AnswerLine(lines[0].removeprefix("Output:").strip(), True)  # a lone line needs no selection
    # Quotes, asterisks or a field name in the source are content, not formatting.
    if content and "\n" not in content and select_answer_line(extract_lines(source)) != AnswerLine(source, True):
        line = AnswerLine(content.removeprefix("Output:").strip(), True)
    if line is None or (line.is_last and completion.status == "truncated"):
        return build_answer(completion, None)
    return build_answer(completion, line.text)


def strip_formatting(line: str) -> str:
    """Remove markdown and enclosing quotation marks from one line."""
    previous = None
    while line != previous:
        previous = line
        line = _BLOCK_MARKER.sub("", _DELETED_MARKUP.sub("", line).strip())
        line = _BOLD_FIELD_NAME.sub(r"\1: ", line)
        line = _BOXED.sub(lambda box: box[1] or box[2] or "", line)
        line = _strip_quotes(_EMPHASIS.sub(r"\2", line))
    return line


def _strip_quotes(text: str) -> str:
    quoted = text.removesuffix(".")
    if len(quoted) < 2 or quoted[0] + quoted[-1] not in _QUOTE_PAIRS:
        return text
    inner = quoted[1:-1]
    # In `"A" or "B"` the outer marks are not a pair.
    return text if quoted[-1] in _APOSTROPHE.sub("", inner) else inner.strip()


def _unwrap_json(text: str) -> str:
    """Return the answer in a JSON object that starts a line, "" if it has none, or `text` if there is no object."""
    start = re.search(r'^[ \t`]*(\{)\s*"', text, re.MULTILINE)
    if start is None:
        return text
    try:
        document = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode(text, start.start(1))[0]
    except ValueError, RecursionError:
        return ""
    values = [value for key, value in document.items() if len(document) == 1 or _JSON_KEY.fullmatch(key)]
    match values:
        case [str(value)] | [[str(value)]]:
            return value
        case [bool(flag)]:
            return json.dumps(flag)
        case [None]:
            return UNANSWERABLE
        case _:
            return ""
