import pytest
from support import API_JOB_ARGS, FakeModelClient, get_runs, read_artifact_rows
from support.api import make_completion_response

from endow_exp.core.dataset import Condition, Instance
from endow_exp.core.generation import Answer
from endow_exp.metric.rubric import RubricMetric

METRIC = RubricMetric(rubric="Be right.", prompt="{rubric} {gold} {answer}")
INSTANCES = [Instance("1", ("green",), "Which color?")]


@pytest.mark.parametrize(
    ("reply", "expected_scores"),
    [
        ("5", {"rubric": 1}),
        ("**Grade:** 4/5", {"rubric": 0.75}),
        ("<think>5?</think>1. It is wrong.", {"rubric": 0}),
        ("7", {}),
        ("3 or 4", {}),
        ("3.5", {}),
        ("2 facts are missing", {}),
    ],
)
def test_a_grade_is_scaled_and_any_other_reply_is_undecided(reply, expected_scores):
    result = METRIC.score_with_judge(
        INSTANCES, {Condition("a"): [Answer("lime")]}, FakeModelClient(lambda prompt: reply)
    )
    assert result.scores[Condition("a")] == [expected_scores]
    assert result.verdicts["unparsed"] == (not expected_scores)


def test_only_distinct_usable_answers_are_sent_to_the_judge():
    answers = {
        Condition("a"): [Answer("lime")],
        Condition("b"): [Answer("lime")],
        Condition("c"): [Answer("", "unparsed")],
    }
    judge = FakeModelClient(lambda prompt: "3")
    scores = METRIC.score_with_judge(INSTANCES, answers, judge).scores
    assert [row[0]["rubric"] for row in scores.values()] == [0.5, 0.5, 0]
    assert [prompt.text for prompt in judge.prompts] == ["Be right. green lime"]


def test_a_run_is_scored_by_the_judge(endow, api):
    api.fault = lambda prompt, count: make_completion_response('{"answer": "4"}') if "rubric" in prompt else None
    endow("run", *API_JOB_ARGS, "metric=rubric")
    assert {row["rubric"] for row in read_artifact_rows(get_runs()[0], "scores.jsonl")} == {0.75}
