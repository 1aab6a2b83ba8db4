"""Reasoning traces in model output: tagged blocks and harmony channels."""

import re

_TAG_NAMES = ("think", "thinking", "thought", "reasoning", "seed:think")
_CLOSING_TAGS = {
    **{f"<{name}>": f"</{name}>" for name in _TAG_NAMES},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel>": "<channel|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
}
_TAG = re.compile("|".join(map(re.escape, [*_CLOSING_TAGS, *_CLOSING_TAGS.values()])), re.IGNORECASE)
_HARMONY_TOKENS = ("<|channel|>", "<|message|>", "<|start|>", "<|end|>")
_HARMONY_FINAL = re.compile(r"<\|channel\|>\s*final.{0,80}?<\|message\|>(.*?)(?:<\|(?:end|return)\|>|\Z)", re.DOTALL)
_UNDELIMITED_HARMONY = re.compile(r"analysis(?:[A-Z][a-z ]|.*assistantfinal)", re.DOTALL)
"""Harmony output whose special tokens were dropped: "analysisWe need...assistantfinalYes"."""


def strip_reasoning(text: str) -> str:
    """Remove reasoning. An unmatched closing tag ends a leading block; an unmatched opening tag runs to the end."""
    if "<|channel|>" in text:
        messages = _HARMONY_FINAL.findall(text)
        text = messages[-1] if messages else ""
    elif _UNDELIMITED_HARMONY.match(text):
        text = text.partition("assistantfinal")[2]
    segments: list[str] = []
    start, is_reasoning = 0, False
    for tag in _TAG.finditer(text):
        is_opening = tag[0].lower() in _CLOSING_TAGS
        if is_opening and not is_reasoning:
            segments.append(text[start : tag.start()])
        elif not is_reasoning:
            segments.clear()
        start, is_reasoning = tag.end(), is_opening
    if not is_reasoning:
        segments.append(text[start:])
    return "\n".join(segments).strip()


def is_reasoning_delimiter(token: str) -> bool:
    """Whether `strip_reasoning` needs this special token in the decoded text."""
    return token in _HARMONY_TOKENS or _TAG.fullmatch(token) is not None


def find_open_tag(rendered_prompt: str) -> str:
    """Return the opening tag that a chat template ends with, or "" if the reply does not start in a reasoning block."""
    ending = rendered_prompt.rstrip()[-32:].lower()
    return next((tag for tag in _CLOSING_TAGS if ending.endswith(tag)), "")


def skip_reasoning(rendered_prompt: str) -> str:
    """Extend a rendered chat prompt so that the next token belongs to the final answer."""
    if rendered_prompt.endswith("<|start|>assistant"):
        return rendered_prompt + "<|channel|>final<|message|>"
    if tag := find_open_tag(rendered_prompt):
        closing_tag = _CLOSING_TAGS[tag]
        is_uppercase = rendered_prompt.rstrip().endswith(tag.upper())
        return f"{rendered_prompt}{closing_tag.upper() if is_uppercase else closing_tag}\n\n"
    return rendered_prompt
