"""Assignment of each hypothesis token to a reference segment, by minimum edit distance over the whole conversation.

The distance is taken between normalized words, as WER is. A normalizer may merge, split or drop tokens ("twenty
twenty" becomes "2020"), so each normalized word is traced back to the surface tokens that produced it.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

type NormalizeFunction = Callable[[str], str]

MAX_SUBDIVIDED_TOKENS = 30
_PUNCTUATION = regex.compile(r"\p{P}")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}\p{P}*$")


class Phrase(NamedTuple):
    """The shortest run of surface tokens that normalizes independently of its neighbors."""

    token_indices: range
    words: list[str]


class SegmentRange(NamedTuple):
    first: int
    last: int


def fold_text(text: str) -> str:
    """The default normalizer: case-folded, without punctuation."""
    return _PUNCTUATION.sub("", text.casefold())


def pair_indices(source: Sequence[str], target: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The (source index, target index) of each match and substitution in a minimum-cost alignment."""
    for opcode in Levenshtein.opcodes(source, target):
        yield from zip(range(opcode.src_start, opcode.src_end), range(opcode.dest_start, opcode.dest_end), strict=False)


def split_phrases(tokens: Sequence[str], normalize: NormalizeFunction) -> list[Phrase]:
    """Partitions `tokens` by comparing their normalization in context with that of each token alone."""
    isolated_words = [normalize(token).split() for token in tokens]
    flat_words = list(chain.from_iterable(isolated_words))
    words = normalize(" ".join(tokens)).split()
    matches = {
        source: target for source, target in pair_indices(flat_words, words) if flat_words[source] == words[target]
    }

    phrases = []
    flat_index = token_start = word_start = 0
    for token_index, token_words in enumerate(isolated_words):
        targets = [matches[index] for index in range(flat_index, flat_index + len(token_words)) if index in matches]
        flat_index += len(token_words)
        if not token_words or len(targets) < len(token_words):
            continue
        # Words that no token yields alone join the pending tokens, or else this token.
        if token_start < token_index:
            phrases.append(Phrase(range(token_start, token_index), words[word_start : targets[0]]))
            word_start = targets[0]
        phrases.append(Phrase(range(token_index, token_index + 1), words[word_start : targets[-1] + 1]))
        token_start, word_start = token_index + 1, targets[-1] + 1
    if token_start < len(tokens):
        phrases.append(Phrase(range(token_start, len(tokens)), words[word_start:]))
    return [part for phrase in phrases for part in _subdivide_phrase(phrase, tokens, normalize)]


def _subdivide_phrase(phrase: Phrase, tokens: Sequence[str], normalize: NormalizeFunction) -> list[Phrase]:
    """Separates adjacent numbers, at the first cut that leaves the normalized words unchanged."""
    start, stop = phrase.token_indices.start, phrase.token_indices.stop
    if len(phrase.words) > 1 and stop - start <= MAX_SUBDIVIDED_TOKENS:
        for cut in range(start + 1, stop):
            head, tail = (normalize(" ".join(part)).split() for part in (tokens[start:cut], tokens[cut:stop]))
            if head and tail and head + tail == phrase.words:
                return [
                    Phrase(range(start, cut), head),
                    *_subdivide_phrase(Phrase(range(cut, stop), tail), tokens, normalize),
                ]
    return [phrase]


def assign_tokens(
    reference: Sequence[Sequence[str]],
    hypothesis: Sequence[str],
    phrases: Sequence[Phrase],
    normalize: NormalizeFunction,
) -> list[int]:
    """The index in `reference` of the segment of each token of `hypothesis`, in nondecreasing order.

    Normalized words bound the segment. Within those bounds (an insertion between two segments, a filler that the
    normalizer drops, digits that it merges across segments), an alignment of single tokens decides.
    """
    reference_tokens = list(chain.from_iterable(reference))
    reference_segments = [index for index, tokens in enumerate(reference) for _ in tokens]
    reference_phrases = split_phrases(reference_tokens, normalize)
    phrase_ranges = _align_phrases(reference_phrases, reference_segments, phrases)
    hypothesis_keys = [normalize(token) or fold_text(token) for token in hypothesis]
    reference_keys = [normalize(token) or fold_text(token) for token in reference_tokens]
    surface_pairs = pair_indices(hypothesis_keys, reference_keys)
    surface_segments = {index: reference_segments[reference_index] for index, reference_index in surface_pairs}

    upper_bounds = []
    upper_bound = len(reference) - 1
    for segment_range in reversed(phrase_ranges):
        upper_bounds.append(segment_range.last if segment_range else upper_bound)
        upper_bound = segment_range.first if segment_range else upper_bound
    upper_bounds.reverse()

    assignment: list[int] = []
    segment_index = 0
    for phrase, segment_range, upper_bound in zip(phrases, phrase_ranges, upper_bounds, strict=True):
        lower_bound = segment_range.first if segment_range else 0
        for index in phrase.token_indices:
            starts_sentence = index > 0 and _SENTENCE_END.search(hypothesis[index - 1])
            preferred = surface_segments.get(index, upper_bound if starts_sentence else segment_index)
            # An inserted number stays whole.
            if segment_range or not phrase.words or index == phrase.token_indices.start:
                segment_index = max(segment_index, lower_bound, min(preferred, upper_bound))
            assignment.append(segment_index)
    return assignment


def _align_phrases(
    reference: Sequence[Phrase], reference_segments: Sequence[int], hypothesis: Sequence[Phrase]
) -> list[SegmentRange | None]:
    """The segments that each hypothesis phrase aligns to; None for an insertion or a phrase with no words."""
    reference_words = [word for phrase in reference for word in phrase.words]
    reference_spans = [phrase.token_indices for phrase in reference for _ in phrase.words]
    hypothesis_words = [word for phrase in hypothesis for word in phrase.words]
    phrase_indices = [index for index, phrase in enumerate(hypothesis) for _ in phrase.words]

    pairs = list(pair_indices(hypothesis_words, reference_words))
    paired_indices = [-1, *(reference_index for _, reference_index in pairs), len(reference_words)]

    ranges: list[SegmentRange | None] = [None] * len(hypothesis)
    for position, (hypothesis_index, reference_index) in enumerate(pairs, start=1):
        phrase_index = phrase_indices[hypothesis_index]
        first_index = last_index = reference_index
        is_match = hypothesis_words[hypothesis_index] == reference_words[reference_index]
        if not is_match and len(hypothesis[phrase_index].token_indices) > 1:
            # The phrase may have merged the last words of one turn with the first of the next, which count as deleted.
            first_index, last_index = paired_indices[position - 1] + 1, paired_indices[position + 1] - 1
        previous_range = ranges[phrase_index]
        first = previous_range.first if previous_range else reference_segments[reference_spans[first_index][0]]
        ranges[phrase_index] = SegmentRange(first, reference_segments[reference_spans[last_index][-1]])
    return ranges
