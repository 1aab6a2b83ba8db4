"""The text normalizer of WER, answer matching and ROUGE.

Two spellings of the same spoken words give the same tokens. A form with several readings ("it's", "ten thirty")
takes the one that the compared text has, so "ten thirty" equals both 10:30 and 1030 while those two differ.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby

from endow_exp.text.normalization import english, multilingual
from endow_exp.text.normalization.lexer import BOUNDARY, fold_text, split_tokens
from endow_exp.text.normalization.number_words import convert_number_words
from endow_exp.text.normalization.pair_context import adapt_spelling
from endow_exp.text.normalization.quantities import group_digit_strings, normalize_quantities
from endow_exp.text.normalization.readings import Token, join_default_readings, resolve_readings

NORMALIZER_LIBRARIES = ("num2words", "regex", "text2num", "whisper-normalizer")
"""The distributions whose versions belong in the cache key of any normalized result."""

_DIGIT = re.compile(r"\d")
_ONE_LETTER_WORDS = ("a", "i")


def normalize_pair(reference: str, hypothesis: str, language: str) -> tuple[str, str]:
    """Returns both texts as space-separated tokens. A script without spaces has one token per grapheme."""
    reference_tokens = _tokenize_text(adapt_spelling(reference, hypothesis), language)
    hypothesis_tokens = _tokenize_text(adapt_spelling(hypothesis, reference), language)
    normalized_hypothesis = resolve_readings(hypothesis_tokens, join_default_readings(reference_tokens))
    return resolve_readings(reference_tokens, normalized_hypothesis), normalized_hypothesis


@lru_cache(maxsize=50_000)
def _tokenize_text(text: str, language: str) -> tuple[Token, ...]:
    if language in ("tr", "az"):
        text = text.replace("I", "ı")  # case folding would give the dotted i, which is another letter
    words = convert_number_words(_split_words(fold_text(text), language), language)
    tokens: Iterable[Token] = words
    if _DIGIT.search(joined := " ".join(words)):
        normalize_phrases = english.normalize_numeric_phrases if language == "en" else multilingual.normalize_times
        tokens = group_digit_strings(normalize_quantities(normalize_phrases(joined)).split(), language)
    return tuple(_add_readings(token, language) for token in _group_letters(tokens) if token != BOUNDARY)


def _split_words(folded_text: str, language: str) -> list[str]:
    if language != "en":
        return split_tokens(multilingual.convert_with_text2num(folded_text, language).replace("'", " "), language)
    if _DIGIT.search(folded_text):
        folded_text = english.expand_number_abbreviations(folded_text)
    return list(english.replace_words(split_tokens(english.attach_clitics(folded_text), language)))


def _add_readings(token: Token, language: str) -> Token:
    if not isinstance(token, str):
        return token
    return (
        english.list_word_readings(token) if language == "en" else multilingual.list_spelled_readings(token, language)
    )


def _group_letters(tokens: Iterable[Token]) -> Iterator[Token]:
    """Consecutive single letters are an acronym. An "a" or "i" at either end may be a separate word."""
    for is_letter, group in groupby(tokens, _is_ascii_letter):
        if not is_letter:
            yield from group
            continue
        letters = [str(letter) for letter in group]
        if len(letters) == 1:
            yield letters[0]
            continue
        starts = (1, 0) if letters[0] in _ONE_LETTER_WORDS else (0,)
        ends = (len(letters) - 1, len(letters)) if letters[-1] in _ONE_LETTER_WORDS else (len(letters),)
        splits = ([*letters[:start], "".join(letters[start:end]), *letters[end:]] for start in starts for end in ends)
        yield *(" ".join(filter(None, split)) for split in splits), " ".join(letters)


def _is_ascii_letter(token: Token) -> bool:
    return isinstance(token, str) and len(token) == 1 and "a" <= token <= "z"
