"""Supervision of submitit's jobs. Hydra's launcher abandons them at the first failure or interrupt."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from endow_exp.sweep import console

_CANCEL_TIMEOUT_SECONDS = 60
_POLL_INTERVAL_SECONDS = 1
_OTHER_ACTIVE_STATES = ("CONFIGURING", "REQUEUE_FED", "REQUEUE_HOLD", "RESIZING", "SIGNALING", "STOPPED", "SUSPENDED")
"""Slurm states that are not terminal, but for which submitit's `Job.done` returns True."""


class JobSupervisor:
    def __init__(self) -> None:
        self.active_jobs: list[Any] = []

    def has_active_jobs(self) -> bool:
        return bool(self.active_jobs)

    @contextmanager
    def supervise_submissions(self) -> Iterator[None]:
        """Within this context, submitting an array blocks until all its jobs end, and cancels them on an interrupt."""
        import submitit

        supervisor, original_executor = self, submitit.AutoExecutor

        class SupervisedExecutor(submitit.AutoExecutor):
            def map_array(self, fn: Any, *iterable: Any) -> list[Any]:
                jobs = super().map_array(fn, *iterable)
                supervisor.wait_for_jobs(jobs)
                return jobs

        # Hydra's launcher creates its executor by this name, and exposes neither it nor its jobs.
        submitit.AutoExecutor = SupervisedExecutor  # type: ignore[misc]
        try:
            yield
        finally:
            submitit.AutoExecutor = original_executor  # type: ignore[misc]

    def wait_for_jobs(self, jobs: list[Any]) -> None:
        self.active_jobs = jobs
        try:
            while self._poll_jobs(force_check=False):
                time.sleep(_POLL_INTERVAL_SECONDS)
        except BaseException:
            self._cancel_jobs()
            raise

    def _cancel_jobs(self) -> None:
        try:
            # In reverse, so that no pending job starts in the slot of a canceled one.
            for job in reversed(self.active_jobs):
                job.cancel(check=False)
            deadline = time.monotonic() + _CANCEL_TIMEOUT_SECONDS
            while self._poll_jobs(force_check=True) and time.monotonic() < deadline:
                time.sleep(_POLL_INTERVAL_SECONDS)
        finally:
            if self.active_jobs:
                job_ids = " ".join(job.job_id for job in self.active_jobs)
                console.print_error(f"some jobs may still be running; check squeue, and run: scancel {job_ids}")

    def _poll_jobs(self, force_check: bool) -> bool:
        """Return whether any job is active. `force_check` refreshes submitit's cached output of sacct once."""
        if force_check and self.active_jobs:
            self.active_jobs[0].done(force_check=True)
        self.active_jobs = [job for job in self.active_jobs if _is_active(job)]
        return self.has_active_jobs()


def _is_active(job: Any) -> bool:
    if not job.done():
        return True
    return not job.paths.result_pickle.exists() and job.state in _OTHER_ACTIVE_STATES
