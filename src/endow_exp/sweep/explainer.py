"""Rebuilds the job of a finished run on the user's cache, and attributes its loss at one level to terms."""

import contextlib
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from endow_exp.analysis.explanation.results import ExplanationResults
from endow_exp.attribution.explanation import explain_loss
from endow_exp.attribution.settings import AttributionSettings
from endow_exp.cache.store import Store, open_store
from endow_exp.core.errors import EndowError
from endow_exp.execution.executor import CachingExecutor, DryRunExecutor, Executor
from endow_exp.pipeline.evaluation import CurveEvaluation
from endow_exp.pipeline.explanation.cost_estimate import estimate_cost
from endow_exp.pipeline.explanation.likelihood import create_signal_function
from endow_exp.pipeline.explanation.record import build_explanation_record
from endow_exp.pipeline.explanation.stored_level import read_stored_level
from endow_exp.pipeline.explanation.task_rerun import TaskRerun, list_rerun_metrics
from endow_exp.pipeline.explanation.vocabulary import get_stop_words
from endow_exp.records.explanation import EXPLANATION_ARTIFACT, EXPLANATION_TAG, ExplanationRecord
from endow_exp.records.reader import Run
from endow_exp.sweep import console
from endow_exp.sweep.explained_job import open_explained_job, select_explained_run
from endow_exp.tracking.run_repository import RunRepository
from endow_exp.tracking.store import resolve_tracking_uri
from endow_exp.tracking.tracker import Tracker

_LIST_LENGTHS = (1, 2, 5, 10, 20, 50, 100)


def explain(
    run_id: str | None = None,
    *overrides: str,
    level: str | None = None,
    metric: str | None = None,
    predict: Callable[..., Any] | None = None,
    max_terms: int = 20,
    max_reruns: int = 40,
    trust: bool = False,
) -> ExplanationResults:
    """Find the terms that cost a finished run its score, by rerunning its task on partly repaired transcripts.

    Args:
        run_id: The id of a run or a sweep, or a unique prefix of it. By default, the latest sweep.
        overrides: `KEY=VALUE` strings that replace settings of the run, such as "max_dollars=2".
        level: A noise level or ASR system. By default, the one whose relative loss is closest to 30%.
        metric: A score of single instances. By default, accuracy or exact match, if an instance lost score in it.
        predict: The function that was passed to `run_sweep`, if any.
        max_terms: The length of the longest list whose gain is measured on held-out conversations.
        max_reruns: The search budget for one instance.
        trust: Whether the record may name external code, hosts and environment variables.
    """
    return Explainer(run_id, overrides, level, metric, max_terms, max_reruns, trust, predict).explain_loss()


@dataclass
class Explainer:
    """The fields are the arguments of `explain`."""

    id_prefix: str | None
    overrides: Sequence[str]
    level: str | None
    metric: str | None
    max_terms: int
    max_reruns: int
    trust: bool
    predict: Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        for name, value in (("max_terms", self.max_terms), ("max_reruns", self.max_reruns)):
            if value < 1:
                raise EndowError(f"{name} is {value}; set it to 1 or more")
        self._repository = RunRepository(resolve_tracking_uri())
        self._run: Run = select_explained_run(self._repository.select_runs([self.id_prefix] if self.id_prefix else []))

    def explain_loss(self) -> ExplanationResults:
        with self._open_rerun(partial(CachingExecutor, open_progress=console.open_progress_bar)) as rerun:
            settings = self._create_settings(rerun)
            explanation = explain_loss(rerun.cases, rerun.score_candidates, settings, create_signal_function(rerun))
            record = build_explanation_record(self._run.id, rerun, explanation)
        self._attach_record(record)
        return ExplanationResults(record)

    def estimate_cost(self) -> tuple[str, pd.DataFrame]:
        """Return the level, and the expected and maximum cost. Dollars are NaN for an API model without a price."""
        with self._open_rerun(DryRunExecutor) as rerun:
            estimates = estimate_cost(rerun, self._create_settings(rerun))
        table = pd.DataFrame([{"estimate": name, **estimate._asdict()} for name, estimate in estimates.items()])
        client = rerun.evaluation.clients["model"]
        if client.price is None and client.model.is_remote_api:
            table["dollars"] = table["dollars"].where(table["calls"] == 0)
        return rerun.level_name, table.rename(columns=lambda name: name.replace("_", " "))

    @contextlib.contextmanager
    def _open_rerun(self, create_executor: Callable[[Store], Executor]) -> Iterator[TaskRerun]:
        with (
            open_explained_job(self._run, self.overrides, self.trust, self.predict) as job,
            contextlib.closing(open_store(job.config.cache.dir)) as store,
        ):
            # With an id of its own, `max_dollars` limits this explanation apart from the run's sweep.
            evaluation = CurveEvaluation(job, create_executor(store), sweep_id=uuid.uuid4().hex)
            level = read_stored_level(self._run, self.level, self.metric, list_rerun_metrics(evaluation))
            yield TaskRerun(evaluation, level)

    def _create_settings(self, rerun: TaskRerun) -> AttributionSettings:
        config = rerun.evaluation.job.config
        return AttributionSettings(
            max_calls=self.max_reruns,
            list_lengths=(*(length for length in _LIST_LENGTHS if length < self.max_terms), self.max_terms),
            stop_words=get_stop_words(config.language.code, rerun.evaluation.executor),
            seed=config.seed,
        )

    def _attach_record(self, record: ExplanationRecord) -> None:
        """Store the explanation with the run, for the report. A read-only tracking store loses only that."""
        try:
            with tempfile.TemporaryDirectory(prefix="endow-") as directory:
                Path(directory, EXPLANATION_ARTIFACT).write_text(record.model_dump_json(), encoding="utf-8")
                tracker = Tracker(self._repository.uri, self._run.record.config["tracking"]["experiment"])
                tracker.log_files(record.run_id, Path(directory))
                tracker.set_tag(record.run_id, EXPLANATION_TAG, record.level)
        except (EndowError, OSError) as error:
            console.print_message(f"The report of run {record.run_id} will lack this explanation: {error}")
