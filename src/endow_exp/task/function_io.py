"""Converts the outputs of a `predict` function to answer texts."""

import unicodedata
from numbers import Number

from endow_exp.core.errors import EndowError
from endow_exp.text.spoken_text import normalize_whitespace


def format_scalar(value: object) -> str:
    """Return an answer as the text that a table cell with that value has. None gives ""."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return str(value).removesuffix(".0")
        case str() | Number():
            return unicodedata.normalize("NFC", str(value)).strip()
        case _:
            raise EndowError(
                f"predict returned a {type(value).__name__} as an answer; return a string or a number for each transcript"
            )


def get_label_key(label: str) -> str:
    """Return the same key for labels that differ only in case, character width, whitespace or a final period."""
    return unicodedata.normalize("NFKC", normalize_whitespace(label)).casefold().removesuffix(".")
