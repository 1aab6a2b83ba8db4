"""Aligns each reference word with the hypothesis words that took its position."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class Link(NamedTuple):
    """Word indices. `reference` is empty for an insertion, `hypothesis` for a deletion."""

    reference: range
    hypothesis: range


def align_words(reference: Sequence[str], hypothesis: Sequence[str]) -> list[Link]:
    """Links that partition both sequences, in order."""
    links: list[Link] = []
    reference_index = hypothesis_index = 0
    for block in Levenshtein.opcodes(reference, hypothesis).as_matching_blocks():
        region = Link(range(reference_index, block.a), range(hypothesis_index, block.b))
        links.extend(_split_region(region, reference, hypothesis))
        for offset in range(block.size):
            first, second = block.a + offset, block.b + offset
            links.append(Link(range(first, first + 1), range(second, second + 1)))
        reference_index, hypothesis_index = block.a + block.size, block.b + block.size
    return links


def merge_links(first: Link, last: Link) -> Link:
    return Link(range(first.reference.start, last.reference.stop), range(first.hypothesis.start, last.hypothesis.stop))


def _split_region(region: Link, reference: Sequence[str], hypothesis: Sequence[str]) -> Iterator[Link]:
    """Splits a run of errors into one link per reference word, or per compound such as "top up" for "topup"."""
    reference_words = [reference[index] for index in region.reference]
    hypothesis_words = [hypothesis[index] for index in region.hypothesis]
    if not reference_words and not hypothesis_words:
        return
    if not reference_words or "".join(reference_words) == "".join(hypothesis_words):
        yield region
        return
    word_counts = Counter(_assign_words(reference_words, hypothesis_words))
    start = region.hypothesis.start
    for offset, index in enumerate(region.reference):
        yield Link(range(index, index + 1), range(start, start + word_counts[offset]))
        start += word_counts[offset]


def _assign_words(reference: Sequence[str], hypothesis: Sequence[str]) -> list[int]:
    """For each hypothesis word, the index of the reference word with which most of its characters align."""
    reference_indices = [index for index, word in enumerate(reference) for _ in word + " "]
    hypothesis_indices = [index for index, word in enumerate(hypothesis) for _ in word + " "]
    votes: list[Counter[int]] = [Counter() for _ in hypothesis]
    for opcode in Levenshtein.opcodes(" ".join(reference), " ".join(hypothesis)):
        positions = zip(
            range(opcode.src_start, opcode.src_end), range(opcode.dest_start, opcode.dest_end), strict=False
        )
        for reference_position, hypothesis_position in positions:
            weight = 2 if opcode.tag == "equal" else 1
            votes[hypothesis_indices[hypothesis_position]][reference_indices[reference_position]] += weight
    assignments, index = [], 0
    for word_votes in votes:
        if word_votes:
            index = word_votes.most_common(1)[0][0]
        assignments.append(index)
    return assignments
