"""Runs one job, and logs it as an MLflow run."""

import logging
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from endow_exp.analysis.job_summary import MetricPoint
from endow_exp.cache.store import open_store
from endow_exp.config.component_loader import ComponentPool
from endow_exp.config.job import Job
from endow_exp.core.errors import EndowError, format_error
from endow_exp.execution.executor import CachingExecutor
from endow_exp.model.function import FunctionModel
from endow_exp.pipeline.artifacts.common import get_library_versions, write_config
from endow_exp.pipeline.base import Evaluation
from endow_exp.pipeline.evaluation import create_evaluation
from endow_exp.records.reader import Run
from endow_exp.sweep import console
from endow_exp.sweep.trust import mark_own_record
from endow_exp.sweep.validation import create_backend
from endow_exp.tracking.tracker import KIND_TAG, SWEEP_TAG, Tracker

logger = logging.getLogger(__name__)

_REPORTED_STAGES = ("tts", "noise", "asr", "cleaner", "model")


def run_job(
    job: Job, pool: ComponentPool, tracker: Tracker, sweep_id: str, extra_tags: Mapping[str, str] | None = None
) -> str:
    """Return the id of the finished run. On an exception, the run is marked FAILED or KILLED before it propagates."""
    pool.evict_unused_components(job.components.values())
    run_id = tracker.start_run(job.title, {**_get_run_tags(job, sweep_id), **(extra_tags or {})}, sweep_id)
    logger.debug("started run %s of sweep %s", run_id, sweep_id)
    console.print_heading(job.title)
    try:
        with (
            tempfile.TemporaryDirectory(prefix="endow-") as temporary_directory,
            closing(open_store(job.config.cache.dir)) as store,
            closing(create_backend(job.config.workers)) as backend,
        ):
            artifact_directory = Path(temporary_directory)
            tracker.log_parameters(
                run_id, {key: value for key, value in job.resolved_config.items() if key != "prices"}
            )
            write_config(job, artifact_directory)
            tracker.log_files(run_id, artifact_directory)
            evaluation = create_evaluation(job, CachingExecutor(store, backend, console.open_progress_bar), sweep_id)
            _run_evaluation(evaluation, tracker, run_id, artifact_directory)
            mark_own_record(Run.from_directory(artifact_directory).record)
            tracker.log_files(run_id, artifact_directory)
        tracker.finish_run(run_id, "FINISHED")
    except BaseException as error:
        with _ignore_tracking_errors():
            tracker.finish_run(run_id, "FAILED" if isinstance(error, Exception) else "KILLED", format_error(error))
        raise
    console.print_message(f"Run {run_id}")
    return run_id


@contextmanager
def _ignore_tracking_errors() -> Iterator[None]:
    """Keep a failure of the tracking store from replacing the exception that is propagating."""
    try:
        yield
    except EndowError as error:
        logger.debug("cannot write to the tracking store: %s", error)


def _get_run_tags(job: Job, sweep_id: str) -> dict[str, str]:
    tags = {KIND_TAG: "job", SWEEP_TAG: sweep_id, "endow.dataset": job.task.dataset.digest}
    tags |= {f"endow.{group}": name for group, name in job.names.items() if group in (*job.components, "cleaner")}
    return tags | {f"version.{library}": version for library, version in get_library_versions().items()}


def _run_evaluation(evaluation: Evaluation[Any, Any], tracker: Tracker, run_id: str, artifact_directory: Path) -> None:
    start_time = time.perf_counter()
    try:
        summary = evaluation.write_artifacts(evaluation.run(), artifact_directory)
        tracker.log_metrics(run_id, summary.metrics)
        for block in summary.console_blocks:
            if isinstance(block, str):
                console.print_message(block)
            else:
                console.print_table(block)
    finally:
        # Also for a job that failed, because its calls were paid for.
        with _ignore_tracking_errors():
            total_seconds = time.perf_counter() - start_time
            tracker.log_metrics(run_id, [*_get_cost_metrics(evaluation), ("seconds/total", total_seconds, 0)])
    console.print_message(_describe_computed_work(evaluation))


def _get_cost_metrics(evaluation: Evaluation[Any, Any]) -> Iterator[MetricPoint]:
    for stage_name, statistics in evaluation.executor.statistics.items():
        yield f"needed/{stage_name}", len(statistics.requested_keys), 0
        yield f"computed/{stage_name}", statistics.computed_count, 0
        yield f"seconds/{stage_name}", statistics.seconds, 0
    for role, client in evaluation.clients.items():
        for prefix, usage in (("spent", client.spent_usage), ("used", client.compute_total_usage())):
            for name, value in asdict(usage).items():
                if client.price or name != "dollars":
                    yield f"{prefix}/{role}/{name}", value, 0


def _describe_computed_work(evaluation: Evaluation[Any, Any]) -> str:
    descriptions = []
    for stage_name in _REPORTED_STAGES:
        statistics = evaluation.executor.statistics.get(stage_name)
        if statistics and statistics.computed_count:
            descriptions.append(f"{stage_name} {statistics.computed_count:,} in {statistics.seconds:.0f} s")
    if not descriptions:
        if isinstance(evaluation.job.model, FunctionModel):
            return "All but the function's answers from the cache."
        return "All from the cache."
    dollars = sum(client.spent_usage.dollars for client in evaluation.clients.values())
    cost = f" Spent ${dollars:.4f}." if dollars > 0 else ""
    return f"Computed {', '.join(descriptions)}.{cost}"
