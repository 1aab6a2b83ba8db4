import datetime

import pytest
from support import FakeModelClient, get_runs, read_artifact_rows
from support.api import make_completion_response
from support.tasks import load_task_and_metric, predict_references, score_references

from endow_exp.core.errors import EndowError


def load_table(tmp_path, table, fields, *overrides):
    (tmp_path / "rows.csv").write_text(table)
    return load_task_and_metric(
        "task=extract", f"task.path={tmp_path / 'rows.csv'}", f"+task.fields={fields}", *overrides
    )


@pytest.mark.parametrize(
    ("gold", "reply", "expected_score"),
    [
        ("$40", "Answer: forty dollars", 1),
        ("$40", "fourteen dollars", 0),
        ("$40", "unanswerable", 0),
        ("", "None", 1),
        ("N/A", "The conversation does not say.", 1),
        ("", "0", 0),
        ("0", "none", 0),
        ("", '{"amount": ', 0),
    ],
)
def test_present_and_absent_values_are_scored(tmp_path, gold, reply, expected_score):
    task, metric = load_table(tmp_path, f"text,amount\nHello,{gold}\n", "{amount: money}")
    (scores,) = score_references(task, metric, FakeModelClient(lambda prompt: reply))
    assert scores["field_accuracy"] == scores["accuracy_amount"] == expected_score


def test_the_questions_of_a_conversation_share_a_prefix(tmp_path):
    task, _ = load_table(tmp_path, "text,amount,card\nHello,4,debit\n", "{amount: number, card: [debit, credit]}")
    model = FakeModelClient(lambda prompt: "It is the debit card." if prompt.choices else "4")
    assert [answer.text for answer in predict_references(task, model)] == ["4", "debit"]
    assert model.prompts[0].prefix == model.prompts[1].prefix
    assert "Hello" in model.prompts[0].prefix


def test_the_last_valid_value_among_chunks_wins(tmp_path):
    texts = ["old", *["some words here"] * 100, "new", *["some words here"] * 100]
    task, _ = load_table(
        tmp_path, "conversation,text,amount\n" + "".join(f"a,{text},50\n" for text in texts), "{amount: number}"
    )

    def get_reply(prompt):
        return "fifty" if "new" in prompt.text else "5" if "old" in prompt.text else "words"

    assert predict_references(task, FakeModelClient(get_reply, context=200))[0].text == "fifty"


@pytest.mark.parametrize(
    ("dates", "overrides", "expected"),
    [
        (["3/5/2027", "25/5/2027"], [], "2027-05-03"),
        (["3/5/2027", "5/25/2027"], [], "2027-03-05"),
        (["3/5/2027"], ["task.date_order=day_first"], "2027-05-03"),
        (["4.4.2027"], [], "2027-04-04"),
    ],
)
def test_the_order_of_gold_dates_is_resolved(tmp_path, dates, overrides, expected):
    task, _ = load_table(tmp_path, "text,due\n" + "".join(f"Hi,{date}\n" for date in dates), "{due: date}", *overrides)
    assert task.dataset.instances[0].references == (expected,)


@pytest.mark.parametrize(
    ("rows", "fields", "message"),
    [
        ("Hi,3/5/2027", "{due: date}", r"row 2: the due '3/5/2027' is ambiguous; set task\.date_order"),
        ("Hi,25/5/2027\nHi,5/25/2027", "{due: date}", "not in day_first order"),
        ("Hi,2027-02-30", "{due: date}", "not one date value"),
        ("Hi,soon", "{due: number}", "row 2: due is 'soon', which is not one number value"),
        ("Hi,soon", "{due: [now, never]}", "its choices are now, never"),
        ("Hi,4", "{due: integer}", r"task\.fields\.due has the type 'integer'"),
        ("Hi,4", "{amount: number}", "has no column 'amount'"),
        ("Hi,4", "{}", r"task\.fields is empty"),
    ],
)
def test_invalid_fields_and_gold_values_are_rejected(tmp_path, rows, fields, message):
    with pytest.raises(EndowError, match=message):
        _ = load_table(tmp_path, f"text,due\n{rows}\n", fields)[0].dataset


def test_a_function_returns_all_fields_in_one_dict(tmp_path):
    task, metric = load_table(
        tmp_path, "text,due,amount,name\nHi,2027-03-05,0,\n", "{due: date, amount: number, name: text}"
    )
    output = {"due": datetime.date(2027, 3, 5), "amount": 0.0}
    pairs = [(instance, task.parse_function_output(output, instance)) for instance in task.dataset.instances]
    assert [scores["field_accuracy"] for scores in metric.score(pairs)] == [1, 1, 1]


def test_a_run_reports_each_field(endow, api):
    def get_response(prompt, count):
        is_price = "Question: What is the price" in prompt
        prices = [price for price in ("sixty", "sixteen", "forty five") if is_price and price in prompt]
        return make_completion_response(prices[0] if prices else "unanswerable", prompt)

    api.fault = get_response
    data = "task.path=examples/bookings.csv", "task.gold=examples/bookings_gold.csv", "language.spacy_model=null"
    endow("run", "task=extract", "+task.fields={price: money, phone: phone}", *data, "asr=given", "model=gpt")
    rows = [row for row in read_artifact_rows(get_runs()[0], "scores.jsonl") if row["level"] == "alder"]
    assert [row["field_accuracy"] for row in rows] == [0, 1, 1, 1, 1, 0]
    assert [row["accuracy_price"] for row in rows] == [0, None, 1, None, 1, None]
    assert [row["absent_accuracy"] for row in rows] == [None, 1, None, 1, 1, None]


@pytest.mark.parametrize(
    ("output", "expected_scores"),
    [({"Due Date": "March 5", "is_paid": False}, [1, 1]), ({"is_paid": True}, [0, 0]), ("[1]", [0, 0])],
)
def test_function_keys_match_as_column_names_and_choices_may_be_booleans(tmp_path, output, expected_scores):
    table = "text,due_date,is_paid\nHi,2027-03-05,FALSE\n"
    task, metric = load_table(tmp_path, table, "{due_date: date, is_paid: [true, false]}")
    pairs = [(instance, task.parse_function_output(output, instance)) for instance in task.dataset.instances]
    assert [scores["field_accuracy"] for scores in metric.score(pairs)] == expected_scores
