"""Token alignment of a hypothesis with its reference, and the repair of selected edits."""

from collections.abc import Container
from itertools import pairwise, zip_longest
from typing import NamedTuple

from endow_exp.text.spoken_text import has_word
from endow_exp.text.tagging import TaggedText


class Edit(NamedTuple):
    """One error, by its token indices. A deletion has no hypothesis token, an insertion no reference token."""

    reference: int | None
    hypothesis: int | None
    types: int
    """The union of the `WordType` flags of both tokens."""
    cosmetic: bool
    """Whether only case or punctuation differs."""


class _AlignedToken(NamedTuple):
    """A token of the repaired text, by its index in each text that contains it."""

    reference: int | None
    hypothesis: int | None

    def get_source(self, reference: TaggedText, hypothesis: TaggedText) -> tuple[list[str], int]:
        """Return the tokens of a text that contains this token, and its index there."""
        if self.hypothesis is not None:
            return hypothesis.tokens, self.hypothesis
        assert self.reference is not None
        return reference.tokens, self.reference


def align_tokens(reference: TaggedText, hypothesis: TaggedText) -> list[Edit]:
    """Return the edits in text order. As in the paper, an empty reference has none, so it is never repaired."""
    import jiwer

    if not reference.tokens or reference.tokens == hypothesis.tokens:
        return []
    alignment = jiwer.process_words(
        " ".join(reference.tokens),
        " ".join(hypothesis.tokens),
        reference_transform=_split_at_whitespace,
        hypothesis_transform=_split_at_whitespace,
    )
    edits = []
    for chunk in alignment.alignments[0]:
        if chunk.type == "equal":
            continue
        reference_indices = range(chunk.ref_start_idx, chunk.ref_end_idx)
        hypothesis_indices = range(chunk.hyp_start_idx, chunk.hyp_end_idx)
        for reference_index, hypothesis_index in zip_longest(reference_indices, hypothesis_indices):
            reference_word, reference_types = _get_folded_word(reference, reference_index)
            hypothesis_word, hypothesis_types = _get_folded_word(hypothesis, hypothesis_index)
            is_cosmetic = reference_word == hypothesis_word
            edits.append(Edit(reference_index, hypothesis_index, reference_types | hypothesis_types, is_cosmetic))
    return edits


def apply_repairs(reference: TaggedText, hypothesis: TaggedText, edits: list[Edit], repairs: Container[Edit]) -> str:
    """Return the hypothesis with the edits in `repairs` corrected, and the whitespace of the source texts."""
    tokens = _select_tokens(reference, hypothesis, edits, repairs)
    segments = []
    for previous, token in pairwise([None, *tokens]):
        assert token is not None
        if previous is not None and _requires_space(previous, token, reference, hypothesis):
            segments.append(" ")
        source_tokens, index = token.get_source(reference, hypothesis)
        segments.append(source_tokens[index].rstrip())
    return "".join(segments)


def _select_tokens(
    reference: TaggedText, hypothesis: TaggedText, edits: list[Edit], repairs: Container[Edit]
) -> list[_AlignedToken]:
    tokens = []
    reference_index = hypothesis_index = 0
    for edit in edits:
        while reference_index != edit.reference and hypothesis_index != edit.hypothesis:
            tokens.append(_AlignedToken(reference_index, hypothesis_index))
            reference_index += 1
            hypothesis_index += 1
        if edit.reference is not None:
            reference_index += 1
            if edit in repairs:
                tokens.append(_AlignedToken(edit.reference, None))
        if edit.hypothesis is not None:
            hypothesis_index += 1
            if edit not in repairs:
                tokens.append(_AlignedToken(None, edit.hypothesis))
    remaining_indices = range(reference_index, len(reference.tokens)), range(hypothesis_index, len(hypothesis.tokens))
    return [*tokens, *map(_AlignedToken, *remaining_indices, strict=False)]


def _requires_space(left: _AlignedToken, right: _AlignedToken, reference: TaggedText, hypothesis: TaggedText) -> bool:
    if left.hypothesis is not None and right.hypothesis == left.hypothesis + 1:
        return hypothesis.tokens[left.hypothesis].endswith(" ")
    if left.reference is not None and right.reference == left.reference + 1:
        return reference.tokens[left.reference].endswith(" ")
    # The tokens are adjacent in neither text, so only punctuation and clitics attach.
    attaches_to_left = _is_suffix(*right.get_source(reference, hypothesis))
    attaches_to_right = _is_prefix(*left.get_source(reference, hypothesis))
    return not (attaches_to_left or attaches_to_right)


def _is_suffix(tokens: list[str], index: int) -> bool:
    """Whether the token is punctuation or a clitic with no space before it."""
    is_clitic = not tokens[index][0].isalnum() or tokens[index].rstrip().lower() in ("n't", "n’t")
    return is_clitic and index > 0 and not tokens[index - 1].endswith(" ")


def _is_prefix(tokens: list[str], index: int) -> bool:
    """Whether the token is punctuation that a word follows with no space, such as an opening quotation mark."""
    if has_word(tokens[index]) or tokens[index].endswith(" "):
        return False
    return index + 1 < len(tokens) and has_word(tokens[index + 1])


def _get_folded_word(text: TaggedText, index: int | None) -> tuple[str, int]:
    """Return a case-folded token and its word types. Punctuation and a missing token are the empty string."""
    if index is None:
        return "", 0
    token = text.tokens[index].rstrip()
    return token.casefold() if has_word(token) else "", text.types[index]


def _split_at_whitespace(texts: list[str]) -> list[list[str]]:
    return [text.split() for text in texts]
