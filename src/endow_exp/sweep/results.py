"""Loads logged runs as `Results`."""

from collections.abc import Sequence

from endow_exp.analysis import summary
from endow_exp.analysis.results import Results
from endow_exp.tracking.run_repository import RunRepository
from endow_exp.tracking.store import resolve_tracking_uri


def load_results(
    ids: str | Sequence[str] = (),
    *,
    experiment: str | None = None,
    uri: str | None = None,
    loss: float = summary.DEFAULT_LOSS,
    slices: str | Sequence[str] = (),
) -> Results:
    """Load finished runs: those of `ids`, or else of `experiment`, or else of the latest sweep.

    Args:
        ids: Ids of runs or sweeps, or unique prefixes of them.
        experiment: The name of an MLflow experiment.
        uri: The tracking URI. By default MLFLOW_TRACKING_URI, or else the store in the working directory.
        loss: The relative drop in score that counts as a loss.
        slices: Metadata columns to slice the results by.
    """
    repository = RunRepository(resolve_tracking_uri(uri))
    id_list = [ids] if isinstance(ids, str) else ids
    return Results(
        repository.select_runs(id_list, experiment),
        loss,
        slice_columns=[slices] if isinstance(slices, str) else slices,
        unfinished_jobs=repository.describe_unfinished_jobs(id_list, experiment),
    )
