"""Data frames and datasets as stored tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pytest

from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.task.table import read_table
from endow_exp.task.table.in_memory import store_table


def read_cells(path):
    return [{key: cell.text for key, cell in row.cells.items()} for row in read_table(path, {}, None).rows]


def test_file_name_depends_only_on_content(tmp_path):
    columns = {"text": ["zażółć", "b"], "label": [1, 2]}
    path = store_table(pd.DataFrame(columns), "data", "audio", tmp_path)
    path.write_text("damaged")
    assert store_table(pyarrow.table(columns), "data", "audio", tmp_path) == path
    assert read_cells(path) == [{"text": "zażółć", "label": "1"}, {"text": "b", "label": "2"}]
    assert store_table(pd.DataFrame(columns | {"label": [1, 3]}), "data", "audio", tmp_path) != path


def test_mixed_types_missing_values_and_named_index(tmp_path):
    frame = pd.DataFrame(
        {"label": [1, None], 5: ["a", 2.5], "day": pd.to_datetime(["2026-03-01", None])},
        index=pd.Index(["x", "y"], name="conversation"),
    )
    assert read_cells(store_table(frame, "data", "audio", tmp_path)) == [
        {"conversation": "x", "label": "1", "5": "a", "day": "2026-03-01 00:00:00"},
        {"conversation": "y", "label": "", "5": "2.5", "day": ""},
    ]


def test_audio_paths_and_arrays(tmp_path):
    samples = np.linspace(-0.5, 0.5, 800)
    frame = pd.DataFrame({"Clip": [Path("calls/a.wav"), {"array": samples, "sampling_rate": 8000}]})
    first_row, second_row = read_cells(store_table(frame, "data", "clip", tmp_path))
    assert first_row["clip"] == str(Path.cwd() / "calls/a.wav")
    audio = Audio.decode((tmp_path / second_row["clip"]).read_bytes())
    assert audio.sampling_rate == 8000
    assert audio.samples == pytest.approx(samples, abs=1e-6)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("calls.csv", "data is a str"),
        (pd.DataFrame({"text": []}), "has no rows"),
        (pd.DataFrame([[1, 2]], columns=["text", "text"]), "two columns called 'text'"),
    ],
)
def test_invalid_table_is_an_error(tmp_path, table, message):
    with pytest.raises(EndowError, match=message):
        store_table(table, "data", "audio", tmp_path)
