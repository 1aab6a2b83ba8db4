import csv
import io
import json
import unicodedata
from datetime import time

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from endow_exp.cleaner.glossary import GlossaryCleaner
from endow_exp.core.errors import EndowError
from endow_exp.core.files import read_text
from endow_exp.task.datasets.tabular import TabularClassificationTask, TabularQATask

ROWS = [("Zoë’s café costs €5, I think", "007"), ("Why was my résumé rejected?", "support")]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TSV = "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in ROWS)


def load_dataset(path, **settings):
    return TabularClassificationTask(path=str(path), prompt="{text}", max_tokens=5, **settings).dataset


def load_rows(path, **settings):
    dataset = load_dataset(path, **settings)
    return [(text, instance.references[0]) for text, instance in zip(dataset.reference, dataset.instances, strict=True)]


def write_file(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def write_workbook(path, rows, number_formats=(), merged_ranges=()):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for coordinate, number_format in number_formats:
        workbook.active[coordinate].number_format = number_format
    for merged_range in merged_ranges:
        workbook.active.merge_cells(merged_range)
    workbook.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_the_encoding_is_detected(tmp_path, encoding):
    assert load_rows(write_file(tmp_path / "data.txt", TSV.replace("\n", "\r\n"), encoding)) == ROWS
    glossary_path = write_file(tmp_path / "terms.txt", "Nestlé\r\nZoë Müller\r\n", encoding)
    assert GlossaryCleaner(str(glossary_path)).provenance() == {"terms": ["Nestlé", "Zoë Müller"]}


def test_the_encoding_setting_overrides_detection(tmp_path):
    path = write_file(tmp_path / "data.tsv", TSV, "mac_roman")
    assert load_rows(path, encoding="mac_roman") == ROWS
    with pytest.raises(EndowError, match="is not utf-8 text"):
        load_rows(path, encoding="utf-8")


def test_detection_covers_the_whole_file(tmp_path):
    text = "plain words\n" * 30_000 + "the café is closed\n"
    assert read_text(write_file(tmp_path / "long.txt", text, "cp1252")) == text


@given(st.text(st.characters(exclude_categories=["C"])))
def test_utf_8_is_never_detected_as_another_encoding(tmp_path_factory, cell):
    text = f"text,label\n{cell},a\n"
    assert read_text(write_file(tmp_path_factory.getbasetemp() / "any.txt", text)) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("array.json", json.dumps(RECORDS, indent=2)),
        ("wrapped.json", json.dumps({"version": 1, "data": RECORDS})),
        ("lines.json", JSON_LINES),
        ("lines.NDJSON", JSON_LINES),
        ("array.jsonl", json.dumps(RECORDS)),
        ("decomposed.tsv", unicodedata.normalize("NFD", TSV)),
    ],
)
def test_layouts_give_the_same_rows(tmp_path, name, text):
    assert load_rows(write_file(tmp_path / name, text)) == ROWS


def test_parquet_with_unused_nested_columns_and_float_labels_is_read(tmp_path):
    path = tmp_path / "data.parquet"
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row | {"meta": {"raw": b"\xff"}} for row in RECORDS]), path)
    assert load_rows(path) == ROWS
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a", "b"], "label": [1.0, 2.5]}), path)
    assert load_rows(path) == [("a", "1"), ("b", "2.5")]


@pytest.mark.parametrize(
    ("name", "text", "expected_message"),
    [
        ("a.jsonl", '{"text": "hi", "label": ["timer", "stop"]}', "row 1: label is a list of several values"),
        ("a.json", '[{"text": "hi", "label": {"name": "a"}}]', "row 1: label is a nested object"),
        ("a.ndjson", '{"text": "a", "label": "b", "asr:x": ""}\n\n{"text": "a", "label": "b"}', "row 3 has no asr:x"),
        ("a.json", '[{"text": "a", "label": "b", "asr:x": "a"}, {"label": "b", "asr:x": "a"}]', "2 has no text key"),
        ("a.json", '[["hi", "a"]]', "row 1 is not a JSON object"),
        ("a.jsonl", JSON_LINES + '{"text": ', "row 3 is not valid JSON"),
        ("a.parquet", TSV, "is not valid Parquet"),
        ("a.xls", TSV, "save it as xlsx or CSV"),
        ("a.csv", 'label;text\na;"stop it\nb;a 15"\n', "row 2: a quotation mark joins several lines"),
        ("a.csv", "text,label,asr:x\n,a,um\n", "the text column is empty"),
    ],
)
def test_invalid_table_error_states_the_cause(tmp_path, name, text, expected_message):
    with pytest.raises(EndowError, match=expected_message):
        load_rows(write_file(tmp_path / name, text))


@pytest.mark.parametrize("texts", [['"stop that', "go on", 'a nail of 2"', "bye"], ['"No" she said', "bye"]])
def test_quotation_marks_in_unquoted_tsv_are_text(tmp_path, texts):
    path = write_file(tmp_path / "data.tsv", "text\tlabel\n" + "".join(f"{text}\tk\n" for text in texts))
    assert load_rows(path) == [(text, "k") for text in texts]


@given(st.lists(st.sampled_from(["word", ", ", "\n", '"', " 1,000 ", "; "]), max_size=10), st.sampled_from(",;\t"))
def test_quoted_multiline_prose_is_one_cell(tmp_path_factory, fragments, separator):
    text, buffer = f"x{''.join(fragments)}y", io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([("text", "label"), (text, "k")])
    path = write_file(tmp_path_factory.getbasetemp() / "prose.csv", buffer.getvalue())
    assert load_rows(path) == [(" ".join(text.split()), "k")]


def test_an_empty_reference_with_a_hypothesis_is_retained(tmp_path):
    dataset = load_dataset(write_file(tmp_path / "data.csv", "text,label,asr:x\nhi,a,hi\n,a,uh huh\n"))
    assert [(item.text, item.precomputed_transcripts["x"]) for item in dataset.utterances] == [
        ("hi", "hi"),
        ("", "uh huh"),
    ]


def test_a_workbook_is_read_as_displayed_but_times_are_not_rounded(tmp_path):
    rows = [("text", "label", "audio", "start", "end"), (time(9, 15), 0.2, "a.wav", 1.25, time(0, 1, 2, 500_000))]
    number_formats = [("A2", "h:mm AM/PM"), ("B2", "0%"), ("D2", "0"), ("E2", "h:mm")]
    path = write_workbook(tmp_path / "data.xlsx", rows, number_formats)
    assert load_rows(path) == [("9:15 AM", "20%")]
    recording = load_dataset(path).utterances[0].recording
    assert (recording.start, recording.end) == (1.25, 62.5)


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    rows = [("Calls",), ("text", "label"), ("a", "pay"), ("b",), ("c", "stop")]
    path = write_workbook(tmp_path / "data.xlsx", rows, merged_ranges=["A1:B1", "B3:B4"])
    assert load_rows(path) == [("a", "pay"), ("b", "pay"), ("c", "stop")]


@pytest.mark.parametrize(("cell", "expected_message"), [("=UPPER(A2)", "no cached value"), ("#REF!", "error #REF!")])
def test_a_cell_without_a_value_is_rejected_only_in_a_used_column(tmp_path, cell, expected_message):
    path = write_workbook(tmp_path / "data.xlsx", [("text", "label", "question", "answer"), ("hi", "a", "Who?", cell)])
    assert load_rows(path) == [("hi", "a")]
    with pytest.raises(EndowError, match=f"row 2: answer is .*{expected_message}"):
        TabularQATask(path=str(path), questions=str(path), prompt="", max_tokens=5).load_dataset(path)
