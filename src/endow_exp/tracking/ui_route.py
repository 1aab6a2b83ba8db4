"""The page of MLflow's UI that lists endow's runs."""

from urllib.parse import quote, urlencode

from mlflow import MlflowClient

from endow_exp.tracking.store import list_experiment_ids
from endow_exp.tracking.tracker import KIND_TAG


def find_runs_route(client: MlflowClient) -> str:
    """Return the URL fragment of the table of jobs in the experiment that has the latest job."""
    job_filter = f"tags.`{KIND_TAG}` = 'job'"
    # Without workflowType, the UI opens on its tracing view.
    query = {"workflowType": "machine_learning"}
    latest_runs = client.search_runs(list_experiment_ids(client), job_filter, max_results=1)
    if not latest_runs:
        return f"#/experiments?{urlencode(query)}"
    # In the default order, by start time, the UI hides the jobs in the collapsed row of their sweep.
    query |= {"searchFilter": job_filter, "orderByKey": "attributes.end_time"}
    return f"#/experiments/{latest_runs[0].info.experiment_id}/runs?{urlencode(query, quote_via=quote)}"
