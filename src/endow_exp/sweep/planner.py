"""What a sweep would compute and cost, from a dry run of its jobs."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

import pandas as pd

from endow_exp.cache.store import open_store
from endow_exp.config.job import Job
from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError
from endow_exp.execution.executor import DryRunExecutor
from endow_exp.pipeline.evaluation import create_evaluation
from endow_exp.pipeline.usage import TokenUsage

logger = logging.getLogger(__name__)

_REPORTED_STAGES = ("tts", "noise", "asr", "tags", "cleaner", "model")
_TRANSCRIPT_STAGES = ("asr", "tags", "cleaner")
_UPSTREAM_ROLES = {"corrector": (), "model": ("corrector",), "judge": ("corrector", "model")}
"""For each model role, the roles whose completions can be part of its prompts."""


class Plan(NamedTuple):
    stages: pd.DataFrame
    models: pd.DataFrame
    """Only the uncached calls. Dollars are NaN for an API model that has no price, and so are audio input tokens."""


def plan_sweep(jobs: Sequence[Job]) -> Plan:
    executors: dict[str | None, DryRunExecutor] = {}
    usage_by_model: defaultdict[tuple[str, str], TokenUsage] = defaultdict(TokenUsage)
    audio_models = {job.names["model"] for job in jobs if job.model.takes_audio}
    with ExitStack() as stack:
        for job in jobs:
            cache_directory = job.config.cache.dir
            if cache_directory not in executors:
                executors[cache_directory] = DryRunExecutor(stack.enter_context(closing(open_store(cache_directory))))
            evaluation = create_evaluation(job, executors[cache_directory], sweep_id="")
            for role, client in evaluation.clients.items():
                client.spent_usage = usage_by_model[role, job.names[role]]
                if client.price is None and client.model.is_remote_api:
                    client.spent_usage.dollars = float("nan")
            evaluation.run()
    models = _build_model_table(usage_by_model)
    sends_audio = (models["role"] == "model") & models["model"].isin(audio_models) & (models["calls"] > 0)
    models["input tokens"] = models["input tokens"].mask(sends_audio)
    return Plan(_build_stage_table(executors.values()), models)


def has_pending_calls(component: Component, jobs: Sequence[Job]) -> bool:
    """Return False only if a dry run shows that the cache holds every result that `jobs` need from `component`."""
    for job in jobs:
        groups = {group for group, candidate in job.components.items() if candidate is component}
        try:
            if groups and groups & _find_pending_groups(job):
                return True
        except EndowError as error:
            logger.debug("the dry run of %s failed: %s", job.title, error)
            return True  # the dry run itself may need the component, for example to count tokens
    return False


def _build_stage_table(executors: Collection[DryRunExecutor]) -> pd.DataFrame:
    rows = []
    for stage_name in _REPORTED_STAGES:
        statistics = [executor.statistics[stage_name] for executor in executors if stage_name in executor.statistics]
        if statistics:
            requested_count = sum(len(entry.requested_keys) for entry in statistics)
            uncached_count = sum(entry.computed_count for entry in statistics)
            rows.append((stage_name, requested_count, requested_count - uncached_count, uncached_count))
    return pd.DataFrame(rows, columns=["stage", "needed", "cached", "to compute"])


def _build_model_table(usage_by_model: dict[tuple[str, str], TokenUsage]) -> pd.DataFrame:
    rows = [
        (role, name, usage.calls, usage.input_tokens, usage.output_tokens, usage.dollars if usage.calls else 0.0)
        for (role, name), usage in usage_by_model.items()
    ]
    return pd.DataFrame(rows, columns=["role", "model", "calls", "input tokens", "output tokens", "dollars"])


def _find_pending_groups(job: Job) -> set[str]:
    with closing(open_store(job.config.cache.dir)) as store:
        evaluation = create_evaluation(job, DryRunExecutor(store), sweep_id="")
        evaluation.run()
    pending_stages = {name for name, statistics in evaluation.executor.statistics.items() if statistics.computed_count}
    # No stage has the name of the task or the tagger, so a dry run cannot show that they are unused.
    groups = {"task", "tagger"} | (pending_stages - {"model"})
    # A prompt built from an estimated transcript may be cached although the real prompt is not.
    has_estimated_transcripts = not pending_stages.isdisjoint(_TRANSCRIPT_STAGES)
    called_roles = {role for role, client in evaluation.clients.items() if client.spent_usage.calls}
    for role, upstream_roles in _UPSTREAM_ROLES.items():
        if has_estimated_transcripts or called_roles & {role, *upstream_roles}:
            groups.add(role)
    return groups
