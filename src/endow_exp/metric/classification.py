"""Accuracy and macro-F1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from endow_exp.core.dataset import Instance
from endow_exp.core.generation import Answer
from endow_exp.metric.base import MACRO_F1, Metric


@dataclass
class ClassificationMetric(Metric):
    component_id = "Labels"

    kind: ClassVar = "label"
    ranges: ClassVar = {MACRO_F1: 1.0, "accuracy": 1.0}

    def score(self, pairs: Sequence[tuple[Instance, Answer]]) -> list[dict[str, float]]:
        """Return only accuracy. Macro-F1 has no value for one instance, so `analysis` computes it over all."""
        return [
            {"accuracy": float(answer.status == "ok" and answer.text in instance.references)}
            for instance, answer in pairs
        ]
