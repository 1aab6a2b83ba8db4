"""Finds logged runs and fetches their artifacts."""

import logging
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mlflow.entities import Run as MlflowRun
from mlflow.exceptions import MlflowException

from endow_exp.core.errors import EndowError
from endow_exp.records.reader import Run
from endow_exp.tracking.store import (
    MAX_SEARCH_RESULTS,
    create_client,
    get_artifact_directory,
    list_experiment_ids,
    translate_mlflow_errors,
)
from endow_exp.tracking.tracker import KIND_TAG, REPRODUCES_TAG, SWEEP_TAG, format_sweep_filter
from endow_exp.tracking.unfinished_jobs import describe_unfinished_runs, describe_unstarted_jobs

logger = logging.getLogger(__name__)

_JOB_FILTER = f"tags.`{KIND_TAG}` = 'job'"
_RUN_ID_LENGTH = 32
_RECENT_RUN_COUNT = 200


class RunRepository:
    def __init__(self, uri: str) -> None:
        self.uri = uri
        self._download_directory = tempfile.TemporaryDirectory(prefix="endow-")
        with translate_mlflow_errors(uri):
            self.client = create_client(uri, create=False)

    def select_runs(self, ids: Sequence[str] = (), experiment: str | None = None) -> list[Run]:
        """Return finished jobs, oldest first: those of `ids`, or else of `experiment`, or else of the latest sweep.

        Args:
            ids: Ids of jobs or sweeps, or unique prefixes of them.
            experiment: The name of an MLflow experiment.
        """
        job_runs = self._select_job_runs(ids, experiment)
        finished_runs = {run.info.run_id: run for run in job_runs if run.info.status == "FINISHED"}
        if not finished_runs:
            raise EndowError("the selection contains no finished run; run the sweep again to resume it")
        ordered_ids = sorted(finished_runs, key=lambda run_id: finished_runs[run_id].info.start_time)
        return [
            Run(run_id, partial(self._fetch_artifact, run_id), frozenset(finished_runs[run_id].data.tags))
            for run_id in ordered_ids
        ]

    def select_complete_runs(self, id_prefix: str) -> list[Run]:
        """Return the jobs of a sweep, or one job. Raise `EndowError` unless all of them finished."""
        if missing := self.describe_unfinished_jobs([id_prefix]):
            raise EndowError(f"run {id_prefix} is incomplete. {' '.join(missing)} Run the sweep again to resume it")
        return self.select_runs([id_prefix])

    def describe_unfinished_jobs(self, ids: Sequence[str] = (), experiment: str | None = None) -> list[str]:
        """Return a sentence for each job that `select_runs` omits because it failed or has not run."""
        if experiment and not ids:
            return list(dict.fromkeys(describe_unfinished_runs(self._select_job_runs(ids, experiment))))
        selected_runs = [self._find_run(id_prefix) for id_prefix in ids or [self._find_latest_sweep_id()]]
        job_lists = [self._list_job_runs(run) for run in selected_runs]
        sentences = list(describe_unfinished_runs([job for jobs in job_lists for job in jobs]))
        for run, jobs in zip(selected_runs, job_lists, strict=True):
            sentences += describe_unstarted_jobs(run, len(jobs))
        return list(dict.fromkeys(sentences))

    def find_last_started_sweep_id(self) -> str:
        """Unlike the default of `select_runs`, this may be a sweep in which every job failed."""
        for run in self._search_runs(f"tags.`{KIND_TAG}` = 'sweep'", limit=_RECENT_RUN_COUNT):
            if REPRODUCES_TAG not in run.data.tags:
                return str(run.info.run_id)
        raise EndowError("there are no runs yet; start with `endow run`")

    def _select_job_runs(self, ids: Sequence[str], experiment: str | None) -> list[MlflowRun]:
        if ids:
            return [run for id_prefix in ids for run in self._list_job_runs(self._find_run(id_prefix))]
        if experiment:
            return self._search_runs(_JOB_FILTER, experiment)
        return self._search_runs(format_sweep_filter(self._find_latest_sweep_id()))

    def _find_latest_sweep_id(self) -> str:
        """Ignore reproductions, and sweeps without a finished job."""
        for run in self._search_runs(f"{_JOB_FILTER} and attributes.status = 'FINISHED'", limit=_RECENT_RUN_COUNT):
            if REPRODUCES_TAG not in run.data.tags:
                return str(run.data.tags[SWEEP_TAG])
        raise EndowError("there are no finished runs yet; start with `endow run`")

    def _find_run(self, id_prefix: str) -> MlflowRun:
        if not id_prefix.isalnum():
            raise EndowError(
                f"invalid run id {id_prefix}: expected letters and digits; copy one from `endow ui` or summary.csv"
            )
        if len(id_prefix) == _RUN_ID_LENGTH:
            try:
                return self.client.get_run(id_prefix)
            except MlflowException as error:
                logger.debug("get_run(%s) failed with %s; searching by prefix", id_prefix, error.error_code)
        endow_runs = self._search_runs(f"tags.`{KIND_TAG}` != ''")
        matches = [run for run in endow_runs if run.info.run_id.startswith(id_prefix.lower())]
        if len(matches) != 1:
            remedy = (
                "give a longer prefix" if matches else "check the id, the working directory and MLFLOW_TRACKING_URI"
            )
            raise EndowError(f"{len(matches)} runs have an id that starts with {id_prefix}; {remedy}")
        return matches[0]

    def _list_job_runs(self, run: MlflowRun) -> list[MlflowRun]:
        """Return the jobs of a sweep, or a list that contains only `run` if it is a job."""
        kind = run.data.tags.get(KIND_TAG)
        if kind is None:
            raise EndowError(f"run {run.info.run_id} was not logged by endow; give another id")
        return self._search_runs(format_sweep_filter(run.info.run_id)) if kind == "sweep" else [run]

    def _search_runs(
        self, filter_string: str, experiment_name: str | None = None, limit: int = MAX_SEARCH_RESULTS
    ) -> list[MlflowRun]:
        """Return the matching runs, newest first."""
        with translate_mlflow_errors(self.uri):
            experiment_ids = self._get_experiment_ids(experiment_name)
            return list(self.client.search_runs(experiment_ids, filter_string, max_results=limit))

    def _get_experiment_ids(self, experiment_name: str | None) -> list[str]:
        if experiment_name is None:
            return list_experiment_ids(self.client)
        experiment = self.client.get_experiment_by_name(experiment_name)
        if experiment is None or experiment.lifecycle_stage != "active":
            raise EndowError(f"unknown experiment {experiment_name}; `endow ui` lists the experiments")
        return [experiment.experiment_id]

    def _fetch_artifact(self, run_id: str, artifact_name: str) -> Path:
        if ".." in Path(artifact_name).parts or Path(artifact_name).is_absolute():
            raise EndowError(f"run {run_id} names a file outside its artifacts; do not trust it")
        # The path that MLflow stores is stale if the store's directory was moved, so try the local one first.
        if artifact_root := get_artifact_directory(self.uri):
            local_path = artifact_root / run_id / "artifacts" / artifact_name
            if local_path.exists():
                return local_path
        run_directory = Path(self._download_directory.name, run_id)
        if not (run_directory / artifact_name).exists():
            logger.debug("downloading artifact %s of run %s", artifact_name, run_id)
            run_directory.mkdir(exist_ok=True)
            with translate_mlflow_errors(self.uri):
                self.client.download_artifacts(run_id, artifact_name, str(run_directory))
        return run_directory / artifact_name
