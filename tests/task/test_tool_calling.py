import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion, ChatCompletionFunctionToolParam
from pydantic import TypeAdapter
from support import FakeModelClient, get_runs, read_artifact_rows
from support.tasks import load_task_and_metric, score_references

from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Completion
from endow_exp.text.tool_calls import ToolCall, parse_tool_call

PROPERTIES = {
    "amount": {"type": "number"},
    "due": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
    "is_urgent": {"type": "boolean", "default": False},
    "invoices": {"type": "array", "items": {"type": "integer"}},
}
TOOLS = [{"type": "function", "function": {"name": "pay", "parameters": {"properties": PROPERTIES}}}, {"name": "quit"}]
ARGUMENTS = {"amount": 40, "due": "25/3/2027"}


def load_task(tmp_path, gold_row, tools=TOOLS):
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    (tmp_path / "rows.jsonl").write_text(json.dumps({"text": "Pay it.", **gold_row}))
    return load_task_and_metric(
        "task=tool_call", f"task.path={tmp_path / 'rows.jsonl'}", f"task.tools={tmp_path / 'tools.json'}"
    )


def score_reply(tmp_path, gold_row, reply):
    model = FakeModelClient(lambda prompt: reply)
    model.supports_tools = False
    (scores,) = score_references(*load_task(tmp_path, gold_row), model)
    assert '"name": "quit"' in model.prompts[0].prefix
    return scores


def format_call(name="pay", **arguments):
    return json.dumps({"name": name, "arguments": arguments})


@pytest.mark.parametrize(
    ("reply", "expected_scores"),
    [
        (format_call(amount="forty", due="2027-03-25", is_urgent=False, invoices=None), (1, 1, 1, 1)),
        (f"<think>{{</think>```json\n{format_call(amount=40.0, due='March 25')}\n```", (1, 1, 1, 1)),
        (format_call(amount=14, due="2027-03-25"), (0, 1, 0.5, 0)),
        (format_call(amount=40, due="2027-03-25", is_urgent=True), (0, 1, 2 / 3, 1)),
        (format_call(amount=[40]), (0, 1, 0, 0)),
        (format_call("quit", **ARGUMENTS), (0, 0, 0, 0)),
        (format_call(**ARGUMENTS)[:-1], (0, 0, 0, 0)),
        (format_call(**ARGUMENTS) + format_call("quit"), (0, 0, 0, 0)),
    ],
)
def test_the_function_and_each_argument_are_scored(tmp_path, reply, expected_scores):
    scores = score_reply(tmp_path, {"function": "pay", "arguments": json.dumps(ARGUMENTS)}, reply)
    names = ("call_accuracy", "function_accuracy", "argument_accuracy", "accuracy_amount")
    assert tuple(scores[name] for name in names) == expected_scores


@pytest.mark.parametrize(
    "columns",
    [
        {"arguments": {"amount": 40, "invoices": [1, 2]}},
        {"amount": "40", "invoices": [1, 2]},
        {"amount": 40, "invoices": "[1, 2]"},
    ],
)
def test_gold_arguments_are_an_object_or_columns(tmp_path, columns):
    assert (
        score_reply(tmp_path, {"function": "pay", **columns}, format_call(amount=40, invoices=[1, 2]))["call_accuracy"]
        == 1
    )
    assert (
        score_reply(tmp_path, {"function": "pay", **columns}, format_call(amount=40, invoices=[1]))["call_accuracy"]
        == 0
    )


@pytest.mark.parametrize(("reply", "expected_score"), [('{"name": null}', 1), (format_call("quit"), 0), ('{"name', 0)])
def test_an_empty_gold_function_expects_no_call(tmp_path, reply, expected_score):
    assert score_reply(tmp_path, {"function": ""}, reply)["call_accuracy"] == expected_score


