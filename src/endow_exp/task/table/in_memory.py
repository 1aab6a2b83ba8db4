"""Stores a data frame or a Hugging Face dataset as a JSON Lines table, named after its content."""

import hashlib
import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.core.plain_values import convert_to_plain_value
from endow_exp.task.table.rows import get_column_key

_BATCH_ROW_COUNT = 256
_NAME_LENGTH = 32


@runtime_checkable
class _HubDataset(Protocol):
    """A `Dataset` or an `IterableDataset` of the datasets library."""

    @property
    def features(self) -> Mapping[str, object] | None: ...

    def with_format(self, type: str) -> Any: ...


@runtime_checkable
class _ClassLabel(Protocol):
    names: list[str]


@runtime_checkable
class _ArrowStream(Protocol):
    """A table of PyArrow, Polars or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def store_table(table: object, parameter: str, audio_heading: str, output_directory: Path) -> Path:
    """Write `table`, and the audio that it embeds, to `output_directory`.

    Args:
        table: A data frame, or a Hugging Face dataset.
        parameter: The name under which the user passed it, for error messages.
        audio_heading: The column of audio. Its relative paths refer to the working directory.
        output_directory: Created if it is missing.
    """
    audio_key = get_column_key(audio_heading)
    class_names = {key: dict(enumerate(names)) for key, names in get_class_names(table).items()}
    lines = []
    for record in _generate_records(table, parameter):
        cells = {}
        for heading, value in record.items():
            key = get_column_key(str(heading))
            if key == audio_key:
                cells[str(heading)] = _store_audio(value, output_directory)
            elif key in class_names:
                cells[str(heading)] = class_names[key].get(value)  # -1 marks an unlabeled row
            else:
                cells[str(heading)] = _convert_cell(value)
        lines.append(json.dumps(cells, default=_format_object, skipkeys=True) + "\n")
    if not lines:
        raise EndowError(f"{parameter} has no rows; pass a table with a row for each utterance")
    return _write_content("".join(lines).encode(), ".jsonl", output_directory)


def get_class_names(table: object) -> dict[str, list[str]]:
    """Return the name of each class index, for each `ClassLabel` column of a Hugging Face dataset, by column key."""
    features = table.features if isinstance(table, _HubDataset) else None
    return {
        get_column_key(heading): feature.names
        for heading, feature in (features or {}).items()
        if isinstance(feature, _ClassLabel)
    }


def _generate_records(table: object, parameter: str) -> Iterator[dict[Any, Any]]:
    if isinstance(table, pd.DataFrame):
        if not table.columns.is_unique:
            heading = table.columns[table.columns.duplicated()][0]
            raise EndowError(f"{parameter} has two columns called '{heading}'; rename one")
        index_names = [name for name in table.index.names if name is not None and name not in table.columns]
        yield from table.reset_index(index_names).to_dict("records")
    elif isinstance(table, _HubDataset):
        # The Arrow format leaves audio encoded, so the library needs no decoder.
        for batch in table.with_format("arrow").iter(_BATCH_ROW_COUNT):
            yield from batch.to_pylist()
    elif isinstance(table, _ArrowStream):
        import pyarrow

        yield from pyarrow.table(table).to_pylist()
    elif isinstance(table, Mapping) and any(isinstance(split, _HubDataset) for split in table.values()):
        raise EndowError(f"{parameter} has the splits {', '.join(table)}; pass one of them")
    else:
        raise EndowError(f"{parameter} is a {type(table).__name__}; pass a data frame or a Hugging Face dataset")


def _convert_cell(value: object) -> object:
    value = convert_to_plain_value(value)
    # pandas stores an integer column that has missing values as floats.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _format_object(value: object) -> str | None:
    return None if isinstance(value, bytes) else str(value)


def _store_audio(value: object, output_directory: Path) -> object:
    """Return the absolute path of an audio file, or the name of one in `output_directory`."""
    match value:
        case {"bytes": bytes(content), "path": str(path)}:
            return _write_content(content, Path(path).suffix, output_directory).name
        case {"bytes": bytes(content)} | bytes(content):
            return _write_content(content, "", output_directory).name
        case {"array": samples, "sampling_rate": sampling_rate}:
            audio = Audio(np.asarray(samples, dtype=np.float32), int(sampling_rate))
            content = audio.limit_to_full_scale().encode("FLAC", "PCM_24")
            return _write_content(content, ".flac", output_directory).name
        case {"path": str(path)}:
            return _store_audio(path, output_directory)
        case str() | Path() if value:
            return str(Path(value).expanduser().absolute())
        case _:
            return _convert_cell(value)


def _write_content(content: bytes, suffix: str, output_directory: Path) -> Path:
    path = output_directory / f"{hashlib.sha256(content).hexdigest()[:_NAME_LENGTH]}{suffix}"
    if not path.exists() or path.read_bytes() != content:
        output_directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=output_directory) as temporary_directory:
            temporary_path = Path(temporary_directory, path.name)
            temporary_path.write_bytes(content)
            temporary_path.replace(path)
    return path
