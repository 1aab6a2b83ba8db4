"""Describes the jobs of a selection that have no results."""

from collections.abc import Iterator, Sequence

from mlflow.entities import Run as MlflowRun

from endow_exp.analysis.setting_differences import describe_differences

JOB_COUNT_TAG = "endow.job_count"

_STATUS_PHRASES = {"FAILED": "failed", "KILLED": "was interrupted"}
_GROUPS_OUTSIDE_TITLE = ("tts", "noise", "asr", "metric")


def describe_unfinished_runs(job_runs: Sequence[MlflowRun]) -> Iterator[str]:
    """Skip a job if another run with the same parameters finished."""
    finished_runs = [run for run in job_runs if run.info.status == "FINISHED"]
    for run in job_runs:
        if run.info.status == "FINISHED" or any(other.data.params == run.data.params for other in finished_runs):
            continue
        error = run.data.tags.get("endow.error")
        cause = f" ({' '.join(error.split())})" if error else ""
        status = _STATUS_PHRASES.get(run.info.status, "has not finished")
        yield f"Missing: the job {_name_job(run, job_runs)} {status}{cause}."


def describe_unstarted_jobs(sweep_run: MlflowRun, started_count: int) -> Iterator[str]:
    job_count = int(sweep_run.data.tags.get(JOB_COUNT_TAG, 0))
    if job_count > started_count:
        yield f"Missing: {job_count - started_count} of the sweep's {job_count} jobs did not start."


def _name_job(run: MlflowRun, job_runs: Sequence[MlflowRun]) -> str:
    """Add to the run's name the options and parameters that distinguish it from the other jobs."""
    namesakes = [run, *(other for other in job_runs if other is not run and other.info.run_name == run.info.run_name)]
    options = [{group: other.data.tags.get(f"endow.{group}") for group in _GROUPS_OUTSIDE_TITLE} for other in namesakes]
    parameters = [other.data.params for other, option in zip(namesakes, options, strict=True) if option == options[0]]
    differences = [describe_differences(options)[0], describe_differences(parameters)[0]]
    return ", ".join(part for part in (str(run.info.run_name), *differences) if part)
