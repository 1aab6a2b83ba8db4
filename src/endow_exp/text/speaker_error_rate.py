"""Concatenated minimum-permutation word error rate (cpWER), as defined for CHiME-6 (Watanabe et al., 2020)."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from endow_exp.core.transcript import Segment
from endow_exp.text.error_rates import EditCounts, Normalizer, count_edits, sum_edit_counts
from endow_exp.text.standalone_normalization import normalize_text
from endow_exp.text.surface_tokens import join_words


class SpeakerErrorCounts(NamedTuple):
    substitutions: int
    deletions: int
    insertions: int
    reference_word_count: int
    speaker_mapping: dict[str, str]
    """From hypothesis speaker to reference speaker. Surplus speakers of either side are absent."""

    @property
    def error_count(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def error_rate(self) -> float:
        """An empty reference counts as one word."""
        return self.error_count / max(1, self.reference_word_count)


def group_words_by_speaker(segments: Iterable[Segment], normalize: Callable[[str], str]) -> dict[str, list[str]]:
    """Each speaker's normalized words, in the order of `segments`."""
    # Normalizing after concatenation makes the words independent of the segmentation.
    return {speaker: normalize(text).split() for speaker, text in _concatenate_by_speaker(segments).items()}


def count_speaker_edits(
    reference: Sequence[Segment], hypothesis: Sequence[Segment], language: str, normalizer: Normalizer
) -> EditCounts:
    """The edit counts of cpWER, counted as WER counts them, so that the two are equal where there is one speaker."""
    normalize = partial(normalize_text, language=language, normalizer=normalizer)
    words = group_words_by_speaker(reference, normalize), group_words_by_speaker(hypothesis, normalize)
    mapping = count_speaker_errors(*words).speaker_mapping
    unmapped_texts = _concatenate_by_speaker(reference)
    pairs = [
        (unmapped_texts.pop(mapping[speaker]) if speaker in mapping else "", text)
        for speaker, text in _concatenate_by_speaker(hypothesis).items()
    ]
    pairs += [(text, "") for text in unmapped_texts.values()]
    return sum_edit_counts(count_edits(*pair, language, normalizer) for pair in pairs)


def _concatenate_by_speaker(segments: Iterable[Segment]) -> dict[str, str]:
    texts: dict[str, list[str]] = {}
    for segment in segments:
        texts.setdefault(segment.speaker, []).append(segment.text)
    return {speaker: join_words(parts) for speaker, parts in texts.items()}


def count_speaker_errors(
    reference: Mapping[str, Sequence[str]], hypothesis: Mapping[str, Sequence[str]]
) -> SpeakerErrorCounts:
    """The edit counts under the one-to-one speaker mapping with the fewest errors. Arguments map speakers to words."""
    from scipy.optimize import linear_sum_assignment

    reference_speakers, hypothesis_speakers = list(reference), list(hypothesis)
    # An unmapped speaker's words are all errors, so a pair's cost is relative to leaving both unmapped.
    costs = np.zeros((len(reference), len(hypothesis)), dtype=np.int64)
    for row, reference_words in enumerate(reference.values()):
        for column, hypothesis_words in enumerate(hypothesis.values()):
            distance = Levenshtein.distance(reference_words, hypothesis_words)
            costs[row, column] = distance - len(reference_words) - len(hypothesis_words)
    rows, columns = linear_sum_assignment(costs)
    mapping = {hypothesis_speakers[column]: reference_speakers[row] for row, column in zip(rows, columns, strict=True)}

    counts: Counter[str] = Counter()
    for speaker, words in hypothesis.items():
        mapped_words = reference[mapping[speaker]] if speaker in mapping else []
        counts.update(operation.tag for operation in Levenshtein.editops(mapped_words, words))
    counts["delete"] += sum(len(reference[speaker]) for speaker in reference.keys() - mapping.values())
    word_count = sum(map(len, reference.values()))
    return SpeakerErrorCounts(counts["replace"], counts["delete"], counts["insert"], word_count, mapping)
