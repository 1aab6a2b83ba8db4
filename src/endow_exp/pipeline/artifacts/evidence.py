"""Finds the utterances that an instance's answer most likely depends on."""

import math
from collections import Counter

from endow_exp.core.dataset import Dataset, Instance
from endow_exp.text.segmentation import split_words

_UTTERANCES_PER_INSTANCE = 2
_QUERY_WORD_WEIGHT = 1
_REFERENCE_WORD_WEIGHT = 3
_LENGTH_SMOOTHING = 5


class EvidenceFinder:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._spans_by_instance = [
            span
            for conversation, span in zip(dataset.conversations, dataset.spans, strict=True)
            for _ in conversation.instances
        ]
        self._indices_by_instance: dict[int, list[int]] = {}

    def find_utterance_indices(self, instance_index: int) -> list[int]:
        """Return indices into `Dataset.utterances`, the most relevant first."""
        instance, span = self._dataset.instances[instance_index], self._spans_by_instance[instance_index]
        if instance.utterance is not None:
            return [span.start + instance.utterance]
        if instance_index not in self._indices_by_instance:
            offsets = _rank_utterances(instance, self._dataset.reference[span])[:_UTTERANCES_PER_INSTANCE]
            self._indices_by_instance[instance_index] = [span.start + offset for offset in offsets]
        return self._indices_by_instance[instance_index]


def _rank_utterances(instance: Instance, texts: list[str]) -> list[int]:
    """Return the indices of `texts`, by descending IDF-weighted overlap with the reference answers and the query."""
    word_sets = [set(split_words(text)) for text in texts]
    document_frequency = Counter(word for words in word_sets for word in words)
    weights = dict.fromkeys(split_words(instance.query), _QUERY_WORD_WEIGHT)
    weights |= dict.fromkeys(split_words(" ".join(instance.references)), _REFERENCE_WORD_WEIGHT)
    relevance = []
    for words in word_sets:
        shared_words = sorted(words & weights.keys())
        overlap = sum(weights[word] * math.log(1 + len(texts) / document_frequency[word]) for word in shared_words)
        relevance.append(overlap / (_LENGTH_SMOOTHING + len(words)) ** 0.5)
    return sorted(range(len(texts)), key=lambda index: -relevance[index])
