"""The stages beside WER that say where the errors are: cpWER, and the error rate of each entity class."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from endow_exp.cache.codecs import create_json_codec
from endow_exp.config.job import CurveJob
from endow_exp.core.dataset import REFERENCE, Condition, ConversationTranscript
from endow_exp.core.transcript import Entity, Segment
from endow_exp.execution.stage import FunctionStage, Stage
from endow_exp.pipeline.cleaning import TranscriptVariant
from endow_exp.pipeline.entities import find_entities
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.pipeline.transcript_sources import TranscriptSource
from endow_exp.records.diagnostic_columns import CPWER, ENTITY_COUNT_PREFIX, ENTITY_ERROR_RATE_PREFIX
from endow_exp.text.entity_errors import judge_entities
from endow_exp.text.error_rates import EditCounts, sum_edit_counts
from endow_exp.text.speaker_error_rate import count_speaker_edits
from endow_exp.text.spoken_text import remove_markers
from endow_exp.text.tagging import Tagger

_VERSION = 2

type _SegmentPair = tuple[tuple[Segment, ...], tuple[Segment, ...]]
type _EntityInput = tuple[str, str, tuple[Entity, ...]]


def compute_error_details(
    job: CurveJob,
    source: TranscriptSource,
    variants: Mapping[Condition, TranscriptVariant],
    error_rates: ErrorRateStage,
) -> dict[Condition, dict[str, float]]:
    """Return the optional columns of diagnostics.jsonl, for `task=transcription` and for whole conversations."""
    if job.task.uses_model and not source.has_own_segments:
        return {}
    dataset = error_rates.dataset
    stage = ErrorDetailStage(error_rates, job.tagger, job.config.wer_average)
    has_speakers = any(utterance.speaker for utterance in dataset.utterances)
    details = {}
    for condition, variant in variants.items():
        if condition.level == REFERENCE:
            continue
        details[condition] = stage.compute_entity_columns(variant.texts)
        if has_speakers and (source.has_own_speakers(condition.level) or variant.has_repaired_speakers):
            transcripts = source.build_variant_transcripts(dataset, condition, variant)
            details[condition] = {CPWER: stage.compute_cpwer(transcripts), **details[condition]}
    return details


@dataclass
class ErrorDetailStage:
    error_rates: ErrorRateStage
    tagger: Tagger | None
    """Finds the entities, unless the reference files annotate them."""
    wer_average: str = "corpus"

    def compute_cpwer(self, transcripts: Sequence[ConversationTranscript]) -> float:
        stage: Stage[_SegmentPair, EditCounts] = FunctionStage(
            "cpwer", self._identity, self._count_speaker_edits, create_json_codec(EditCounts), batch_size=16
        )
        pairs = [(transcript.conversation.reference_segments, transcript.segments) for transcript in transcripts]
        counts = self.error_rates.executor.map(stage, pairs)
        if self.wer_average == "conversation":
            return fmean(count.compute_rate() for count in counts)
        return sum_edit_counts(counts).compute_rate()

    def _count_speaker_edits(self, pairs: Sequence[_SegmentPair]) -> Iterator[EditCounts]:
        for reference, hypothesis in pairs:
            yield count_speaker_edits(reference, hypothesis, self.error_rates.language, self.error_rates.normalizer)

    def compute_entity_columns(self, hypotheses: Sequence[str]) -> dict[str, float]:
        items = [(text, hypotheses[index], entities) for index, text, entities in self._annotated_references]
        stage: Stage[_EntityInput, list[bool | None]] = FunctionStage(
            "entity_errors", self._identity, self._judge_entities, create_json_codec(), batch_size=256
        )
        errors_by_class = defaultdict(list)
        for (_, _, entities), results in zip(items, self.error_rates.executor.map(stage, items), strict=True):
            for entity, is_correct in zip(entities, results, strict=True):
                if is_correct is not None:
                    errors_by_class[entity.entity_class].append(not is_correct)
        columns: dict[str, float] = {}
        for entity_class, errors in sorted(errors_by_class.items()):
            columns[ENTITY_ERROR_RATE_PREFIX + entity_class] = fmean(errors)
            columns[ENTITY_COUNT_PREFIX + entity_class] = len(errors)
        return columns

    def _judge_entities(self, items: Sequence[_EntityInput]) -> Iterator[list[bool | None]]:
        settings = self.error_rates.normalize_text, self.error_rates.language, self.error_rates.normalizer
        for reference, hypothesis, entities in items:
            yield judge_entities(reference, hypothesis, entities, *settings)

    @cached_property
    def _annotated_references(self) -> list[tuple[int, str, tuple[Entity, ...]]]:
        """The index, text and entities of each utterance that has an entity."""
        utterances = self.error_rates.dataset.utterances
        entities_by_utterance = [utterance.entities for utterance in utterances]
        if not any(entities_by_utterance) and self.tagger is not None:
            texts = [remove_markers(utterance.text) for utterance in utterances]
            entities_by_utterance = find_entities(self.tagger, texts, self.error_rates.executor)
        return [
            (index, remove_markers(utterances[index].text), entities)
            for index, entities in enumerate(entities_by_utterance)
            if entities
        ]

    @property
    def _identity(self) -> object:
        return _VERSION, self.error_rates.identity
