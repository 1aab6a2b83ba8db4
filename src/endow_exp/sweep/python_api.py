"""`run_sweep`: a sweep from a script or a notebook."""

import argparse
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString

from endow_exp.analysis.results import Results
from endow_exp.config.component_loader import ComponentPool
from endow_exp.config.hydra_composer import HydraComposer
from endow_exp.config.hydra_overrides import get_override_key
from endow_exp.core.errors import EndowError, ErrorCollector
from endow_exp.core.redaction import redact_secrets
from endow_exp.model.function import PredictFunction, get_function_name, register_function
from endow_exp.sweep import diagnostics
from endow_exp.sweep.arguments import add_job_arguments
from endow_exp.sweep.description import describe_sweep
from endow_exp.sweep.launcher import has_sequential_launcher, launch_sweep, run_sweep_in_process
from endow_exp.sweep.results import load_results
from endow_exp.sweep.validation import validate_jobs
from endow_exp.task.table.in_memory import get_class_names, store_table
from endow_exp.task.table.rows import get_column_key

_DATA_DIRECTORY = Path("mlruns/data")
"""Beside the runs and not in the cache, which may be pruned. Relative, so that a project can be moved."""
_SETTING_BY_PARAMETER = {"data": "task.path", "questions": "task.questions", "gold": "task.gold"}


def run_sweep(
    *overrides: str,
    data: object = None,
    predict: PredictFunction | None = None,
    questions: object = None,
    gold: object = None,
) -> Results:
    """Run the jobs of `endow run -m`, log them to MLflow, and return their results.

    Args:
        overrides: The arguments of `endow run`, such as "cleaner=nouns,ents".
        data: A data frame or a Hugging Face dataset, in place of `task.path`. The task then defaults to "classify".
        predict: In place of `model`, maps a list of transcripts to a list of answers. If it has a parameter
            `questions`, that gets the question of each transcript. Its answers are never cached between calls.
        questions: A table like `data`, in place of `task.questions`. The task then defaults to "qa".
        gold: A table like `data`, in place of `task.gold`.

    Raises:
        EndowError: If a setting or the data is invalid, or a job fails. An exception of `predict` is not wrapped.
    """
    arguments = _parse_arguments(overrides)
    tables = {"data": data, "questions": questions, "gold": gold}
    tables = {parameter: table for parameter, table in tables.items() if table is not None}
    with _redact_errors(), _preserve_hydra_state(), ExitStack() as stack:
        class_names = _add_tables(arguments, tables, stack) if tables else []
        if predict is not None:
            _reject_override(arguments, "model", "predict")
            function_id = stack.enter_context(register_function(predict))
            arguments.overrides = [
                "model=function",
                f"model.name={_quote(get_function_name(predict))}",
                f"model.function_id={_quote(function_id)}",
                f"model.class_names=[{','.join(map(_quote, class_names))}]",
                *arguments.overrides,
            ]
        return load_results(_run_jobs(HydraComposer(arguments), has_function=predict is not None))


def _parse_arguments(overrides: Sequence[str]) -> argparse.Namespace:
    for override in overrides:
        if not isinstance(override, str):
            raise EndowError(
                f"an override is a {type(override).__name__}; pass strings such as 'task.limit=3', a table as data=, "
                "and a function as predict="
            )
    parser = argparse.ArgumentParser("run_sweep", add_help=False, exit_on_error=False)
    add_job_arguments(parser)
    try:
        return parser.parse_intermixed_args([*overrides, "--multirun"])
    except argparse.ArgumentError as error:
        raise EndowError(f"run_sweep: {error}; pass overrides such as 'task.limit=3'") from None


def _add_tables(arguments: argparse.Namespace, tables: Mapping[str, object], stack: ExitStack) -> list[str]:
    """Store `tables`, and add the overrides that name their files. Return the class names of the label column.

    Until `stack` closes, an error message names a table by its parameter.
    """
    keys = set(map(get_override_key, arguments.overrides))
    if not arguments.config_name and keys.isdisjoint({"task", "experiment"}):
        arguments.overrides.insert(0, "task=qa" if "questions" in tables else "task=classify")
    composer = HydraComposer(arguments)
    config, _, _ = composer.compose_partial_config(composer.expand_jobs()[0], (), ErrorCollector())
    headings = config["task"].get("columns", {})
    label_key = get_column_key(str(headings.get("label", "label")))
    class_names: list[str] = []
    for parameter, table in tables.items():
        setting = _SETTING_BY_PARAMETER[parameter]
        _reject_override(arguments, setting, parameter)
        path = store_table(table, parameter, str(headings.get("audio", "audio")), _DATA_DIRECTORY)
        arguments.overrides.append(f"{setting}={path.as_posix()}")
        stack.enter_context(_name_table_in_errors(path, parameter))
        class_names = get_class_names(table).get(label_key, class_names)
    return class_names


def _reject_override(arguments: argparse.Namespace, key: str, parameter: str) -> None:
    if key in map(get_override_key, arguments.overrides):
        raise EndowError(f"run_sweep got both {parameter}= and an override of {key}; remove one")


def _quote(value: str) -> str:
    """Return `value` as a literal string of an override, in which nothing is interpolated."""
    return QuotedString(value.replace("${", r"\${"), Quote.single).with_quotes()


def _run_jobs(composer: HydraComposer, has_function: bool) -> str:
    """Return the sweep id."""
    is_sequential = has_sequential_launcher(composer)
    if has_function and not is_sequential:
        raise EndowError("predict exists only in this process; remove launcher=, and use workers=ray for parallel ASR")
    pool = ComponentPool()
    jobs = deque(validate_jobs(composer, pool, will_run=True))
    if is_sequential:
        return run_sweep_in_process(jobs, pool)
    description = describe_sweep(jobs)
    jobs.clear()
    sweep_id, is_finished = launch_sweep(composer, description, pool)
    if not is_finished:
        raise EndowError(f"some jobs of sweep {sweep_id} did not finish; fix the errors above, and run it again")
    return sweep_id


@contextmanager
def _name_table_in_errors(path: Path, parameter: str) -> Iterator[None]:
    """The caller passed the table as `parameter`, and does not know the file at `path`."""
    try:
        yield
    except EndowError as error:
        error.args = tuple(str(message).replace(str(path), f"the {parameter} table") for message in error.args)
        raise


@contextmanager
def _redact_errors() -> Iterator[None]:
    """The interpreter prints an exception and its causes as they are, and a server's message may quote an API key."""
    try:
        yield
    except EndowError as error:
        diagnostics.log_traceback(error)
        error.args = tuple(redact_secrets(str(message)) for message in error.args)
        raise error from None


@contextmanager
def _preserve_hydra_state() -> Iterator[None]:
    """The caller may be a Hydra application too."""
    global_hydra, hydra_config = GlobalHydra.instance(), HydraConfig.instance()
    previous_hydra, previous_config = global_hydra.hydra, hydra_config.cfg
    try:
        yield
    finally:
        GlobalHydra.instance().hydra, HydraConfig.instance().cfg = previous_hydra, previous_config
