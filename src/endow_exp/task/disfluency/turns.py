"""Spoken turns whose tokens are labeled as fluent or disfluent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from endow_exp.core.hashing import compute_digest

FLAGS = ("discourse", "reparandum", "restart")
"""The types of disfluency."""


class Token(NamedTuple):
    """A syntactic word, as in CoNLL-U. The order of the fields is part of the dataset digest."""

    form: str
    relation: str
    """The dependency relation to its head."""
    flags: tuple[str, ...] = ()
    """Those of `FLAGS` that apply. The gold output retains only tokens without flags."""
    space_after: bool = True
    multiword_form: str = ""
    """On the first word of a multiword token, its surface form: "du" for "de" and "le"."""
    word_count: int = 1
    """The number of words in `multiword_form`."""


class SurfaceToken(NamedTuple):
    """A token as it is written, which is one or more words."""

    form: str
    word_indices: range
    space_after: bool


@dataclass(frozen=True)
class Turn:
    conversation: str
    id: str
    tokens: tuple[Token, ...]

    @cached_property
    def text(self) -> str:
        """The model's input."""
        return render_tokens(self.tokens, [True] * len(self.tokens))

    @cached_property
    def gold(self) -> str:
        """The expected output: `text` without its disfluent tokens."""
        return render_tokens(self.tokens, [not token.flags for token in self.tokens])


@dataclass(frozen=True)
class DisfluencyDataset:
    turns: tuple[Turn, ...]

    @cached_property
    def digest(self) -> str:
        return compute_digest([(turn.conversation, turn.id, turn.tokens) for turn in self.turns])


def iterate_surface_tokens(tokens: Sequence[Token]) -> Iterator[SurfaceToken]:
    start = 0
    while start < len(tokens):
        first_word = tokens[start]
        end = start + first_word.word_count
        yield SurfaceToken(first_word.multiword_form or first_word.form, range(start, end), tokens[end - 1].space_after)
        start = end


def render_tokens(tokens: Sequence[Token], keep_mask: Sequence[bool]) -> str:
    """Return the text of the tokens that `keep_mask` selects. A space separates those around a deletion."""
    fragments = []
    for form, word_indices, space_after in iterate_surface_tokens(tokens):
        if all(keep_mask[word_indices.start : word_indices.stop]):
            fragments.append(f"{form} " if space_after else form)
        else:
            retained_forms = [tokens[index].form for index in word_indices if keep_mask[index]]
            fragments.append(f" {' '.join(retained_forms)} ")
    return " ".join("".join(fragments).split())
