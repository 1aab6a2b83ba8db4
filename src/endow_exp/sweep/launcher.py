"""Launches the jobs of a sweep under one parent run, with the configured Hydra launcher."""

import contextlib
import os
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from endow_exp.config.component_loader import ComponentPool, add_import_directories
from endow_exp.config.hydra_composer import HydraComposer, Launcher, resolve_config
from endow_exp.config.job import Job
from endow_exp.config.job_builder import build_job
from endow_exp.config.option_names import get_swept_keys
from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.redaction import redact_secrets
from endow_exp.execution.ray_cluster import DriverEnvironment
from endow_exp.inference.device import get_visible_gpus
from endow_exp.sweep import console, diagnostics, ray_launcher
from endow_exp.sweep.description import SweepDescription, describe_sweep
from endow_exp.sweep.job_runner import run_job
from endow_exp.sweep.parent_run import count_finished_jobs, interrupt_on_sigterm, open_parent_run
from endow_exp.sweep.submitit_launcher import JobSupervisor
from endow_exp.tracking.store import resolve_tracking_uri
from endow_exp.tracking.tracker import Tracker

_MAX_CAUSE_LENGTH = 300


@dataclass(frozen=True, kw_only=True)
class _JobFunction:
    """The callable that Hydra runs for each job, possibly in another process."""

    sweep_id: str
    working_directory: str
    config_directories: list[str]
    swept_keys: tuple[str, ...]
    pool: ComponentPool
    debug: bool
    gpu_ids: tuple[str, ...] = ()
    """For submitit's local executor, which hides every GPU from its jobs."""
    environment: DriverEnvironment | None = None
    """For Ray only: it holds API keys, and the other launchers pickle this object to disk."""

    def __call__(self, config: DictConfig) -> None:
        self._set_environment_variables()
        # Paths are relative to the directory of the command, regardless of hydra.job.chdir.
        with (
            contextlib.chdir(self.working_directory),
            interrupt_on_sigterm(),
            diagnostics.configure_logging(self.debug),
        ):
            # Errors are reported here, because Hydra would report them only after the last job.
            try:
                self._run_job(config)
            except EndowError as error:
                diagnostics.report_expected_error(error)
            except Exception as error:
                diagnostics.report_unexpected_error(error)

    def _set_environment_variables(self) -> None:
        if self.environment:
            self.environment.apply_variables()
        if self.gpu_ids:
            # Rotated, so that consecutive jobs have different GPUs as cuda:0.
            offset = HydraConfig.get().job.num % len(self.gpu_ids)
            os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(self.gpu_ids[offset:] + self.gpu_ids[:offset])

    def _run_job(self, config: DictConfig) -> None:
        add_import_directories(self.config_directories)
        resolved_config, option_names = resolve_config(config, self.swept_keys)
        job = build_job(resolved_config, option_names, self.pool)
        run_job(job, self.pool, Tracker(resolve_tracking_uri(), job.config.tracking.experiment), self.sweep_id)


def launch_sweep(composer: HydraComposer, description: SweepDescription, pool: ComponentPool) -> tuple[str, bool]:
    """Run every job. Return the sweep id, and whether all jobs finished."""
    # Opening each experiment before any job detects a deleted one. The parent run belongs to the first.
    trackers = [Tracker(resolve_tracking_uri(), experiment) for experiment in description.experiments]
    tracker, job_count, supervisor = trackers[0], description.job_count, JobSupervisor()
    with open_parent_run(tracker, description.name, job_count, has_active_jobs=supervisor.has_active_jobs) as sweep_id:
        job_function = _JobFunction(
            sweep_id=sweep_id,
            working_directory=str(Path.cwd()),
            config_directories=composer.config_directories,
            swept_keys=get_swept_keys(composer.expand_jobs()),
            pool=pool,
            debug=diagnostics.is_debug_enabled(),
        )
        try:
            _run_launcher(composer, description, job_function, supervisor)
        except Exception as error:
            diagnostics.log_traceback(error)
            cause = redact_secrets(format_error(error))[:_MAX_CAUSE_LENGTH]  # truncating first could split a secret
            console.print_error(f"the launcher failed ({cause}); run the same command to resume")
    finished_count = count_finished_jobs(tracker, sweep_id)
    if finished_count < job_count:
        console.print_error(
            f"{job_count - finished_count} of {job_count} jobs did not finish; what they computed is cached"
        )
    if finished_count:
        console.print_message(f"\nSweep {sweep_id}. Next: `endow analyze` for the report, or `endow ui`.")
    return sweep_id, finished_count == job_count


def run_sweep_in_process(jobs: deque[Job], pool: ComponentPool) -> str:
    """Return the sweep id, or raise the first error. Each job leaves `jobs` as it starts, so that it can be freed."""
    description = describe_sweep(jobs)
    trackers = {experiment: Tracker(resolve_tracking_uri(), experiment) for experiment in description.experiments}
    with open_parent_run(trackers[description.experiments[0]], description.name, len(jobs)) as sweep_id:
        while jobs:
            job = jobs.popleft()
            run_job(job, pool, trackers[job.config.tracking.experiment], sweep_id)
    console.print_message(f"\nSweep {sweep_id}.")
    return sweep_id


def has_sequential_launcher(composer: HydraComposer) -> bool:
    return bool(composer.hydra_config.launcher._target_.endswith("BasicLauncher"))


def _run_launcher(
    composer: HydraComposer, description: SweepDescription, job_function: _JobFunction, supervisor: JobSupervisor
) -> None:
    overrides = list(composer.overrides)
    if composer.is_multirun and has_sequential_launcher(composer):
        # Every job is validated already, and Hydra would compose a whole batch again before its first job.
        overrides.append("hydra.sweeper.max_batch_size=1")
    with contextlib.ExitStack() as stack:
        if composer.launcher is Launcher.RAY:
            stack.callback(ray_launcher.stop_tasks)
            job_function = replace(job_function, environment=ray_launcher.capture_environment(composer, description))
            overrides += ray_launcher.get_gpu_overrides(composer, description)
        elif composer.launcher.uses_submitit:
            stack.enter_context(supervisor.supervise_submissions())
        if composer.launcher is Launcher.SUBMITIT_LOCAL and composer.hydra_config.launcher.gpus_per_node is None:
            job_function = replace(job_function, gpu_ids=get_visible_gpus())
        composer.runtime.launch_jobs(job_function, overrides, composer.is_multirun)
