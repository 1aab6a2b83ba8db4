"""Aligns a model's output with the tokens of a turn, to find the retained tokens and the novel words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from endow_exp.task.disfluency.turns import Token, iterate_surface_tokens
from endow_exp.text.segmentation import casefold_text
from endow_exp.text.spoken_text import has_word

_SEGMENT = re.compile(r"\w+|[^\w\s]")
"""The unit of alignment: a run of word characters, or one punctuation mark. Spacing around them does not matter."""
_WORD_CHARACTER = re.compile(r"\w")
_OUTSIDE_WORD = r"(?:(?<!\w)|(?!\w))"
"""Matches at any position that is not between two word characters."""


class OutputMatch(NamedTuple):
    keep_mask: list[bool]
    """For each input token, whether the output retains it."""
    novel_words: list[tuple[int, str]]
    """The output words that the input lacks, each after the number of input tokens that precede it."""


def match_output(tokens: Sequence[Token], output: str) -> OutputMatch:
    segmenter = _Segmenter(tokens)
    input_segments, token_indices = [], []
    for token_index, token in enumerate(tokens):
        for segment in segmenter.split_text(token.form):
            input_segments.append(segment)
            token_indices.append(token_index)
    output_segments = segmenter.split_text(output)
    is_fluent = [not tokens[token_index].flags for token_index in token_indices]
    alignment = find_common_subsequence(input_segments, output_segments, is_fluent)

    keep_mask = [True] * len(tokens)
    aligned_indices = set(alignment.values())
    for input_index, (token_index, segment) in enumerate(zip(token_indices, input_segments, strict=True)):
        # The punctuation of a token that has a word is ignored: "yy" retains "(yy)".
        if input_index not in aligned_indices and (has_word(segment) or not has_word(tokens[token_index].form)):
            keep_mask[token_index] = False

    novel_words = []
    preceding_token_count = 0
    input_vocabulary = set(input_segments)
    for output_index, segment in enumerate(output_segments):
        if output_index in alignment:
            preceding_token_count = token_indices[alignment[output_index]] + 1
        elif segment not in input_vocabulary and has_word(segment):
            novel_words.append((preceding_token_count, segment))
    return OutputMatch(keep_mask, novel_words)


def find_common_subsequence(source: list[str], target: list[str], is_preferred: list[bool]) -> dict[int, int]:
    """Return a longest common subsequence, as a map from indices in `target` to indices in `source`.

    Among several, it has the most items of `source` for which `is_preferred` is true.
    """
    if source == target:
        return {index: index for index in range(len(source))}
    # One more match outweighs all preferences together.
    match_weights = len(source) + 1 + np.array(is_preferred, dtype=np.int32)
    source_indices = defaultdict(list)
    for index, item in enumerate(source):
        source_indices[item].append(index)
    target_indices = [index for index, item in enumerate(target) if item in source_indices]

    # scores[row, column] is the best total weight for target_indices[:row] and source[:column].
    scores = np.zeros((len(target_indices) + 1, len(source) + 1), dtype=np.int32)
    for target_index, (previous_scores, row_scores) in zip(target_indices, pairwise(scores), strict=True):
        matches = np.array(source_indices[target[target_index]])
        row_scores[matches + 1] = previous_scores[matches] + match_weights[matches]
        np.maximum.accumulate(np.maximum(row_scores, previous_scores), out=row_scores)

    alignment = {}
    row, column = len(target_indices), len(source)
    while row > 0 and column > 0:
        score = scores.item(row, column)
        if score == scores.item(row - 1, column):
            row -= 1
        elif score == scores.item(row, column - 1):
            column -= 1
        else:
            row, column = row - 1, column - 1
            alignment[target_indices[row]] = column
    return alignment


class _Segmenter:
    """Splits text into case-folded segments, after expanding the contractions of one turn."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._expansions = _find_contractions(tokens)
        self._contraction_pattern = None
        if self._expansions:
            alternatives = "|".join(map(re.escape, sorted(self._expansions, key=len, reverse=True)))
            self._contraction_pattern = re.compile(f"{_OUTSIDE_WORD}(?:{alternatives}){_OUTSIDE_WORD}")

    def split_text(self, text: str) -> list[str]:
        text = casefold_text(text)
        if self._contraction_pattern is not None:
            text = self._contraction_pattern.sub(lambda match: f" {self._expansions[match[0]]} ", text)
        return _SEGMENT.findall(text)


def _find_contractions(tokens: Sequence[Token]) -> dict[str, str]:
    """Map each string that writes several words as one ("du", "don't", "gonna") to its first expansion in `tokens`."""
    groups: list[tuple[str, list[str]]] = []
    is_word_open = False
    for surface_token in iterate_surface_tokens(tokens):
        form = casefold_text(surface_token.form)
        words = [casefold_text(tokens[index].form) for index in surface_token.word_indices]
        if is_word_open and _WORD_CHARACTER.match(form):
            previous_form, previous_words = groups.pop()
            groups.append((previous_form + form, previous_words + words))
        else:
            groups.append((form, words))
        is_word_open = not surface_token.space_after and _WORD_CHARACTER.match(form[-1:]) is not None
    expansions: dict[str, str] = {}
    for form, words in groups:
        if len(words) > 1:
            expansions.setdefault(form, " ".join(words))
    return expansions
