import csv
import io
import json
import os
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
import soundfile
from hypothesis import assume, given
from hypothesis import strategies as st

from endow_exp.task.datasets.tabular import TabularClassificationTask, TabularQATask, TabularSummarizationTask

ROWS = [("Hello, world", "NA"), ('Say "hi"; then go', "001"), ("Zażółć", "None")]
CANONICAL_CSV = 'text,label\n"Hello, world",NA\n"Say ""hi""; then go",001\nZażółć,None\n'


def load_rows(path):
    dataset = TabularClassificationTask(path=str(path), prompt="{text}", max_tokens=5).dataset
    return [(text, instance.references[0]) for text, instance in zip(dataset.reference, dataset.instances, strict=True)]


def format_delimited(rows, separator, line_ending="\n"):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator=line_ending).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CANONICAL_CSV),
        ("excel.CSV", "\ufeff" + format_delimited([(" Text ", "LABEL"), *ROWS], ";", "\r\n")),
        ("titled.csv", "Calls of March\n\n" + CANONICAL_CSV.replace("\nZ", "\n,\n\nZ")),
        ("hinted.csv", "sep=;\n" + format_delimited([("text", "label"), *ROWS], ";")),
        (
            "wide.tsv",
            format_delimited([("id", "label", "text", ""), *[(1, label, text, "") for text, label in ROWS]], "\t"),
        ),
        ("lines.jsonl", "\n\n".join(json.dumps({"Text": text, "label": label}) for text, label in ROWS)),
    ],
)
def test_file_variants_give_the_same_rows(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert load_rows(tmp_path / name) == ROWS


def test_label_variants_are_canonicalized(tmp_path):
    (tmp_path / "mixed.csv").write_text("text,label\na,CANCEL\nb,cancel\nc,cancel\nd,Cancel.\ne,ｃancel\nf,pay\n")
    assert [label for _, label in load_rows(tmp_path / "mixed.csv")] == [*["cancel"] * 5, "pay"]


def test_unquoted_special_file_names_load_under_an_ascii_locale(tmp_path):
    names = ["Zoë's calls (copy 2).csv", "通话.csv"]
    for name in names:
        (tmp_path / name).write_bytes(CANONICAL_CSV.encode())
    command = [sys.executable, "-c", "from endow_exp.cli import main; main()", "data", "-m", "task=classify"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output([*command, f"task.path={','.join(names)}"], cwd=tmp_path, env=environment)
    assert output.decode().count("Zażółć") == 2


def test_workbook_with_title_notes_sheet_and_zero_padded_number_is_read(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("calls")
    for row in [("March",), (), ("Text", "Label"), ROWS[0], (ROWS[1][0], 1), ROWS[2]]:
        sheet.append(row)
    sheet["B5"].number_format = "000"
    workbook.save(tmp_path / "calls.xlsx")
    assert load_rows(tmp_path / "calls.xlsx") == ROWS


@given(
    st.lists(st.text('ab,;\t|"\n é', max_size=8).map(lambda text: f"x{text}y"), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_text_round_trips_with_any_separator(tmp_path_factory, texts, separator):
    assume(not any("\n" in text and separator in text for text in texts))  # may look like merged rows
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(format_delimited([("text", "label"), *[(text, "k") for text in texts]], separator))
    assert load_rows(path) == [(" ".join(text.split()), "k") for text in texts]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"", "bad.csv is empty"),
        (b"text,label\n", "bad.csv has a header but no rows"),
        (b"words,label\nhi,a\n", "bad.csv has no column 'text' (its header has: words, label); rename one"),
        (b"text,label\nhi,a\nho,\n", "bad.csv, row 3 has no label; fill it in"),
        (b"text,label\nhi, there,a\n", "bad.csv, row 2: more cells than headings"),
        (b'text,label\n"hi,a\nho,b\n', "bad.csv, row 2: a quotation mark is not closed"),
        (b"text,label\nhi,B\nho,b\n", "bad.csv: the labels 'B' and 'b' are ambiguous"),
        (b"text,label,Label\nhi,a,b\n", "bad.csv: two columns are called 'Label'"),
        (b"text,label,asr:x,asr:x\nhi,a,ho,ha\n", "bad.csv: two columns are called 'asr:x'"),
        (b'text,label\n"hi,a\nho,b\nsize 15",c\n', "bad.csv, row 2: a quotation mark joins several lines"),
        (b"text,label\n" + b"a" * 100_001 + b",a\n", "row 2: an utterance has over 100,000 characters"),
    ],
    ids=range(11),
)
def test_invalid_table_gives_a_one_line_error(endow, working_directory, content, expected_message):
    (working_directory / "bad.csv").write_bytes(content)
    assert endow("run", "task=classify", "task.path=bad.csv", fails=expected_message).err.count("\n") == 1


def test_oversized_file_is_rejected(endow, working_directory):
    with (working_directory / "huge.csv").open("wb") as file:
        file.truncate(500_000_001)
    endow("data", "task=classify", "task.path=huge.csv", fails="more than 500 MB")


def test_columns_can_be_renamed(endow, working_directory):
    (working_directory / "data.csv").write_text("Call,Said,Intent\n7,hi,greet\n7,bye,leave\n")
    overrides = ["task.columns.text=said", "task.columns.label=intent", "task.columns.conversation=call"]
    conversation = json.loads(endow("data", "task=classify", "task.path=data.csv", *overrides).out)
    assert conversation["id"] == "7"
    assert [instance["golds"] for instance in conversation["instances"]] == [["greet"], ["leave"]]


def test_question_with_unknown_conversation_id_is_rejected(endow, working_directory):
    (working_directory / "questions.csv").write_text("conversation,question,answer\norder,Who?,Ann\nodrer,Why?,No\n")
    arguments = "run", "task=qa", "task.path=examples/calls.csv", "task.questions=questions.csv"
    endow(*arguments, fails="questions.csv, row 3: calls.csv has no conversation 'odrer'")


@pytest.mark.parametrize(
    ("cells", "expected_message"),
    [
        ("gone.wav,,", "there is no audio file"),
        ("empty.wav,,", "has no audio samples"),
        ("corrupt.wav,,", "cannot read"),
        ("good.flac,0.5,9", "is not within the 1.0 s"),
        ("good.flac,soon,", "'soon' is not a time"),
        (",,", "names no audio file"),
    ],
)
def test_invalid_audio_is_reported_with_its_row(endow, working_directory, cells, expected_message):
    soundfile.write(working_directory / "good.flac", np.full(8000, 0.1), 8000)
    soundfile.write(working_directory / "empty.wav", np.zeros(0), 8000)
    (working_directory / "corrupt.wav").write_bytes(b"RIFF and nothing more")
    (working_directory / "data.csv").write_text(f"text,label,audio,start,end\nhi,a,good.flac,,\nho,b,{cells}\n")
    result = endow("run", "task=classify", "task.path=data.csv", "tts=recorded", fails=expected_message)
    assert result.err.startswith("error: data.csv, row 3")


@pytest.mark.parametrize(
    ("task_class", "settings", "expected"),
    [
        (TabularQATask, {}, ("Ann", "Ann Lee", "the caller")),
        (TabularSummarizationTask, {"merge_prompt": ""}, ("Ann Ann Lee", "the caller")),
    ],
)
def test_lines_of_an_answer_are_alternatives_only_in_question_answering(tmp_path, task_class, settings, expected):
    path, questions_path = tmp_path / "calls.csv", tmp_path / "questions.csv"
    path.write_text("text\nhello\n")
    questions_path.write_text('question,answer\nWho?,"Ann\nAnn Lee"\nWho?,the caller\n')
    task = task_class(path=str(path), questions=str(questions_path), prompt="", max_tokens=5, **settings)
    assert [instance.references for instance in task.dataset.instances] == [expected]
