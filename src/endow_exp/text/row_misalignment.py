"""Detection of a table whose hypothesis rows do not correspond to its reference rows."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from endow_exp.text.surface_tokens import split_tokens
from endow_exp.text.token_assignment import NormalizeFunction, fold_text

MIN_EXCESS_EDITS = 8
MIN_EXCESS_RATE = 0.1
"""Per reference word."""
MIN_EDIT_RATIO = 1.5


class RowMisalignment(NamedTuple):
    row_wer: float
    conversation_wer: float
    row_index: int
    """The first row whose own edit count is well above its share of the whole conversation's."""


def detect_row_misalignment(
    references: Sequence[str], hypotheses: Sequence[str], normalize: NormalizeFunction = fold_text
) -> RowMisalignment | None:
    """Compares the row-by-row edit count of one conversation with that of its concatenated rows.

    A few words across a row boundary are normal, so the excess must pass all three thresholds of this module.
    """
    reference_rows = [_split_words(text, normalize) for text in references]
    hypothesis_rows = [_split_words(text, normalize) for text in hypotheses]
    row_edits = [Levenshtein.distance(*pair) for pair in zip(reference_rows, hypothesis_rows, strict=True)]
    reference_words = list(chain.from_iterable(reference_rows))
    operations = Levenshtein.editops(reference_words, list(chain.from_iterable(hypothesis_rows)))
    word_count = max(1, len(reference_words))
    excess = sum(row_edits) - len(operations)
    if excess < max(MIN_EXCESS_EDITS, MIN_EXCESS_RATE * word_count) or sum(row_edits) < MIN_EDIT_RATIO * len(
        operations
    ):
        return None

    word_rows = [index for index, words in enumerate(reference_rows) for _ in words] + [len(references) - 1]
    row_excesses = list(row_edits)
    for operation in operations:
        row_excesses[word_rows[operation.src_pos]] -= 1
    row_index = next(index for index, total in enumerate(accumulate(row_excesses)) if total >= MIN_EXCESS_EDITS / 2)
    return RowMisalignment(sum(row_edits) / word_count, len(operations) / word_count, row_index)


def _split_words(text: str, normalize: NormalizeFunction) -> list[str]:
    return [token.text for token in split_tokens(normalize(text))]
