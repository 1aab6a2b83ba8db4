"""Runs logged jobs again with an empty cache, and reports the first stage at which each one differs."""

import contextlib
import tempfile
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from endow_exp.config.component_loader import ComponentPool, add_import_directories
from endow_exp.config.job import Job
from endow_exp.core.errors import EndowError, ErrorCollector
from endow_exp.records.reader import Run
from endow_exp.records.schema import RECORD_FORMAT
from endow_exp.sweep import console
from endow_exp.sweep.comparison import StageComparison, compare_inputs, compare_results
from endow_exp.sweep.job_runner import run_job
from endow_exp.sweep.parent_run import open_parent_run
from endow_exp.sweep.reproduction import rebuild_job
from endow_exp.sweep.validation import check_access
from endow_exp.tracking.run_repository import RunRepository
from endow_exp.tracking.store import resolve_tracking_uri
from endow_exp.tracking.tracker import REPRODUCES_TAG, REPRODUCTION_RESULT_TAG, Tracker


class Reproducer:
    def __init__(self, id_prefix: str) -> None:
        self._id_prefix = id_prefix
        self._repository = RunRepository(resolve_tracking_uri())
        self._runs = self._repository.select_runs([id_prefix])
        self._pool = ComponentPool()

    def reproduce_runs(self, overrides: Sequence[str], trust: bool) -> None:
        """Raise `EndowError` if the inputs have changed, or with a line for each run whose results differ."""
        # Relative paths in the config refer to the run's working directory, if that still exists.
        original_directory = Path(self._runs[0].record.working_directory)
        with (
            tempfile.TemporaryDirectory(prefix="endow-") as cache_directory,
            contextlib.chdir(original_directory if original_directory.is_dir() else Path.cwd()),
        ):
            if trust:
                add_import_directories([directory for run in self._runs for directory in run.record.imports])
            jobs = deque(rebuild_job(run, overrides, cache_directory, trust, self._pool) for run in self._runs)
            self._check_inputs(jobs)
            check_access(list(jobs))
            self._run_jobs(jobs)
        scope = f", in all {len(self._runs)} runs" if len(self._runs) > 1 else ""
        console.print_message(f"\nThe results match{scope}.")

    def _check_inputs(self, jobs: Iterable[Job]) -> None:
        differences = []
        for run, job in zip(self._runs, jobs, strict=True):
            differences += compare_inputs(run, job)
        _print_comparisons(dict.fromkeys(differences))
        if any(difference.is_blocking for difference in differences):
            raise EndowError("the inputs differ from the run's, so it was not run again")

    def _run_jobs(self, jobs: deque[Job]) -> None:
        """Remove each job from `jobs` as it starts, so that its weights are freed when no later job needs them."""
        trackers = [Tracker(self._repository.uri, job.config.tracking.experiment) for job in jobs]
        sweep_name, sweep_tags = f"Reproduction of {self._id_prefix}", {REPRODUCES_TAG: self._id_prefix}
        errors = ErrorCollector()
        with open_parent_run(trackers[0], sweep_name, len(jobs), sweep_tags) as sweep_id:
            for run, tracker in zip(self._runs, trackers, strict=True):
                reproduced_id = run_job(jobs.popleft(), self._pool, tracker, sweep_id, {REPRODUCES_TAG: run.id})
                (reproduced_run,) = self._repository.select_runs([reproduced_id])
                comparisons = compare_results(run, reproduced_run)
                _print_comparisons(comparisons)
                changed_stages = [comparison.stage for comparison in comparisons if comparison.difference]
                if changed_stages:
                    tracker.set_tag(reproduced_id, REPRODUCTION_RESULT_TAG, f"differs from {changed_stages[0]} on")
                    errors.add_messages([_describe_mismatch(run, changed_stages[0])])
                else:
                    tracker.set_tag(reproduced_id, REPRODUCTION_RESULT_TAG, "matches")
        errors.raise_errors()


def _describe_mismatch(run: Run, stage: str) -> str:
    message = f"run {run.id} first differs at the {stage} stage"
    if run.record.format < RECORD_FORMAT:
        message += f"; see CHANGELOG.md for changes to its definition since format {run.record.format}"
    return message


def _print_comparisons(comparisons: Iterable[StageComparison]) -> None:
    for comparison in comparisons:
        print(f"{comparison.stage:<9}{comparison.difference or 'same'}")
