"""A judge's choice between summary A, summary B and a tie."""

import re

from endow_exp.core.generation import Completion
from endow_exp.text.label_parser import is_negated
from endow_exp.text.reply_parser import build_answer, extract_lines, select_answer_line

_VERDICTS = {"a": "first", "b": "second", "tie": "tie"}
_BARE_VERDICT = re.compile(r"(?:summary |option )?[(\[]{0,2}(a|b|tie)[)\]]{0,2}[.!]?", re.IGNORECASE)
_SUMMARY = r"(?:[Ss]ummary )?[\"'“]?\b([AB])\b[\"'”]?"
_PREFERENCES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"\A{_SUMMARY}(?:\. | [-–—] |,? (?:because|since)\b)",
        rf"(?<!\bor )(?<!\band )(?<![Ss]ummary ){_SUMMARY} (?:wins\b|(?:(?:is|agrees|aligns|matches) )?"
        r"(?:(?:the|much|clearly|slightly) )?(?:better(?! (?:summary|answer) would)|best|closer|superior"
        r"|more (?:accurate|complete|faithful|closely))\b)",
        rf"(?:\b(?:better|best)(?: \w+)? is|\b(?:answer|winner|verdict) is|\b(?:prefer|choose|pick)):? {_SUMMARY}(?! or)",
        r"(?i)(?<!\bor )(?<!\bor a )\b(tie)d?\b(?! (?:to|or)\b)",
    )
]
"""Only wordings that state a preference: a summary is also mentioned when it is the worse one."""


def parse_verdict(completion: Completion) -> str:
    """Return "first", "second" or "tie"; or why there is no verdict: "unparsed", "truncated" or "withheld"."""
    answer = build_answer(completion, _find_verdict(completion))
    if answer.withheld:
        return "withheld"
    return answer.text if answer.status == "ok" else answer.status


def _find_verdict(completion: Completion) -> str | None:
    lines = extract_lines(completion.text)
    line = select_answer_line(lines)
    if line is None:
        return None
    text = "\n".join(lines)
    choices = {
        match[1].lower()
        for pattern in _PREFERENCES
        for match in pattern.finditer(text)
        if not is_negated(text, *match.span())
    }
    if _BARE_VERDICT.fullmatch(line.text):
        bare_verdicts = map(_BARE_VERDICT.fullmatch, [line.text, *lines])
        choices |= {match[1].lower() for match in bare_verdicts if match}
    return _VERDICTS[choices.pop()] if len(choices) == 1 else None
