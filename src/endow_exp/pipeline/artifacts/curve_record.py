"""Builds the record of a curve run."""

from collections.abc import Iterable, Mapping
from statistics import fmean

from endow_exp.config.job import CurveJob
from endow_exp.core.dataset import REFERENCE
from endow_exp.core.generation import Answer
from endow_exp.execution.executor import Executor
from endow_exp.metric.base import MACRO_F1
from endow_exp.pipeline.artifacts.common import build_run_record
from endow_exp.pipeline.artifacts.score_changes import select_change_metric
from endow_exp.pipeline.asr_costs import get_asr_costs
from endow_exp.pipeline.generation import CachedModelClient
from endow_exp.pipeline.results import CurveResult
from endow_exp.pipeline.scoring import score_answers
from endow_exp.records.schema import CurveRecord, SettingEntry, create_setting_entry


def build_curve_record(
    job: CurveJob,
    result: CurveResult,
    clients: Mapping[str, CachedModelClient],
    executor: Executor,
    clip_names: Iterable[str],
) -> CurveRecord:
    model_entry = create_setting_entry(job.names["model"], job.model.cache_identity, job.model.prompt_room(0))
    run_record = build_run_record(job, clients, model_entry, _build_setting_entries(job, result))
    return CurveRecord(
        **dict(run_record),
        levels=[REFERENCE, *result.transcriptions],
        refinement_levels=[level for refinement in result.refinements for level in refinement.transcriptions],
        refinement_stop_reason=result.refinement_stop_reason,
        has_transcripts=not job.model.takes_audio,
        named_levels=result.source.has_named_levels,
        metrics=result.scoring.ranges,
        change_metric=select_change_metric(result.scoring),
        labels=list(result.dataset.labels),
        trivial_scores=_score_baseline_answer(job, result, executor),
        verdicts=result.scoring.verdicts,
        clips=sorted(clip_names),
        asr_costs=get_asr_costs(job, result, executor),
    )


def _build_setting_entries(job: CurveJob, result: CurveResult) -> dict[str, SettingEntry]:
    # For each group, what determines its results besides the identity of its component.
    extra_identities = {
        "tts": [clip.content_digest for clips in result.source.clips_by_utterance for clip in clips],
        "noise": list(result.source.noise_levels.values()),
        "asr": None,
        "metric": job.models["judge"].cache_identity if "judge" in job.models else None,
    }
    component_entries = {
        group: create_setting_entry(job.names[group], job.components[group].cache_identity, extra_identity)
        for group, extra_identity in extra_identities.items()
        if group in job.components
    }
    if job.model.takes_audio:
        component_entries["asr"] = create_setting_entry("audio input")
    return {
        **component_entries,
        "seed": create_setting_entry(job.config.seed),
        "error_rate": create_setting_entry(job.config.error_rate),
        "normalizer": create_setting_entry(job.config.normalizer),
        "wer_average": create_setting_entry(job.config.wer_average),
        "macro_f1_labels": create_setting_entry(job.config.macro_f1_labels),
        "language": create_setting_entry(job.config.language.code),
    }


def _score_baseline_answer(job: CurveJob, result: CurveResult, executor: Executor) -> dict[str, float]:
    """Return the mean scores of giving the task's baseline answer to every instance."""
    baseline_answer = job.task.get_baseline_answer()
    if baseline_answer is None:
        return {}
    instances = result.dataset.instances
    instance_scores = score_answers(instances, [Answer(baseline_answer)] * len(instances), job.metric, executor)
    values_by_metric = {
        metric: [scores[metric] for scores in instance_scores if metric in scores] for metric in result.scoring.ranges
    }
    mean_scores = {metric: fmean(values) for metric, values in values_by_metric.items() if values}
    if MACRO_F1 in result.scoring.ranges:
        present_labels = {instance.references[0] for instance in instances}
        labels = result.dataset.labels if job.config.macro_f1_labels == "all" else present_labels
        # The majority label has recall 1 and precision equal to the accuracy. The other labels have F1 0.
        accuracy = mean_scores["accuracy"]
        mean_scores[MACRO_F1] = 2 * accuracy / (1 + accuracy) / len(labels)
    return mean_scores
