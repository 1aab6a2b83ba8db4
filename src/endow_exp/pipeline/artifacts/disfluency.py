"""Assembles the artifacts of a disfluency run."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from endow_exp.analysis.disfluency import MODEL, DisfluencyStudy
from endow_exp.analysis.tables import write_csv
from endow_exp.config.job import DisfluencyJob
from endow_exp.core.errors import EndowError
from endow_exp.pipeline.artifacts.common import build_completion_tables, build_run_record
from endow_exp.pipeline.generation import CachedModelClient
from endow_exp.pipeline.results import DisfluencyResult
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run
from endow_exp.records.schema import DisfluencyRecord, create_setting_entry
from endow_exp.records.writer import Row, RunWriter
from endow_exp.task.disfluency.matching import match_output
from endow_exp.task.disfluency.turns import Turn


def write_disfluency_artifacts(
    job: DisfluencyJob, result: DisfluencyResult, clients: Mapping[str, CachedModelClient], output_directory: Path
) -> DisfluencyStudy:
    """Store the run, and return its analysis, which reads the stored files as `endow analyze` does."""
    if job.config.withheld == "excluded" and all(answer.withheld for answer in result.answers):
        raise EndowError(f"every reply was withheld ({result.answers[0].status}); see docs/models.md")
    record = _build_record(job, result, clients)
    tables: dict[str, Iterable[Row]] = {
        artifact_names.TURNS: map(_build_turn_row, job.task.dataset.turns),
        artifact_names.OUTPUTS: _generate_output_rows(job, result),
        **build_completion_tables(clients),
    }

    writer = RunWriter(output_directory)
    writer.write_record(record)
    for artifact_name, rows in tables.items():
        writer.write_rows(artifact_name, rows)

    study = DisfluencyStudy(job.names["task"], [Run.from_directory(output_directory)])
    for table_name, table in study.tables.items():
        write_csv(table, output_directory / f"{table_name}.csv")
    return study


def _build_record(
    job: DisfluencyJob, result: DisfluencyResult, clients: Mapping[str, CachedModelClient]
) -> DisfluencyRecord:
    name_suffix, prompting_identity = job.task.get_prompting_identity()
    model_entry = create_setting_entry(
        job.names["model"] + name_suffix, job.model.cache_identity, job.model.prompt_room(0), prompting_identity
    )
    run_record = build_run_record(job, clients, model_entry, extra_settings={})
    return DisfluencyRecord(**dict(run_record), faults=result.protocol_errors)


def _build_turn_row(turn: Turn) -> Row:
    tokens = [(token.form, token.relation, token.flags) for token in turn.tokens]
    return {"conversation": turn.conversation, "turn": turn.id, "text": turn.text, "gold": turn.gold, "tokens": tokens}


def _generate_output_rows(job: DisfluencyJob, result: DisfluencyResult) -> Iterator[Row]:
    answers_by_system = {MODEL: result.answers, **job.task.get_baseline_answers()}
    for system, answers in answers_by_system.items():
        for turn, answer in zip(job.task.dataset.turns, answers, strict=True):
            retention_mask, inserted_words = match_output(turn.tokens, answer.text)
            if answer.status != "ok" and job.config.withheld == "wrong":
                # Mark every token as wrong. An empty output would get credit for removing the disfluent tokens.
                retention_mask, inserted_words = [bool(token.flags) for token in turn.tokens], []
            yield {
                "system": system,
                "turn": turn.id,
                **answer._asdict(),
                "kept": "".join("1" if is_retained else "0" for is_retained in retention_mask),
                "invented": inserted_words,
            }
