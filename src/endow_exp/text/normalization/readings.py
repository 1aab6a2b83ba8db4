"""Ambiguous tokens, and their resolution against the text that they are compared with."""

from collections.abc import Sequence

type Readings = tuple[str, ...]
"""The alternatives for one written form, the default first. Each is a space-separated sequence of tokens."""

type Token = str | Readings


def join_default_readings(tokens: Sequence[Token]) -> str:
    return " ".join(token if isinstance(token, str) else token[0] for token in tokens)


def resolve_readings(tokens: Sequence[Token], other_text: str) -> str:
    """Joins `tokens`, taking the first reading of each that occurs in `other_text`, or else its default."""
    padded_text = f" {other_text} "
    selected: dict[Readings, str] = {}
    for token in tokens:
        if not isinstance(token, str) and token not in selected:
            selected[token] = next((reading for reading in token if f" {reading} " in padded_text), token[0])
    return " ".join(token if isinstance(token, str) else selected[token] for token in tokens)
