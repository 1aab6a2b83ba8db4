"""The MLflow run that is the parent of a sweep's jobs."""

import logging
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from endow_exp.analysis.results import Results
from endow_exp.core.errors import EndowError
from endow_exp.tracking.run_repository import RunRepository
from endow_exp.tracking.tracker import KIND_TAG, RunStatus, Tracker
from endow_exp.tracking.unfinished_jobs import JOB_COUNT_TAG

logger = logging.getLogger(__name__)


@contextmanager
def open_parent_run(
    tracker: Tracker,
    name: str,
    job_count: int,
    tags: Mapping[str, str] | None = None,
    has_active_jobs: Callable[[], bool] = lambda: False,
) -> Iterator[str]:
    """Yield the sweep id. On exit, attach the report, and mark RUNNING jobs as KILLED unless `has_active_jobs()`."""
    sweep_id = tracker.start_run(name, {KIND_TAG: "sweep", JOB_COUNT_TAG: str(job_count), **(tags or {})})

    def set_final_status(status: RunStatus) -> None:
        if has_active_jobs():
            tracker.finish_run(sweep_id, status)
        else:
            tracker.finish_sweep(sweep_id, status)

    try:
        with interrupt_on_sigterm():
            yield sweep_id
            finished_count = count_finished_jobs(tracker, sweep_id)
            if finished_count:
                _attach_report(tracker, sweep_id)
    except BaseException as error:
        try:
            set_final_status("FAILED" if isinstance(error, Exception) else "KILLED")
        except EndowError as tracking_error:
            logger.debug("cannot set the status of sweep %s: %s", sweep_id, tracking_error)
        raise
    set_final_status("FINISHED" if finished_count == job_count else "FAILED")


def count_finished_jobs(tracker: Tracker, sweep_id: str) -> int:
    return sum(status == "FINISHED" for status in tracker.get_job_statuses(sweep_id).values())


@contextmanager
def interrupt_on_sigterm() -> Iterator[None]:
    """Raise `KeyboardInterrupt` on SIGTERM, so that a run that a scheduler stops is marked KILLED."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler or signal.SIG_DFL)


def _attach_report(tracker: Tracker, sweep_id: str) -> None:
    with tempfile.TemporaryDirectory(prefix="endow-") as temporary_directory:
        report_directory = Path(temporary_directory)
        repository = RunRepository(tracker.uri)
        unfinished_jobs = repository.describe_unfinished_jobs([sweep_id])
        Results(repository.select_runs([sweep_id]), unfinished_jobs=unfinished_jobs).write_report(report_directory)
        tracker.log_files(sweep_id, report_directory)
