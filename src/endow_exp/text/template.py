"""Prompt templates with `{name}` placeholders. A substituted value is never parsed as a template."""

import re

from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Prompt

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def fill_template(template: str, **values: str) -> str:
    """A placeholder that is not in `values` is left unchanged."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)


def split_template(template: str, placeholder: str) -> tuple[str, str]:
    """Return the prefix before `placeholder`, which prompts can share, and the suffix that starts with it."""
    prefix, separator, remainder = template.partition(f"{{{placeholder}}}")
    return prefix, separator + remainder


def build_prompt(template: str, placeholder: str, max_tokens: int, typical_tokens: int, **values: str) -> Prompt:
    """Fill `template` with `values`. The prompt's suffix starts at `placeholder`."""
    prefix, suffix = split_template(template, placeholder)
    return Prompt(fill_template(prefix, **values), fill_template(suffix, **values), max_tokens, typical_tokens)


def check_placeholders(template: str, setting_name: str, required: set[str], optional: set[str] | None = None) -> None:
    placeholders = set(_PLACEHOLDER.findall(template))
    allowed = required | (optional or set())
    if missing := required - placeholders:
        raise EndowError(f"{setting_name} has no {{{min(missing)}}} placeholder; add it where that text belongs")
    if unknown := placeholders - allowed:
        allowed_list = ", ".join(f"{{{name}}}" for name in sorted(allowed))
        raise EndowError(f"{setting_name} has the unknown placeholder {{{min(unknown)}}}; use one of {allowed_list}")
