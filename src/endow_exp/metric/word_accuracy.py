"""The metric of `task=transcription`: one minus the error rate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from endow_exp.core.dataset import Instance
from endow_exp.core.generation import Answer
from endow_exp.metric.base import Metric

WORD_ACCURACY = "word_accuracy"


@dataclass
class WordAccuracy(Metric):
    kind = "transcript"
    ranges: ClassVar[Mapping[str, float]] = {WORD_ACCURACY: 1.0}

    def score(self, pairs: Sequence[tuple[Instance, Answer]]) -> list[dict[str, float]]:
        """No score depends on an answer. The pipeline derives the accuracy from the WER stage's edit counts."""
        return [{} for _ in pairs]
