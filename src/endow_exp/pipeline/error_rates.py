"""The WER stage: the edit counts of each utterance and conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from endow_exp.cache.codecs import create_json_codec
from endow_exp.core.dataset import Dataset, UtteranceTexts
from endow_exp.core.hashing import get_library_identity
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import FunctionStage, Stage
from endow_exp.text.error_rates import EditCounts, Normalizer, count_edits, sum_edit_counts
from endow_exp.text.normalization import NORMALIZER_LIBRARIES
from endow_exp.text.standalone_normalization import normalize_text
from endow_exp.text.token_assignment import NormalizeFunction

_MAX_MEMOIZED_TEXTS = 30_000


@dataclass
class ErrorRateStage:
    dataset: Dataset
    language: str
    executor: Executor
    normalizer: Normalizer = "spoken"

    def count_by_utterance(self, references: Sequence[str], hypotheses: Sequence[str]) -> list[EditCounts]:
        stage: Stage[tuple[str, str], EditCounts] = FunctionStage(
            "wer", self.identity, self._count_batch, create_json_codec(EditCounts)
        )
        return self.executor.map(stage, zip(references, hypotheses, strict=True))

    def count_by_conversation(self, transcript: UtteranceTexts) -> list[EditCounts]:
        reference = self.dataset.reference
        if transcript is reference and self.normalizer == "paper":
            # Not cached, so that a job stays fully cached in a format-1 cache, which has no such entries.
            edit_counts = [count_edits(text, text, self.language, self.normalizer) for text in reference]
        else:
            edit_counts = self.count_by_utterance(reference, transcript)
        return [sum_edit_counts(edit_counts[span]) for span in self.dataset.spans]

    @cached_property
    def normalize_text(self) -> NormalizeFunction:
        """The normalizer of a single text. It is memoized, since alignment normalizes each token for each level."""
        normalize = partial(normalize_text, language=self.language, normalizer=self.normalizer)
        return lru_cache(_MAX_MEMOIZED_TEXTS)(normalize)

    def _count_batch(self, pairs: Sequence[tuple[str, str]]) -> list[EditCounts]:
        return [count_edits(reference, hypothesis, self.language, self.normalizer) for reference, hypothesis in pairs]

    @property
    def identity(self) -> tuple[object, ...]:
        """Identifies the normalizer and the libraries in cache keys."""
        if self.normalizer == "spoken":
            return 4, self.language, get_library_identity("jiwer", "rapidfuzz", *NORMALIZER_LIBRARIES)
        versions = get_library_identity("jiwer", "rapidfuzz", "spacy", "whisper-normalizer")
        return (3, self.language, versions) if versions else (3, self.language)
