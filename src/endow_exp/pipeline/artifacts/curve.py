"""Assembles the artifacts of a curve run."""

import json
from collections.abc import Mapping
from pathlib import Path

from endow_exp.analysis.study import Study
from endow_exp.analysis.tables import write_csv
from endow_exp.cache.codecs import BYTES_CODEC
from endow_exp.config.job import CurveJob
from endow_exp.core.errors import EndowError
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import FunctionStage, Stage
from endow_exp.pipeline.artifacts.common import build_completion_tables
from endow_exp.pipeline.artifacts.curve_record import build_curve_record
from endow_exp.pipeline.artifacts.curve_rows import build_curve_tables
from endow_exp.pipeline.artifacts.examples import build_example_row, render_clips, select_examples
from endow_exp.pipeline.artifacts.metadata import generate_metadata_rows
from endow_exp.pipeline.artifacts.refinement_rows import build_refinement_tables
from endow_exp.pipeline.artifacts.term_errors import build_term_error_tables
from endow_exp.pipeline.generation import CachedModelClient
from endow_exp.pipeline.results import CurveResult
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run
from endow_exp.records.schema import CurveRecord
from endow_exp.records.writer import RunWriter

_FIGURE_VERSION = 2


def write_curve_artifacts(
    job: CurveJob,
    result: CurveResult,
    clients: Mapping[str, CachedModelClient],
    executor: Executor,
    output_directory: Path,
) -> Study:
    """Store the run, and return its analysis, which reads the stored files as `endow analyze` does."""
    _check_levels_have_scores(result)
    examples = select_examples(result)
    clips = render_clips(result.source, examples, job.config.clips_per_level)
    record = build_curve_record(job, result, clients, executor, clips)
    tables = {
        **build_curve_tables(job, result),
        **build_refinement_tables(job, result),
        **build_completion_tables(clients),
        **build_term_error_tables(job, result),
        artifact_names.METADATA: generate_metadata_rows(job, result.dataset),
        artifact_names.EXAMPLES: [build_example_row(example, result, clips) for example in examples],
    }

    writer = RunWriter(output_directory)
    writer.write_record(record.model_copy(update={"tables": sorted(tables)}))
    for artifact_name, rows in tables.items():
        writer.write_rows(artifact_name, rows)
    for artifact_name, content in clips.items():
        writer.write_bytes(artifact_name, content)

    study = Study(job.names["task"], [Run.from_directory(output_directory)])
    points = study.build_points_table()
    write_csv(points.drop(columns=["task", "model"]), output_directory / artifact_names.POINTS)
    writer.write_bytes(artifact_names.CURVE_FIGURE, _render_figure(study, record, points.to_csv(), executor))
    return study


def _check_levels_have_scores(result: CurveResult) -> None:
    """With withheld=excluded, or with a judge, a level may have no score at all."""
    for condition, instance_scores in result.scoring.scores.items():
        if not any(instance_scores):
            status = result.answers[condition][0].status
            if status == "ok":
                raise EndowError(
                    f"the judge gave no grade at level {condition.level}; use a judge that follows metric.prompt, "
                    "or raise metric.max_tokens"
                )
            remedy = "raise model.reasoning_tokens" if status == "no_content" else "relax the provider's filter"
            raise EndowError(
                f"every reply at level {condition.level} was withheld ({status}); {remedy}, or set withheld=wrong"
            )


def _render_figure(study: Study, record: CurveRecord, points_csv: str, executor: Executor) -> bytes:
    """Return a PNG. It is cached, because importing matplotlib takes as long as the rest of a cached job."""

    def render_batch(_batch: object) -> list[bytes]:
        from endow_exp.analysis.figures import render_run_figure

        return [render_run_figure(study)]

    figure_settings = json.dumps([study.error_rate_label, record.trivial_scores, record.named_levels])
    stage: Stage[str, bytes] = FunctionStage("plots", (_FIGURE_VERSION, figure_settings), render_batch, BYTES_CODEC)
    return executor.map(stage, [points_csv])[0]
