"""ROUGE F-measures, without stemming."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from endow_exp.core.dataset import Instance
from endow_exp.core.generation import Answer
from endow_exp.core.hashing import get_library_identity
from endow_exp.metric.base import Metric
from endow_exp.text.error_rates import Normalizer
from endow_exp.text.normalization import NORMALIZER_LIBRARIES, normalize_pair
from endow_exp.text.segmentation import casefold_text, split_words


class _WhitespaceTokenizer:
    """For normalized text. rouge-score's default tokenizer drops every letter outside a-z."""

    def tokenize(self, text: str) -> list[str]:
        return text.split()


@dataclass
class RougeMetric(Metric):
    component_id = "Rouge"

    kind: ClassVar = "summary"
    ranges: ClassVar = {"rouge1": 1.0, "rouge2": 1.0, "rougeL": 1.0}
    implicit_settings: ClassVar = {"normalizer": "paper"}
    result_libraries: ClassVar = ("rouge-score",)

    language: str = field(default="en", kw_only=True)
    normalizer: Normalizer = field(default="spoken", kw_only=True)

    def get_cache_identity(self) -> dict[str, Any]:
        identity = super().get_cache_identity()
        if self.normalizer == "spoken":
            return identity | get_library_identity(*self.result_libraries, *NORMALIZER_LIBRARIES)
        del identity["language"]  # the paper's tokenizer is the same for every language
        return identity

    def score(self, pairs: Sequence[tuple[Instance, Answer]]) -> list[dict[str, float]]:
        from rouge_score.rouge_scorer import RougeScorer

        scorer = RougeScorer(list(RougeMetric.ranges), tokenizer=_WhitespaceTokenizer())
        results = []
        for instance, answer in pairs:
            scores = [scorer.score(*self._normalize_pair(reference, answer.text)) for reference in instance.references]
            results.append({name: float(max(score[name].fmeasure for score in scores)) for name in RougeMetric.ranges})
        return results

    def _normalize_pair(self, reference: str, summary: str) -> tuple[str, ...]:
        if self.normalizer == "paper":
            return tuple(" ".join(split_words(casefold_text(text).replace("_", " "))) for text in (reference, summary))
        return normalize_pair(reference, summary, self.language)
