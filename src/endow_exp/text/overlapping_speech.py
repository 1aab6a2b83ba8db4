"""Reassignment of hypothesis words between reference segments that overlap in time.

Simultaneous speech has no single word order. The words of two overlapping segments may therefore interleave in any
way at no cost, provided that each segment's own order is kept.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from endow_exp.core.transcript import Segment

MAX_TABLE_CELLS = 20_000_000
"""A pair of segments whose cost table is larger (about 200 words in each) keeps its sequential alignment."""
MAX_OVERLAPS_PER_SEGMENT = 30
PASS_COUNT = 2


def find_overlaps(segments: Sequence[Segment]) -> Iterator[tuple[int, int]]:
    """Index pairs of segments of different speakers whose time intervals intersect."""
    intervals = sorted(
        (segment.start, segment.end, index)
        for index, segment in enumerate(segments)
        if segment.start is not None and segment.end is not None
    )
    for position, (_, end, index) in enumerate(intervals, start=1):
        for other_start, _, other_index in intervals[position : position + MAX_OVERLAPS_PER_SEGMENT]:
            if other_start >= end:
                break
            if segments[index].speaker != segments[other_index].speaker:
                yield index, other_index


def reassign_overlaps(
    overlaps: Sequence[tuple[int, int]],
    reference: dict[int, list[str]],
    phrases: Sequence[list[str]],
    assignment: Sequence[Sequence[int]],
) -> list[list[int]]:
    """Moves phrases between overlapping segments where a word is displaced and the move lowers their edit count.

    Args:
        overlaps: Pairs of segment indices.
        reference: The normalized words of each segment in `overlaps`, by index.
        phrases: The normalized words of each hypothesis phrase.
        assignment: The indices into `phrases` that each segment holds.
    """
    result = [list(indices) for indices in assignment]

    def collect_words(phrase_indices: Sequence[int]) -> list[str]:
        return [word for index in phrase_indices for word in phrases[index]]

    def count_edits(segment_index: int, phrase_indices: Sequence[int]) -> int:
        return Levenshtein.distance(reference[segment_index], collect_words(phrase_indices))

    solved_inputs = set()
    for first, second in list(overlaps) * PASS_COUNT:
        pooled = sorted(result[first] + result[second])
        cell_count = (len(pooled) + 1) * (len(reference[first]) + 1) * (len(reference[second]) + 1)
        if cell_count > MAX_TABLE_CELLS or (first, second, *pooled) in solved_inputs:
            continue
        solved_inputs.add((first, second, *pooled))
        if not _has_displaced_word([(reference[index], collect_words(result[index])) for index in (first, second)]):
            continue
        edit_count = count_edits(first, result[first]) + count_edits(second, result[second])
        first_members = set(result[first])
        sides = _choose_sides(
            (reference[first], reference[second]),
            [phrases[index] for index in pooled],
            [0 if index in first_members else 1 for index in pooled],
        )
        first_indices = [index for index, side in zip(pooled, sides, strict=True) if side == 0]
        second_indices = [index for index, side in zip(pooled, sides, strict=True) if side == 1]
        if count_edits(first, first_indices) + count_edits(second, second_indices) < edit_count:
            result[first], result[second] = first_indices, second_indices
    return result


def _has_displaced_word(pairs: Sequence[tuple[list[str], list[str]]]) -> bool:
    """Whether some word is unmatched both in a reference and in a hypothesis of the (reference, hypothesis) pairs."""
    missing_words, surplus_words = set(), set()
    for reference, hypothesis in pairs:
        for opcode in Levenshtein.opcodes(reference, hypothesis):
            if opcode.tag != "equal":
                missing_words.update(reference[opcode.src_start : opcode.src_end])
                surplus_words.update(hypothesis[opcode.dest_start : opcode.dest_end])
    return not missing_words.isdisjoint(surplus_words)


def _choose_sides(
    references: tuple[list[str], list[str]], phrases: Sequence[list[str]], current_sides: Sequence[int]
) -> list[int]:
    """The reference (0 or 1) of each phrase that minimizes first the edit count, then the number of moved phrases.

    Cell (i, j) of table k is the cost of aligning k phrases to the first i and j words of the two references, less
    the cost of deleting those words. With that offset a deletion is free, so a table is its own running minimum.
    """
    edit_cost = len(phrases) + 1
    first_reference, second_reference = word_arrays = [np.array(words, dtype=str) for words in references]
    tables = [np.zeros((len(first_reference) + 1, len(second_reference) + 1), dtype=np.int64)]
    for words, side in zip(phrases, current_sides, strict=True):
        first_costs = _extend_costs(tables[-1].T, first_reference, words, edit_cost).T + int(side != 0)
        second_costs = _extend_costs(tables[-1], second_reference, words, edit_cost) + int(side != 1)
        tables.append(np.minimum(first_costs, second_costs))

    sides = list(current_sides)
    cell = [len(first_reference), len(second_reference)]
    for index in reversed(range(len(phrases))):
        lines = tables[index][: cell[0] + 1, cell[1]], tables[index][cell[0], : cell[1] + 1]
        for side in (sides[index], 1 - sides[index]):
            # The cost of aligning this phrase from each start index to the cell, computed backward.
            reversed_reference = np.flip(word_arrays[side][: cell[side]])
            reversed_words = list(reversed(phrases[index]))
            suffix_costs = _extend_costs(np.zeros_like(lines[side]), reversed_reference, reversed_words, edit_cost)
            costs = lines[side] + np.flip(suffix_costs)
            if costs.min() == tables[index + 1][cell[0], cell[1]]:
                break
        sides[index], cell[side] = side, int(costs.argmin())
    return sides


def _extend_costs(
    costs: NDArray[np.int64], reference: NDArray[np.str_], words: Sequence[str], edit_cost: int
) -> NDArray[np.int64]:
    """`costs` after aligning `words` to `reference`, which runs along its last axis."""
    for word in words:
        extended = costs + edit_cost
        diagonal = costs[..., :-1] - np.where(reference == word, edit_cost, 0)
        np.minimum(extended[..., 1:], diagonal, out=extended[..., 1:])
        costs = np.minimum.accumulate(extended, axis=-1)
    return costs
