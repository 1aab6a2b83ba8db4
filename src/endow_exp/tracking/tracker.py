"""Logs runs to an MLflow experiment."""

import logging
import math
import re
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from endow_exp.core.errors import EndowError
from endow_exp.core.redaction import flatten_config, redact_config, redact_name, redact_secrets
from endow_exp.tracking.store import (
    LOCAL_ARTIFACTS_TAG,
    MAX_SEARCH_RESULTS,
    create_client,
    get_artifact_directory,
    list_experiment_ids,
    translate_mlflow_errors,
    update_artifact_locations,
)

logger = logging.getLogger(__name__)

SWEEP_TAG = "endow.sweep"
KIND_TAG = "endow.kind"
REPRODUCES_TAG = "endow.reproduces"
REPRODUCTION_RESULT_TAG = "endow.reproduction"
type RunStatus = Literal["FINISHED", "FAILED", "KILLED"]

_MAX_NAME_LENGTH = 250
_MAX_VALUE_LENGTH = 5000


class Tracker:
    def __init__(self, uri: str, experiment_name: str) -> None:
        self.uri = uri
        with translate_mlflow_errors(uri):
            self._client = create_client(uri, create=True)
            update_artifact_locations(uri)
            self._experiment_id = self._get_or_create_experiment(experiment_name)

    def start_run(self, name: str, tags: Mapping[str, str], parent_id: str | None = None) -> str:
        """Return the id of the new run."""
        run_name = redact_name(name)[:_MAX_NAME_LENGTH]
        run_tags = {key: redact_name(value) for key, value in tags.items()}
        if parent_id:
            run_tags["mlflow.parentRunId"] = parent_id
        with translate_mlflow_errors(self.uri):
            run = self._client.create_run(self._experiment_id, run_name=run_name, tags=run_tags)
        return str(run.info.run_id)

    def log_parameters(self, run_id: str, config: Mapping[str, Any]) -> None:
        """Log the flattened config. Long values are truncated; config.yaml has them in full."""
        parameters = {
            _sanitize_key(key): str(value)[:_MAX_VALUE_LENGTH]
            for key, value in flatten_config(redact_config(dict(config)))
        }
        with translate_mlflow_errors(self.uri):
            self._client.log_batch(run_id, params=[Param(key, value) for key, value in parameters.items()])

    def log_metrics(self, run_id: str, metrics: Iterable[tuple[str, float, int]]) -> None:
        """Log tuples of name, value and step. NaN values are skipped."""
        timestamp_ms = int(time.time() * 1000)
        mlflow_metrics = [
            Metric(_sanitize_key(name), float(value), timestamp_ms, step)
            for name, value, step in metrics
            if not math.isnan(value)
        ]
        with translate_mlflow_errors(self.uri):
            self._client.log_batch(run_id, metrics=mlflow_metrics)

    def log_files(self, run_id: str, directory: Path) -> None:
        with translate_mlflow_errors(self.uri):
            self._client.log_artifacts(run_id, str(directory))

    def set_tag(self, run_id: str, name: str, value: str) -> None:
        with translate_mlflow_errors(self.uri):
            self._client.set_tag(run_id, name, redact_secrets(value)[:_MAX_VALUE_LENGTH])

    def finish_run(self, run_id: str, status: RunStatus, error_message: str = "") -> None:
        if error_message:
            self.set_tag(run_id, "endow.error", error_message)
        with translate_mlflow_errors(self.uri):
            self._client.set_terminated(run_id, status)

    def finish_sweep(self, sweep_id: str, status: RunStatus) -> None:
        """Also mark as KILLED each job that is still RUNNING, because its process exited without setting a status."""
        for run_id, job_status in self.get_job_statuses(sweep_id).items():
            if job_status == "RUNNING":
                self.finish_run(run_id, "KILLED")
        self.finish_run(sweep_id, status)

    def get_job_statuses(self, sweep_id: str) -> dict[str, str]:
        """Return the status of each job that the sweep has started, in any experiment, by run id."""
        with translate_mlflow_errors(self.uri):
            experiment_ids = list_experiment_ids(self._client)
            runs = self._client.search_runs(
                experiment_ids, format_sweep_filter(sweep_id), max_results=MAX_SEARCH_RESULTS
            )
        return {run.info.run_id: run.info.status for run in runs}

    def _get_or_create_experiment(self, name: str) -> str:
        experiment = self._client.get_experiment_by_name(name)
        if experiment is None:
            try:
                return self._create_experiment(name)
            except MlflowException:
                experiment = self._client.get_experiment_by_name(name)
                if experiment is None:
                    raise
                logger.debug("a concurrent job created the experiment %s", experiment.experiment_id)
        if experiment.lifecycle_stage != "active":
            raise EndowError(f"the MLflow experiment {name} was deleted; restore it, or set tracking.experiment")
        return str(experiment.experiment_id)

    def _create_experiment(self, name: str) -> str:
        # Without this tag, MLflow's UI opens on the experiment's empty tracing view.
        tags = {"mlflow.experimentKind": "custom_model_development"}
        artifact_location = None
        if artifact_directory := get_artifact_directory(self.uri):
            artifact_location = artifact_directory.as_uri()
            tags[LOCAL_ARTIFACTS_TAG] = "true"
        return str(self._client.create_experiment(name, artifact_location, tags))


def format_sweep_filter(sweep_id: str) -> str:
    """Return the MLflow search filter for the jobs of a sweep."""
    return f"tags.`{SWEEP_TAG}` = '{sweep_id}'"


def _sanitize_key(key: str) -> str:
    """Replace what MLflow rejects in a key: most punctuation, and segments that change under path normalization."""
    return re.sub(r"[^\w./ -]|\.(?=[./]|$)|/(?=/|$)", "_", key)[:_MAX_NAME_LENGTH]
