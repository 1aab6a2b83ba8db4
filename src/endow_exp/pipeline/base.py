"""The interface of evaluations."""

from abc import ABC, abstractmethod
from pathlib import Path

from endow_exp.analysis.job_summary import JobSummary
from endow_exp.config.job import Job
from endow_exp.execution.executor import Executor
from endow_exp.pipeline.generation import create_model_clients


class Evaluation[JobType: Job, Result](ABC):
    def __init__(self, job: JobType, executor: Executor, sweep_id: str) -> None:
        self.job = job
        self.executor = executor
        self.clients = create_model_clients(job, executor, sweep_id)

    @abstractmethod
    def run(self) -> Result:
        """Run every stage through the executor. All model calls are made here."""

    @abstractmethod
    def write_artifacts(self, result: Result, output_directory: Path) -> JobSummary:
        """Write the run's artifacts, and return its metrics and console output."""
