"""What the launcher needs to know about a sweep. It holds no job, so that finished jobs can free their weights."""

from collections.abc import Sequence
from typing import NamedTuple

from endow_exp.config.job import Job

_MAX_LISTED_NAMES = 3


class SweepDescription(NamedTuple):
    name: str
    job_count: int
    experiments: list[str]
    environment_variables: set[str]
    uses_workers: bool


def describe_sweep(jobs: Sequence[Job]) -> SweepDescription:
    components = [component for job in jobs for component in job.components.values()]
    return SweepDescription(
        name="Sweep: " + " × ".join(_format_options(jobs, group) for group in ("task", "model", "cleaner")),
        job_count=len(jobs),
        experiments=list(dict.fromkeys(job.config.tracking.experiment for job in jobs)),
        environment_variables={name for component in components for name in component.get_environment_variables()},
        uses_workers=any(job.config.workers for job in jobs),
    )


def _format_options(jobs: Sequence[Job], group: str) -> str:
    names = list(dict.fromkeys(job.names[group] for job in jobs))
    return ", ".join(names) if len(names) <= _MAX_LISTED_NAMES else f"{len(names)} {group}s"
