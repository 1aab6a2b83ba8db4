"""Every job of a sweep is built and checked before the first one starts, and all errors are reported together."""

import logging
from collections.abc import Sequence
from importlib.metadata import version
from typing import cast

from endow_exp.cache.store import CACHE_URL_VARIABLE, get_cache_url, open_store
from endow_exp.config.component_loader import ComponentPool, add_import_directories, load_component
from endow_exp.config.hydra_composer import HydraComposer, Launcher
from endow_exp.config.job import Job
from endow_exp.config.job_builder import JobBuilder
from endow_exp.config.option_names import get_swept_keys
from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError, ErrorCollector
from endow_exp.execution.backend import ExecutionBackend, LocalBackend

logger = logging.getLogger(__name__)

_GROUPS_THAT_CONFIGURE_OTHERS = {"language", "experiment"}


def validate_jobs(composer: HydraComposer, pool: ComponentPool, will_run: bool = False) -> list[Job]:
    """`will_run` adds what a run needs and a plan does not: keys, servers, the cache, workers and the launcher."""
    add_import_directories(composer.config_directories)
    errors = ErrorCollector()
    errors.add_messages(composer.errors.messages)
    builders = _create_builders(composer, pool, errors)
    jobs: list[Job] = []
    components_of_invalid_jobs: list[Component] = []
    for builder in builders:
        builder.load_components()
        if builder.is_valid:
            jobs.append(builder.assemble_job())
        else:
            components_of_invalid_jobs += builder.components.values()
        errors.add_messages(builder.errors.messages)
    if will_run:
        with errors.capture_errors():
            check_access(jobs, components_of_invalid_jobs)
        for builder in builders:
            with errors.capture_errors():
                # `builder.config` is None if any other setting is invalid.
                create_backend(builder.resolved_config.get("workers"))
        with errors.capture_errors():
            _check_launcher(composer, [builder.config.cache.dir for builder in builders if builder.config])
    errors.raise_errors()
    return jobs


def check_access(jobs: Sequence[Job], required_components: Sequence[Component] = ()) -> None:
    """Ignore the failure of a component that `jobs` do not call, unless it is in `required_components`."""
    errors = ErrorCollector()
    for cache_directory in dict.fromkeys(job.config.cache.dir for job in jobs):
        with errors.capture_errors():
            open_store(cache_directory).close()
    components = [*required_components, *(component for job in jobs for component in job.components.values())]
    for component in {id(component): component for component in components}.values():
        try:
            component.check_access()
        except EndowError as error:
            from endow_exp.sweep.planner import has_pending_calls

            logger.debug("%s failed its access check", type(component).__name__, exc_info=True)
            is_required = any(component is required for required in required_components)
            if is_required or has_pending_calls(component, jobs):
                errors.add_messages([str(error)])
    errors.raise_errors()


def _check_launcher(composer: HydraComposer, cache_directories: Sequence[str | None]) -> None:
    errors = ErrorCollector()
    # hydra-ray-launcher requires cloudpickle 2, with which submitit crashes the interpreter.
    if composer.launcher.uses_submitit and version("cloudpickle").startswith("2."):
        errors.add_messages(["this launcher needs cloudpickle 3; run: pip install --upgrade cloudpickle"])
    with errors.capture_errors():
        if _uses_other_machines(composer) and not _has_shared_storage(cache_directories):
            raise EndowError(
                f"SQLite is not safe between machines; set {CACHE_URL_VARIABLE} and MLFLOW_TRACKING_URI, "
                "and leave cache.dir unset (docs/scaling.md)"
            )
    errors.raise_errors()


def create_backend(workers_config: object) -> ExecutionBackend:
    return cast(ExecutionBackend, load_component("workers", workers_config)) if workers_config else LocalBackend()


def _create_builders(composer: HydraComposer, pool: ComponentPool, errors: ErrorCollector) -> list[JobBuilder]:
    job_overrides: list[list[str]] = []
    with errors.capture_errors():
        job_overrides = composer.expand_jobs()
    swept_keys = get_swept_keys(job_overrides)
    builders = []
    for overrides in job_overrides:
        with errors.capture_errors():
            partial_config = composer.compose_partial_config(overrides, swept_keys, errors)
            if not partial_config.invalid_groups & _GROUPS_THAT_CONFIGURE_OTHERS:
                builders.append(
                    JobBuilder(partial_config.config, partial_config.option_names, pool, partial_config.invalid_groups)
                )
    return builders


def _uses_other_machines(composer: HydraComposer) -> bool:
    if composer.launcher is Launcher.RAY:
        from endow_exp.execution import ray_cluster
        from endow_exp.sweep.ray_launcher import connect_launcher

        connect_launcher(composer)
        return ray_cluster.has_remote_nodes()
    return composer.launcher is Launcher.SUBMITIT_SLURM


def _has_shared_storage(cache_directories: Sequence[str | None]) -> bool:
    from endow_exp.tracking.store import resolve_tracking_uri  # MLflow is slow to import

    return all(map(get_cache_url, cache_directories)) and not resolve_tracking_uri().startswith(("sqlite:", "file:"))
