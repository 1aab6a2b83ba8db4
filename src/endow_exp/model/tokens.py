"""Token count estimates, for models whose tokenizer is unavailable."""

import re

TEMPLATE_TOKENS = 64
"""Reserved for the chat template around a prompt."""
_PRETOKEN_PATTERN = re.compile(r"\w+|[^\w\s]+|\n")


def estimate_tokens(text: str) -> int:
    """Count one token for each word or punctuation run, and more for words over 7 bytes."""
    return round(sum(1 + max(0, len(pretoken.encode()) - 7) / 7 for pretoken in _PRETOKEN_PATTERN.findall(text)))


def estimate_min_tokens(text: str) -> int:
    return int(0.75 * len(_PRETOKEN_PATTERN.findall(text)))


def estimate_max_tokens(text: str) -> int:
    return max(len(text.encode()) // 3, round(1.3 * estimate_tokens(text)))


def get_max_input_tokens(text: str) -> int:
    """Return an upper bound for a prompt with its chat template: no token is shorter than one byte."""
    return len(text.encode()) + TEMPLATE_TOKENS