@pytest.mark.parametrize(
    ("gold_row", "tools", "message"),
    [
        ({"function": "play"}, TOOLS, "has no function 'play'"),
        ({"function": "pay", "arguments": '{"sum": 1}'}, TOOLS, "has no parameter 'sum'"),
        ({"function": "pay", "arguments": "{amount"}, TOOLS, "row 1: arguments is not valid JSON"),
        ({"function": "pay", "amount": "much"}, TOOLS, "not one number value"),
        ({"function": "pay", "due": "3/5/2027"}, TOOLS, "is ambiguous"),
        ({"function": "pay"}, [{"function": {}}], "tool 1 is not a function schema"),
        ({"function": "pay"}, TOOLS * 2, "two functions named pay"),
    ],
)
def test_invalid_tools_and_gold_calls_are_rejected(tmp_path, gold_row, tools, message):
    with pytest.raises(EndowError, match=message):
        _ = load_task(tmp_path, gold_row, tools)[0].dataset


@given(st.lists(st.sampled_from(['{"name":', '"pay"', "null", ',"arguments":', "{", "}", "[", "]", '"\\ud800"', "1"])))
def test_any_reply_is_a_call_or_unparsed(pieces):
    answer = parse_tool_call(Completion("".join(pieces)), is_native=False)
    assert answer.status == "unparsed" or isinstance(ToolCall.parse_json(answer.text.encode()).arguments, dict)


def test_a_server_receives_tools_and_its_calls_are_scored(endow, api, working_directory):
    def get_response(prompt, count):
        arguments = '{"phone": "555 0123"}' if "two three" in prompt else '{"phone": "555'
        call = {"id": "1", "type": "function", "function": {"name": "request_callback", "arguments": arguments}}
        choice = {
            "index": 0,
            "finish_reason": "tool_calls",
            "message": {"role": "assistant", "content": None, "tool_calls": [call]},
        }
        body = {"id": "1", "created": 0, "model": "served", "object": "chat.completion", "choices": [choice]}
        return 200, ChatCompletion.model_validate(body).model_dump(), {}

    api.fault = get_response
    data = "task.path=examples/bookings.csv", "task.gold=examples/bookings_gold.csv", "task.tools=examples/tools.json"
    command = "run", "task=tool_call", *data, "asr=given", "model=gpt", "language.spacy_model=null"
    endow(*command)
    tools_path = working_directory / "examples/tools.json"
    sent_tools = TypeAdapter(list[ChatCompletionFunctionToolParam]).validate_python(api.requests[0]["tools"])
    assert sent_tools == json.loads(tools_path.read_text())
    rows = read_artifact_rows(get_runs()[0], "scores.jsonl")
    assert [(row["status"], row["call_accuracy"]) for row in rows[:3]] == [("unparsed", 0), ("unparsed", 0), ("ok", 1)]

    tools_path.write_text(tools_path.read_text().replace("Reserve", "Book"))
    endow(*command)
    assert len(api.requests) == 2 * len(rows), "a changed schema must not be served from the cache"


@pytest.mark.parametrize(
    ("function", "output", "expected_score"),
    [
        ("quit", [{"id": "1", "type": "function", "function": {"name": "quit", "arguments": "{}"}}], 1),
        ("quit", [{"name": "quit"}, {"name": "pay"}], 0),
        ("quit", [], 0),
        ("", [], 1),
    ],
)
def test_a_function_may_return_a_list_of_calls(tmp_path, function, output, expected_score):
    task, metric = load_task(tmp_path, {"function": function, "arguments": {}})
    (instance,) = task.dataset.instances
    (scores,) = metric.score([(instance, task.parse_function_output(output, instance))])
    assert scores["call_accuracy"] == expected_score


@pytest.mark.parametrize("arguments", [{}, {"path": "notes.txt"}])
def test_gold_arguments_may_be_empty_or_resemble_an_audio_feature(tmp_path, arguments):
    tools = [{"name": "open", "parameters": {"properties": {"path": {"type": "string"}}}}]
    task, _ = load_task(tmp_path, {"function": "open", "arguments": arguments}, tools)
    assert task.dataset.instances[0].references == (ToolCall("open", arguments).format_json(),)
