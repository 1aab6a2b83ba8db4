"""Alignment of a hypothesis, in any segmentation, to the segments of a reference conversation."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import NamedTuple

from endow_exp.core.errors import EndowError
from endow_exp.core.transcript import Segment
from endow_exp.text.overlapping_speech import find_overlaps, reassign_overlaps
from endow_exp.text.surface_tokens import SurfaceToken, join_tokens, split_tokens
from endow_exp.text.token_assignment import (
    NormalizeFunction,
    Phrase,
    assign_tokens,
    fold_text,
    pair_indices,
    split_phrases,
)

MAX_TOKEN_COUNT = 250_000
"""About 24 hours of English speech. Alignment time is quadratic in the length of a conversation."""


class _EditedToken(NamedTuple):
    position: int
    """The index of the hypothesis token that this one replaces or adjoins."""
    speaker: str
    token: SurfaceToken


@dataclass(frozen=True)
class ConversationAlignment:
    reference: tuple[Segment, ...]
    hypothesis: tuple[Segment, ...]
    texts: tuple[str, ...]
    """For each reference segment, the hypothesis words that belong to it, as the system wrote them."""
    token_indices: tuple[tuple[int, ...], ...]
    """For each reference segment, the indices of those words among all tokens of the hypothesis."""

    def restore_segments(self, edited_texts: Sequence[str]) -> list[Segment]:
        """Applies the differences between `texts` and `edited_texts` to the system's own segments.

        A segment with no edit is returned as it is. Words restored to a turn that the system missed entirely take
        the label that the system most often gives that speaker, which may split the segment around them.
        """
        if len(edited_texts) != len(self.texts):
            raise ValueError(f"edited_texts has {len(edited_texts)} items; expected {len(self.texts)}")
        segments = self.hypothesis or (Segment("", ""),)
        original_tokens = [split_tokens(segment.text) for segment in segments]
        owners = [index for index, tokens in enumerate(original_tokens) for _ in tokens] or [0]
        edited_tokens = self._locate_tokens(edited_texts, [segments[owner].speaker for owner in owners])
        if not self.hypothesis and not edited_tokens:
            return []

        tokens_by_segment = defaultdict(list)
        for edited in sorted(edited_tokens, key=lambda edited: edited.position):
            tokens_by_segment[owners[edited.position]].append(edited)
        restored = []
        for index, segment in enumerate(segments):
            edited_words = [(edited.speaker, edited.token.text) for edited in tokens_by_segment[index]]
            if edited_words == [(segment.speaker, token.text) for token in original_tokens[index]]:
                restored.append(segment)
                continue
            runs = [
                segment._replace(speaker=speaker, text=join_tokens(edited.token for edited in run))
                for speaker, run in groupby(tokens_by_segment[index], key=lambda edited: edited.speaker)
            ]
            restored.extend(runs or [segment._replace(text="")])
        return restored

    def _locate_tokens(self, edited_texts: Sequence[str], token_speakers: Sequence[str]) -> list[_EditedToken]:
        label_counts: dict[str, Counter[str]] = defaultdict(Counter)
        for segment, indices in zip(self.reference, self.token_indices, strict=True):
            label_counts[segment.speaker].update(token_speakers[index] for index in indices)

        located: list[_EditedToken] = []
        position = 0
        rows = zip(self.reference, self.texts, edited_texts, self.token_indices, strict=True)
        for segment, text, edited_text, indices in rows:
            tokens = split_tokens(edited_text)
            if not indices:
                counts = label_counts[segment.speaker]
                speaker = counts.most_common(1)[0][0] if counts else token_speakers[position]
                located.extend(_EditedToken(position, speaker, token) for token in tokens)
                continue
            original_keys = [fold_text(token.text) for token in split_tokens(text)]
            sources = dict(pair_indices([fold_text(token.text) for token in tokens], original_keys))
            source = 0
            for index, token in enumerate(tokens):
                source = sources.get(index, source)
                located.append(_EditedToken(indices[source], token_speakers[indices[source]], token))
            position = max(position, indices[-1])
        return located


def align_conversation(
    reference: Sequence[Segment], hypothesis: Sequence[Segment], normalize: NormalizeFunction = fold_text
) -> ConversationAlignment:
    """Distributes the words of `hypothesis` over the segments of `reference`.

    Only the order of the hypothesis words counts, not their segments, speakers or times.

    Args:
        reference: The conversation. Where its times show overlapping speech, the words may interleave.
        hypothesis: One system's transcript of the whole conversation.
        normalize: The normalizer that WER uses, from a text to its words separated by spaces.
    """
    reference_tokens = [[token.text for token in split_tokens(segment.text)] for segment in reference]
    tokens = [token for segment in hypothesis for token in split_tokens(segment.text)]
    token_count = max(len(tokens), sum(map(len, reference_tokens)))
    if token_count > MAX_TOKEN_COUNT:
        raise EndowError(
            f"a transcript has {token_count:,} words, above the limit of {MAX_TOKEN_COUNT:,}; split it into conversations"
        )
    if tokens and not reference:
        raise EndowError("a reference transcript has no segments to align to; add its text, or remove the conversation")

    normalize = cache(normalize)
    token_texts = [token.text for token in tokens]
    phrases = split_phrases(token_texts, normalize)
    assignment = assign_tokens(reference_tokens, token_texts, phrases, normalize)
    if overlaps := list(find_overlaps(reference)):
        assignment = _resolve_overlaps(overlaps, reference_tokens, phrases, assignment, normalize)
    token_indices: list[list[int]] = [[] for _ in reference]
    for token_index, segment_index in enumerate(assignment):
        token_indices[segment_index].append(token_index)

    texts = tuple(join_tokens(tokens[index] for index in indices) for indices in token_indices)
    return ConversationAlignment(tuple(reference), tuple(hypothesis), texts, tuple(map(tuple, token_indices)))


def _resolve_overlaps(
    overlaps: Sequence[tuple[int, int]],
    reference: Sequence[Sequence[str]],
    phrases: Sequence[Phrase],
    assignment: Sequence[int],
    normalize: NormalizeFunction,
) -> list[int]:
    """`assignment` after reassigning phrases. A phrase that already spans several segments stays where it is."""
    phrase_indices: list[list[int]] = [[] for _ in reference]
    for index, phrase in enumerate(phrases):
        first, last = assignment[phrase.token_indices[0]], assignment[phrase.token_indices[-1]]
        if first == last:
            phrase_indices[first].append(index)
    overlapping_indices = {index for pair in overlaps for index in pair}
    reference_words = {index: normalize(" ".join(reference[index])).split() for index in overlapping_indices}
    phrase_indices = reassign_overlaps(overlaps, reference_words, [phrase.words for phrase in phrases], phrase_indices)

    resolved = list(assignment)
    for segment_index, indices in enumerate(phrase_indices):
        for index in indices:
            for token_index in phrases[index].token_indices:
                resolved[token_index] = segment_index
    return resolved
