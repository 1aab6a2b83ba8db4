"""Selects the run that `endow explain` explains, and rebuilds its job."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from endow_exp.config.component_loader import ComponentPool, add_import_directories
from endow_exp.config.hydra_overrides import get_override_group
from endow_exp.config.job import CurveJob
from endow_exp.core.errors import EndowError
from endow_exp.model.function import register_function
from endow_exp.records.reader import Run
from endow_exp.records.schema import CurveRecord
from endow_exp.sweep.comparison import compare_inputs
from endow_exp.sweep.reproduction import rebuild_job
from endow_exp.sweep.trust import is_own_record

_RERUN_INPUTS = ("data", "task", "model", "metric")
"""The transcripts are read from the run, so a change in the components that produced them has no effect."""


def select_explained_run(runs: Sequence[Run]) -> Run:
    """Return the first run that has transcripts and a downstream task. Runs that differ only in cleaner are equal."""
    runs_by_curve: dict[tuple[str, ...], Run] = {}
    for run in runs:
        if _describe_unsupported_run(run) is None:
            record = run.record
            curve_key = (record.model.key, *(entry.key for entry in record.setting.values()))
            runs_by_curve.setdefault(curve_key, run)
    if not runs_by_curve:
        raise EndowError(
            f"run {runs[0].id[:8]} {_describe_unsupported_run(runs[0])}; "
            "give the id of a run whose task reads ASR transcripts, such as task=classify or task=qa"
        )
    selected_run, *other_runs = runs_by_curve.values()
    if other_runs:
        other_ids = ", ".join(run.id[:8] for run in other_runs)
        print(
            f"Selected run {selected_run.id[:8]}. For another job of the sweep, give its id: {other_ids}",
            file=sys.stderr,
        )
    return selected_run


@contextlib.contextmanager
def open_explained_job(
    run: Run, overrides: Sequence[str], trust: bool, predict: Callable[..., Any] | None
) -> Iterator[CurveJob]:
    """Yield the job without its cleaner. Inside the block, the working directory is the run's, if that still exists."""
    if "cleaner" in map(get_override_group, overrides):
        raise EndowError("transcripts are explained before any cleaner; remove the cleaner settings")
    trust = trust or is_own_record(run.record)
    with contextlib.ExitStack() as stack:
        if Path(run.record.working_directory).is_dir():
            stack.enter_context(contextlib.chdir(run.record.working_directory))
        if trust:
            add_import_directories(run.record.imports)
        if predict is not None:
            function_id = run.record.config["model"].get("function_id")
            if function_id is None:
                raise EndowError(f"run {run.id} was not made with a predict function; leave out predict")
            stack.enter_context(register_function(predict, function_id))
        job = rebuild_job(run, overrides, _find_cache_directory(run), trust, ComponentPool(), keep_cleaner=False)
        assert isinstance(job, CurveJob), "select_explained_run returns only curve runs"
        for difference in compare_inputs(run, job):
            if difference.is_blocking and difference.stage in _RERUN_INPUTS:
                raise EndowError(
                    f"the {difference.stage} differs from that of run {run.id} ({difference.difference}); "
                    "run the job again, and explain the new run"
                )
        yield job


def _describe_unsupported_run(run: Run) -> str | None:
    """Return why `run` cannot be explained, or None if it can."""
    record = run.record
    if not isinstance(record, CurveRecord):
        return "is a disfluency probe, which has no ASR errors"
    if not record.has_transcripts:
        return "has model.input=audio, so it has no transcripts to repair"
    if record.change_metric == "word_accuracy":
        return "has task=transcription, in which all errors cost the same"
    return None


def _find_cache_directory(run: Run) -> str | None:
    """Return the run's `cache.dir` if it holds a cache on this machine, or else None, for the default cache."""
    directory = run.record.config.get("cache", {}).get("dir")
    is_cache = isinstance(directory, str) and (Path(directory).expanduser() / "cache.db").is_file()
    return directory if is_cache else None
