"""Marker removal, and the splitting of an utterance into pieces for TTS."""

import math
import re
from functools import cache
from typing import TYPE_CHECKING

from endow_exp.core.errors import EndowError, format_error

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.pipeline import Sentencizer
    from spacy.tokens import Span

MAX_PIECE_TOKENS = 50
_MARKER = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]")
_TAG = re.compile(r"</?[^\W\d_][^<>@]{0,40}(?<! )>")
_TOKENIZER_PACKAGES = {"ja": "sudachipy sudachidict_core", "ko": "natto-py", "th": "pythainlp", "vi": "pyvi"}


def normalize_whitespace(text: str) -> str:
    return " ".join(text.split())


def strip_annotations(text: str) -> str:
    """Remove `{...}` and `[...]` markers."""
    return normalize_whitespace(_MARKER.sub(" ", text))


def remove_markers(text: str) -> str:
    """Remove `{...}` and `[...]` markers, and tags such as `<unk>`."""
    return strip_annotations(_TAG.sub(" ", text))


def has_word(text: str) -> bool:
    return any(character.isalnum() for character in text)


def split_for_synthesis(text: str, language: str) -> list[str]:
    """Split into sentences, and long sentences into pieces of similar length. Pieces without a word are dropped."""
    document = _create_sentencizer()(load_blank_pipeline(language).tokenizer(text))
    pieces = [piece for sentence in document.sents for piece in _split_sentence(sentence)]
    return [piece for piece in pieces if has_word(piece)]


@cache
def load_blank_pipeline(language: str) -> Language:
    import spacy

    try:
        return spacy.blank(language)
    except ImportError as error:
        if packages := _TOKENIZER_PACKAGES.get(language):
            raise EndowError(
                f"spaCy has no tokenizer for language.code={language}; run: pip install {packages}"
            ) from error
        raise EndowError(
            f"spaCy cannot load language.code={language} ({format_error(error)}); correct the code"
        ) from error


@cache
def _create_sentencizer() -> Sentencizer:
    from spacy.pipeline import Sentencizer

    return Sentencizer()


def _split_sentence(sentence: Span) -> list[str]:
    piece_count = math.ceil(len(sentence) / MAX_PIECE_TOKENS)
    if piece_count <= 1:
        return [sentence.text]
    target_length = math.ceil(len(sentence) / piece_count)
    # Split at whitespace where possible, so that the two tokens of "can't" stay in one piece.
    candidate_ends = range(target_length, target_length // 2, -1)
    end = next((end for end in candidate_ends if sentence[end - 1].whitespace_), target_length)
    return [sentence[:end].text, *_split_sentence(sentence[end:])]
