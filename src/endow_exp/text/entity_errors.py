"""Which entities of a reference utterance a hypothesis gets wrong."""

from collections.abc import Sequence

from endow_exp.core.transcript import Entity, Segment
from endow_exp.text.conversation_alignment import align_conversation
from endow_exp.text.error_rates import Normalizer, normalize_like_paper
from endow_exp.text.normalization import normalize_pair
from endow_exp.text.surface_tokens import join_words, split_tokens
from endow_exp.text.token_assignment import NormalizeFunction

_CONTEXTS = ((0, 1), (1, 0), (0, 2), (1, 1))
"""Token counts before and after an entity. "$7.5" is right in "seven point five million dollars" only with "million"."""


def judge_entities(
    reference: str,
    hypothesis: str,
    entities: Sequence[Entity],
    normalize: NormalizeFunction,
    language: str,
    normalizer: Normalizer,
) -> list[bool | None]:
    """Return, for each entity, whether all its words are right where it occurs. None if it has no scored word.

    Args:
        reference: The text that the offsets of `entities` refer to.
        hypothesis: The words that belong to this utterance.
        entities: They may nest. Each is extended to whole tokens.
        normalize: The normalizer of one text, for the alignment.
        language: The language code.
        normalizer: The normalizer of WER, for the comparison.
    """
    tokens = [token.text for token in split_tokens(reference)]
    token_segments = [Segment("", token) for token in tokens]
    aligned_texts = align_conversation(token_segments, [Segment("", hypothesis)], normalize).texts

    def compare_tokens(first: int, stop: int) -> bool | None:
        texts = join_words(tokens[first:stop]), join_words(aligned_texts[first:stop])
        expected, actual = _normalize_texts(*texts, language, normalizer)
        # An insertion beside the entity is not an error in it.
        return f" {expected} " in f" {actual} " if expected else None

    token_indices = _index_tokens_by_offset(reference, tokens)
    results = []
    for entity in entities:
        first, stop = token_indices[entity.start], token_indices[entity.end - 1] + 1
        is_correct = compare_tokens(first, stop)
        if is_correct is False:
            is_correct = any(compare_tokens(max(0, first - before), stop + after) for before, after in _CONTEXTS)
        results.append(is_correct)
    return results


def _index_tokens_by_offset(text: str, tokens: Sequence[str]) -> list[int]:
    """Return the index of the token at each character of `text`. Whitespace belongs to the token after it."""
    token_indices: list[int] = []
    for index, token in enumerate(tokens):
        end = text.index(token, len(token_indices)) + len(token)
        token_indices += [index] * (end - len(token_indices))
    return token_indices


def _normalize_texts(reference: str, hypothesis: str, language: str, normalizer: Normalizer) -> tuple[str, str]:
    if normalizer == "paper":
        return normalize_like_paper(reference, language), normalize_like_paper(hypothesis, language)
    return normalize_pair(reference, hypothesis, language)
