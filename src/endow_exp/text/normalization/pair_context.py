"""Rewrites written forms whose reading depends on the text that they are compared with."""

import re

_HYPHENATED_WORD = re.compile(r"\b[^\W\d_]+(?:-[^\W\d_]+)+")
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_CONDITIONAL_REWRITES = [
    (re.compile(written_form, re.IGNORECASE), re.compile(counterpart, re.IGNORECASE), replacement)
    for written_form, counterpart, replacement in (
        (r"(?:#|\bno\. ?)(?=\d)", r"\bnumber\b", " number "),
        (r"(?<=\w)\.(?=[a-z]{2})", r"\bdot\b", " dot "),
        (rf"\b({_TENS})[ -]second\b", r"\d0[ -]second\b", r"\1, second"),  # a duration, not an ordinal
    )
]
"""A written form, the pattern that must occur more often in the other text, and the replacement."""


def adapt_spelling(text: str, other_text: str) -> str:
    """Turn "e-mail" into "email", or "#7" into "number 7", if `other_text` spells it so."""
    for written_form, counterpart, replacement in _CONDITIONAL_REWRITES:
        if written_form.search(text) and len(counterpart.findall(other_text)) > len(counterpart.findall(text)):
            text = written_form.sub(replacement, text)
    return _join_compounds(text, other_text)


def _join_compounds(text: str, other_text: str) -> str:
    if not _HYPHENATED_WORD.search(text):
        return text
    other_words = set(re.findall(r"[\w-]+", other_text.casefold()))

    def join_compound(match: re.Match[str]) -> str:
        joined = match[0].replace("-", "")
        return joined if joined.casefold() in other_words and match[0].casefold() not in other_words else match[0]

    return _HYPHENATED_WORD.sub(join_compound, text)
