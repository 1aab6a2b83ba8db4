"""The cleaner stage: cleaned hypotheses, and their errors by word type."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from endow_exp.cache.codecs import create_json_codec
from endow_exp.cleaner.base import Cleaner, OracleCleaner, PromptedCleaner, ReferenceCleaner, TextCleaner
from endow_exp.cleaner.speakers import SpeakerCleaner
from endow_exp.core.dataset import UtteranceTexts
from endow_exp.core.generation import ModelClient
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import FunctionStage, Stage
from endow_exp.pipeline.dry_run import estimate_tags
from endow_exp.text.alignment import Edit, align_tokens, apply_repairs
from endow_exp.text.spoken_text import normalize_whitespace
from endow_exp.text.tagging import TaggedText, Tagger, WordType


class TranscriptVariant(NamedTuple):
    """The texts of a dataset under one condition."""

    texts: UtteranceTexts
    errors_by_type: dict[str, int]
    """Excludes errors of case and punctuation. Empty if there is no tagger."""
    has_repaired_speakers: bool = False


class _Alignment(NamedTuple):
    tags: list[TaggedText]
    edits: list[list[Edit]]


@dataclass
class CleaningStage:
    reference: UtteranceTexts
    cleaner: Cleaner | None
    tagger: Tagger | None
    model: ModelClient
    executor: Executor

    def clean_level(self, level: str, hypotheses: UtteranceTexts) -> tuple[TranscriptVariant, TranscriptVariant | None]:
        """Return the uncleaned variant of a level, and the cleaned one if the job has a cleaner."""
        alignment = self._align_with_reference(hypotheses)
        uncleaned = TranscriptVariant(hypotheses, _count_errors_by_type(alignment.edits))
        match self.cleaner:
            case None:
                return uncleaned, None
            case OracleCleaner():
                return uncleaned, self._repair_errors(self.cleaner, level, hypotheses, alignment)
            case SpeakerCleaner():
                return uncleaned, uncleaned._replace(has_repaired_speakers=True)
            case ReferenceCleaner():
                texts = self.cleaner.repair_texts(self.reference, hypotheses)
            case PromptedCleaner():
                texts = self.cleaner.rewrite(hypotheses, self.model)
            case TextCleaner():
                texts = self._clean_texts(self.cleaner, hypotheses)
        return uncleaned, TranscriptVariant(texts, _count_errors_by_type(self._align_with_reference(texts).edits))

    def _repair_errors(
        self, cleaner: OracleCleaner, level: str, hypotheses: UtteranceTexts, alignment: _Alignment
    ) -> TranscriptVariant:
        texts = list(hypotheses)
        remaining_edits = []
        selected_edits = cleaner.choose(alignment.edits, level)
        for index, (edits, repairs) in enumerate(zip(alignment.edits, selected_edits, strict=True)):
            if repairs:
                texts[index] = apply_repairs(self._reference_tags[index], alignment.tags[index], edits, repairs)
            remaining_edits.append([edit for edit in edits if edit not in repairs])
        return TranscriptVariant(texts, _count_errors_by_type(remaining_edits))

    def _clean_texts(self, cleaner: TextCleaner, texts: UtteranceTexts) -> UtteranceTexts:
        stage: Stage[str, str] = FunctionStage(
            "cleaner",
            cleaner.cache_identity,
            cleaner.clean,
            create_json_codec(),
            batch_size=256,
            requires_lock=True,
            estimate_result=str,
        )
        return [normalize_whitespace(text) for text in self.executor.map(stage, texts)]

    def _align_with_reference(self, texts: UtteranceTexts) -> _Alignment:
        tags = self._tag_texts(texts)
        pairs = zip(self._reference_tags, tags, strict=True)
        return _Alignment(tags, [align_tokens(reference, hypothesis) for reference, hypothesis in pairs])

    def _tag_texts(self, texts: UtteranceTexts) -> list[TaggedText]:
        if self.tagger is None:
            return []
        stage: Stage[str, TaggedText] = FunctionStage(
            "tags",
            self.tagger.cache_identity,
            self.tagger.tag,
            create_json_codec(TaggedText),
            batch_size=512,
            requires_lock=True,
            estimate_result=estimate_tags,
        )
        return self.executor.map(stage, texts)

    @cached_property
    def _reference_tags(self) -> list[TaggedText]:
        return self._tag_texts(self.reference)


def _count_errors_by_type(edits_by_utterance: Iterable[list[Edit]]) -> dict[str, int]:
    counts = Counter(edit.types for edits in edits_by_utterance for edit in edits if not edit.cosmetic)
    if not counts:
        return {}
    return {
        str(word_type.name): sum(count for types, count in counts.items() if types & word_type)
        for word_type in WordType
    }
