"""The stages of a job, in order: dataset, TTS, noise, ASR, cleaner, WER, model and metric."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from endow_exp.analysis.job_summary import JobSummary, summarize_curve_job
from endow_exp.asr.base import Transcription
from endow_exp.asr.precomputed import PrecomputedTranscripts
from endow_exp.cleaner.base import Cleaner
from endow_exp.config.job import CurveJob, Job
from endow_exp.core.dataset import REFERENCE, Condition, ConversationTranscript, Dataset
from endow_exp.core.generation import Answer
from endow_exp.execution.executor import Executor
from endow_exp.metric.word_accuracy import WordAccuracy
from endow_exp.pipeline.artifacts.curve import write_curve_artifacts
from endow_exp.pipeline.artifacts.term_errors import summarize_term_errors
from endow_exp.pipeline.audio_input import AudioInputSource, build_audio_variants
from endow_exp.pipeline.audio_sources import create_audio_source
from endow_exp.pipeline.base import Evaluation
from endow_exp.pipeline.cleaning import CleaningStage, TranscriptVariant
from endow_exp.pipeline.degradation import DegradedAudioSource
from endow_exp.pipeline.disfluency import DisfluencyEvaluation
from endow_exp.pipeline.error_details import compute_error_details
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.pipeline.prediction import predict_task_answers
from endow_exp.pipeline.refinement import RefinementStage
from endow_exp.pipeline.results import CurveResult
from endow_exp.pipeline.scoring import score_conditions
from endow_exp.pipeline.transcript_sources import ASRTranscriptSource, PrecomputedTranscriptSource, TranscriptSource
from endow_exp.pipeline.word_accuracy import score_word_accuracy
from endow_exp.records.reader import Run
from endow_exp.text.spoken_text import remove_markers


class CurveEvaluation(Evaluation[CurveJob, CurveResult]):
    def run(self) -> CurveResult:
        refinement = RefinementStage(self.job, self.executor)
        evaluate_source = partial(self._evaluate_source, self.dataset, self._error_rates)
        return refinement.refine_result(evaluate_source(self.source, self.job.cleaner), evaluate_source)

    @cached_property
    def source(self) -> TranscriptSource:
        """It is lazy: TTS and noise run only for clips whose transcription is not cached."""
        origin, config, executor = self.job.transcript_origin, self.job.config, self.executor
        if isinstance(origin, PrecomputedTranscripts):
            return PrecomputedTranscriptSource(origin, self._error_rates)
        audio = create_audio_source(origin.tts, self.dataset, config, executor)
        degraded_audio = DegradedAudioSource(audio, origin.noise, executor)
        if origin.asr is None:
            return AudioInputSource(degraded_audio, self.clients["model"].prompt_audio, executor)
        return ASRTranscriptSource(degraded_audio, origin.asr, self._error_rates, config, executor)

    @cached_property
    def _error_rates(self) -> ErrorRateStage:
        config = self.job.config
        return ErrorRateStage(self.dataset, config.language.code, self.executor, config.normalizer)

    def _evaluate_source(
        self, dataset: Dataset, error_rates: ErrorRateStage, source: TranscriptSource, cleaner: Cleaner | None = None
    ) -> CurveResult:
        job, config, executor = self.job, self.job.config, self.executor
        transcriptions = source.get_transcriptions()
        variants = self._clean_transcriptions(dataset, transcriptions, cleaner)
        text_conditions = [Condition(REFERENCE)] if job.model.takes_audio else list(variants)
        edit_counts = {c: error_rates.count_by_conversation(variants[c].texts) for c in text_conditions}
        answers = self._predict_conditions(dataset, source, variants)
        judge = self.clients.get("judge")
        scoring = score_conditions(dataset.instances, answers, job.metric, judge, executor, config.withheld)
        if isinstance(job.metric, WordAccuracy):
            scoring = score_word_accuracy(edit_counts, config.error_rate)
        details = compute_error_details(job, source, variants, error_rates)
        return CurveResult(
            dataset, source, transcriptions, variants, edit_counts, answers, scoring, error_details=details
        )

    def predict_answers(self, transcripts: Sequence[ConversationTranscript]) -> list[list[Answer]]:
        return predict_task_answers(self.job.task, transcripts, self.clients["model"], self.executor)

    def write_artifacts(self, result: CurveResult, output_directory: Path) -> JobSummary:
        study = write_curve_artifacts(self.job, result, self.clients, self.executor, output_directory)
        summary = summarize_curve_job(study)
        summary.console_blocks.extend(summarize_term_errors(Run.from_directory(output_directory)))
        return summary

    @cached_property
    def dataset(self) -> Dataset:
        """The task's dataset, without transcription markers."""
        dataset = self.job.task.dataset
        conversations = []
        for conversation in dataset.conversations:
            utterances = tuple(replace(u, text=self._remove_markers(u.text)) for u in conversation.utterances)
            conversations.append(replace(conversation, utterances=utterances))
        return replace(dataset, conversations=tuple(conversations))

    def _remove_markers(self, text: str) -> str:
        return remove_markers(text) if self.job.config.normalizer == "spoken" else text

    def _clean_transcriptions(
        self, dataset: Dataset, transcriptions: dict[str, list[Transcription]], cleaner: Cleaner | None
    ) -> dict[Condition, TranscriptVariant]:
        """Return the reference, then each uncleaned level, then each cleaned level."""
        if self.job.model.takes_audio:
            return build_audio_variants(dataset, transcriptions)
        corrector = self.clients.get("corrector", self.clients["model"])
        cleaning = CleaningStage(dataset.reference, cleaner, self.job.word_type_tagger, corrector, self.executor)
        uncleaned_variants = {Condition(REFERENCE): TranscriptVariant(dataset.reference, {})}
        cleaned_variants = {}
        for level, level_transcriptions in transcriptions.items():
            hypotheses = [self._remove_markers(transcription.text) for transcription in level_transcriptions]
            with corrector.origins.track_condition(Condition(level, self.job.names["cleaner"])):
                uncleaned_variants[Condition(level)], cleaned = cleaning.clean_level(level, hypotheses)
            if cleaned:
                cleaned_variants[Condition(level, self.job.names["cleaner"])] = cleaned
        return uncleaned_variants | cleaned_variants

    def _predict_conditions(
        self, dataset: Dataset, source: TranscriptSource, variants: dict[Condition, TranscriptVariant]
    ) -> dict[Condition, list[Answer]]:
        # One call for all conditions, so that equal prompts are requested once and batches are full.
        transcripts = []
        for condition, variant in variants.items():
            transcripts += source.build_variant_transcripts(dataset, condition, variant)
        with self.clients["model"].origins.track_instances(dataset, variants):
            answers_by_transcript = iter(self.predict_answers(transcripts))
        return {
            condition: list(chain.from_iterable(islice(answers_by_transcript, len(dataset.conversations))))
            for condition in variants
        }


def create_evaluation(job: Job, executor: Executor, sweep_id: str) -> Evaluation[Any, Any]:
    if isinstance(job, CurveJob):
        return CurveEvaluation(job, executor, sweep_id)
    return DisfluencyEvaluation(job, executor, sweep_id)
