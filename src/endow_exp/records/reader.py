"""Reads the artifacts of a finished run."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import ValidationError

from endow_exp.core.errors import EndowError, format_error
from endow_exp.records import artifact_names
from endow_exp.records.migration import migrate_record
from endow_exp.records.schema import RECORD_FORMAT, CurveRecord, DisfluencyRecord


@dataclass(frozen=True, eq=False)
class Run:
    id: str
    fetch_artifact: Callable[[str], Path]
    """Returns the path of a local copy of the named artifact."""
    tags: Collection[str] = ()
    """The names of the run's MLflow tags."""

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        """Return a run without an id, whose artifacts are the files in `directory`."""
        return cls("", directory.joinpath)

    @cached_property
    def record(self) -> CurveRecord | DisfluencyRecord:
        """The validated record, migrated in memory to the current format."""
        try:
            return self._parse_record(json.loads(self.fetch_artifact(artifact_names.RECORD).read_bytes()))
        except ValueError as error:
            raise self._create_damage_error(artifact_names.RECORD, error) from error

    @property
    def curve_record(self) -> CurveRecord:
        if not isinstance(self.record, CurveRecord):
            raise TypeError(f"run {self.id} has kind {self.record.kind}, expected curve")
        return self.record

    @property
    def disfluency_record(self) -> DisfluencyRecord:
        if not isinstance(self.record, DisfluencyRecord):
            raise TypeError(f"run {self.id} has kind {self.record.kind}, expected probe")
        return self.record

    @cached_property
    def definitions(self) -> dict[str, str]:
        """The name of each entry of the record's `setting`, such as `wer_average`."""
        return {setting_name: entry.name for setting_name, entry in self.record.setting.items()}

    def has_artifact(self, artifact_name: str) -> bool:
        """Return whether the run has a JSON Lines artifact that is optional, or newer than format 1."""
        return artifact_name in self.record.tables

    def read_rows(self, artifact_name: str) -> list[dict[str, Any]]:
        """Return the rows of a JSON Lines artifact."""
        try:
            with self.fetch_artifact(artifact_name).open(encoding="utf-8") as file:
                return [json.loads(line) for line in file]
        except ValueError as error:
            raise self._create_damage_error(artifact_name, error) from error

    def read_table(self, artifact_name: str) -> pd.DataFrame:
        return pd.DataFrame(self.read_rows(artifact_name))

    def _parse_record(self, fields: object) -> CurveRecord | DisfluencyRecord:
        if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
            raise ValueError("expected a JSON object with an integer format")
        if fields["format"] > RECORD_FORMAT:
            raise EndowError(
                f"run {self.id} has format {fields['format']}, and this endow reads {RECORD_FORMAT}; upgrade endow"
            )
        record_class = DisfluencyRecord if fields.get("kind") == "probe" else CurveRecord
        return record_class.model_validate(migrate_record(fields))

    def _create_damage_error(self, artifact_name: str, error: ValueError) -> EndowError:
        return EndowError(
            f"{artifact_name} of run {self.id} is damaged ({_describe_parse_error(error)}); "
            "restore the file, or delete the run in `endow ui` and run its job again"
        )


def _describe_parse_error(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return format_error(error)
    first_error = error.errors()[0]
    location = ".".join(map(str, first_error["loc"]))
    description = f"{location}: {first_error['msg']}" if location else first_error["msg"]
    return " ".join(description.split())
