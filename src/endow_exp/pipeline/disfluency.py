"""The evaluation of the disfluency probe, which has a single stage."""

from pathlib import Path

from endow_exp.analysis.job_summary import JobSummary, summarize_disfluency_job
from endow_exp.config.job import DisfluencyJob
from endow_exp.pipeline.artifacts.disfluency import write_disfluency_artifacts
from endow_exp.pipeline.base import Evaluation
from endow_exp.pipeline.results import DisfluencyResult


class DisfluencyEvaluation(Evaluation[DisfluencyJob, DisfluencyResult]):
    def run(self) -> DisfluencyResult:
        return DisfluencyResult(*self.job.task.remove_disfluencies(self.clients["model"]))

    def write_artifacts(self, result: DisfluencyResult, output_directory: Path) -> JobSummary:
        return summarize_disfluency_job(write_disfluency_artifacts(self.job, result, self.clients, output_directory))
