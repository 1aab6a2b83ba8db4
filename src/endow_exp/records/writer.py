"""Writes the artifacts of a run. Their content is computed by the caller."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from endow_exp.records import artifact_names
from endow_exp.records.schema import CurveRecord, DisfluencyRecord

type Row = Mapping[str, Any]

_TRAILING_KEYS = ("usage", "identities", "versions", "folder", "imports", "names", "config")
"""The long entries of record.json, which follow the entries specific to the run's kind."""


@dataclass(frozen=True)
class RunWriter:
    output_directory: Path

    def write_record(self, record: CurveRecord | DisfluencyRecord) -> None:
        fields = record.model_dump()
        trailing_fields = {key: fields.pop(key) for key in _TRAILING_KEYS}
        self.write_bytes(artifact_names.RECORD, json.dumps(fields | trailing_fields, indent=1).encode())

    def write_config(self, redacted_config: dict[str, Any]) -> None:
        text = yaml.dump(redacted_config, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
        self.write_bytes(artifact_names.CONFIG, text.encode())

    def write_rows(self, artifact_name: str, rows: Iterable[Row]) -> None:
        """Write JSON Lines. A lone surrogate, which UTF-8 cannot encode, becomes a question mark."""
        encoder = json.JSONEncoder(ensure_ascii=False)
        with (self.output_directory / artifact_name).open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(encoder.encode(row) + "\n" for row in rows)

    def write_bytes(self, artifact_name: str, content: bytes) -> None:
        path = self.output_directory / artifact_name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
