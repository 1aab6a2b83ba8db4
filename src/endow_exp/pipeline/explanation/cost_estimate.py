"""What an explanation would cost, from a dry run."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from endow_exp.attribution.call_estimate import estimate_call_count
from endow_exp.attribution.cases import Candidate
from endow_exp.attribution.explanation import explain_loss
from endow_exp.attribution.settings import AttributionSettings
from endow_exp.attribution.statistics import FloatArray
from endow_exp.core.hashing import create_rng
from endow_exp.pipeline.explanation.likelihood import create_signal_function
from endow_exp.pipeline.explanation.task_rerun import TaskRerun

_SAMPLE_SIZE = 200


class CostEstimate(NamedTuple):
    """Of the reruns that are not cached."""

    reruns: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0


class _UncachedResultError(Exception):
    pass


def estimate_cost(rerun: TaskRerun, settings: AttributionSettings) -> dict[str, CostEstimate]:
    """Return the "expected" and the "maximum" cost. The executor of `rerun` must be a `DryRunExecutor`."""
    # Calls for the unrepaired transcripts, if the cache has lost them.
    initial_usage = astuple(rerun.evaluation.clients["model"].spent_usage)
    cached_count, is_complete = _replay_cached_reruns(rerun, settings)
    rerun_counts = estimate_call_count(rerun.cases, settings)._asdict()
    if is_complete:
        return dict.fromkeys(rerun_counts, CostEstimate())
    mean_usage = _measure_mean_usage(rerun)
    estimates = {}
    for name, total_count in rerun_counts.items():
        count = max(1, total_count - cached_count)
        calls, input_tokens, output_tokens, dollars = (np.array(initial_usage) + count * mean_usage).tolist()
        estimates[name] = CostEstimate(count, round(calls), round(input_tokens), round(output_tokens), dollars)
    return estimates


def _replay_cached_reruns(rerun: TaskRerun, settings: AttributionSettings) -> tuple[int, bool]:
    """Run the explanation up to its first uncached call. Return the reruns before it, and whether there is none."""
    cached_count = 0
    statistics = rerun.evaluation.executor.statistics

    def score_cached_candidates(candidates: Sequence[Candidate]) -> list[float]:
        nonlocal cached_count
        scores = rerun.score_candidates(candidates)
        if statistics["model"].computed_count or statistics["metric"].computed_count:
            raise _UncachedResultError
        cached_count += len(candidates)
        return scores

    try:
        explain_loss(rerun.cases, score_cached_candidates, settings, create_signal_function(rerun))
    except _UncachedResultError:
        return cached_count, False
    return cached_count, True


def _measure_mean_usage(rerun: TaskRerun) -> FloatArray:
    """Return the calls, input tokens, output tokens and dollars of one rerun, from a sample of the cases."""
    client = rerun.evaluation.clients["model"]
    case_indices = create_rng("explanation plan").permutation(len(rerun.cases))[:_SAMPLE_SIZE].tolist()
    usages = []
    for index in case_indices:
        rerun.list_prompts(Candidate(index, rerun.cases[index].build_texts(frozenset())))
        usages.append(astuple(client.compute_total_usage()))
    return np.asarray(np.mean(usages, axis=0))
