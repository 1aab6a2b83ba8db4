import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.format_1 import AUDIO_RUN_ID, DISFLUENCY_RUN_ID, STORED_DIRECTORY

from endow_exp.config.component_loader import resolve_target
from endow_exp.config.job_config import JobConfig
from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError
from endow_exp.records.migration import _FORMAT_1_TARGETS
from endow_exp.records.reader import Run
from endow_exp.records.schema import RECORD_FORMAT
from endow_exp.records.writer import RunWriter


def read_format_1_fields(run_id=AUDIO_RUN_ID):
    with zipfile.ZipFile(STORED_DIRECTORY / "format_1.zip") as archive:
        return json.loads(archive.read(f"mlruns/artifacts/{run_id}/artifacts/record.json"))


def load_record(directory, fields):
    (directory / "record.json").write_text(json.dumps(fields))
    return Run("abc", directory.joinpath).record


@pytest.mark.parametrize("run_id", [AUDIO_RUN_ID, DISFLUENCY_RUN_ID])
def test_writer_preserves_stored_keys_and_their_order(tmp_path, run_id):
    expected = read_format_1_fields(run_id)
    RunWriter(tmp_path).write_record(load_record(tmp_path, expected))
    actual = json.loads((tmp_path / "record.json").read_bytes())
    assert [key for key in actual if key in expected] == list(expected)
    assert [key for key in expected if actual[key] != expected[key]] == ["setting", "config"]


def test_migration_supplies_format_1_definitions(tmp_path):
    record = load_record(tmp_path, read_format_1_fields())
    config = JobConfig.model_validate(record.config)
    expected = {"normalizer": "paper", "wer_average": "conversation", "macro_f1_labels": "all", "withheld": "excluded"}
    assert config.model_dump(include=set(expected)) == expected
    assert {name: record.setting[name].name for name in expected} == expected
    assert config.decoding == "free"
    assert record.config["noise"]["_target_"] == "endow_exp.noise.additive.AdditiveNoise"


def test_migration_leaves_current_format_unchanged(tmp_path):
    fields = load_record(tmp_path, read_format_1_fields()).model_dump() | {"format": RECORD_FORMAT}
    fields["config"]["decoding"] = "constrained"
    assert load_record(tmp_path, fields).model_dump() == fields


def test_migrated_targets_are_importable():
    for target in _FORMAT_1_TARGETS.values():
        assert issubclass(resolve_target(target), Component), target


def test_newer_format_is_rejected(tmp_path):
    with pytest.raises(EndowError, match=f"has format {RECORD_FORMAT + 1}, and this endow reads {RECORD_FORMAT}"):
        load_record(tmp_path, {"format": RECORD_FORMAT + 1})


@pytest.mark.parametrize(
    ("changed_fields", "expected_cause"),
    [
        ({"format": "1"}, "integer format"),
        ({"levels": None}, "levels: Input should be a valid list"),
        ({"kind": "other"}, "kind: Input should be 'curve'"),
        ({"model": {"name": "gpt"}}, "model.key: Field required"),
        ({"config": []}, "expected setting and config to be JSON objects"),
        ({"setting": {}}, "setting.task is missing"),
    ],
)
def test_invalid_field_gives_one_line_error(tmp_path, changed_fields, expected_cause):
    with pytest.raises(EndowError, match=r"^record\.json of run abc is damaged [^\n]+$") as error:
        load_record(tmp_path, read_format_1_fields() | changed_fields)
    assert expected_cause in str(error.value)


@pytest.mark.parametrize("content", [b"", b'{"format": 2, "se', b"[]", b"\xff\xfe\xfd"])
def test_unparsable_record_gives_one_line_error(tmp_path, content):
    (tmp_path / "record.json").write_bytes(content)
    with pytest.raises(EndowError, match=r"^record\.json of run abc is damaged [^\n]+$"):
        _ = Run("abc", tmp_path.joinpath).record


def test_truncated_rows_give_one_line_error(tmp_path):
    (tmp_path / "scores.jsonl").write_text('{"level": "dry"}\n{"lev')
    with pytest.raises(EndowError, match=r"^scores\.jsonl of run abc is damaged [^\n]+$"):
        Run("abc", tmp_path.joinpath).read_rows("scores.jsonl")


@given(rows=st.lists(st.dictionaries(st.text(), st.text() | st.integers() | st.none()), max_size=3))
def test_rows_round_trip(tmp_path_factory, rows):
    directory = tmp_path_factory.getbasetemp()
    RunWriter(directory).write_rows("rows.jsonl", rows)
    assert Run.from_directory(directory).read_rows("rows.jsonl") == rows
