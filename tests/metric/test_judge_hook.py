"""`Metric.score_with_judge`, exercised with a rubric metric that grades each answer."""

from dataclasses import dataclass
from typing import ClassVar

import pytest
from support import FakeModelClient

from endow_exp.core.dataset import Condition, Instance
from endow_exp.core.generation import Answer, Prompt
from endow_exp.metric import JudgeResult
from endow_exp.metric.span import SpanMetric
from endow_exp.pipeline.scoring import score_conditions

ANSWERS = {Condition("noisy"): [Answer("Friday"), Answer("", "unparsed"), Answer("", "filtered")]}
INSTANCES = [Instance(str(index), ("Friday",)) for index in range(3)]


@dataclass
class RubricMetric(SpanMetric):
    requires_judge: ClassVar = True

    def score_with_judge(self, instances, answers, judge, withheld="wrong"):
        result = JudgeResult(ranges={"grade": 5.0})
        for condition, row in answers.items():
            completions = judge.generate_completions([Prompt("Grade: ", answer.text, 2) for answer in row])
            result.scores[condition] = [{"grade": float(completion.text)} for completion in completions]
        return result


def score_with_rubric(executor, withheld):
    judge = FakeModelClient(lambda prompt: "4")
    return score_conditions(INSTANCES, ANSWERS, RubricMetric(), judge, executor, withheld)


def test_judge_scores_are_merged_and_become_the_primary_metric(cache):
    result = score_with_rubric(cache, "wrong")
    assert list(result.ranges) == ["grade", "fuzzy", "f1", "exact"]
    assert result.scores[Condition("noisy")][0] == {"grade": 4, "fuzzy": 100, "f1": 1, "exact": 1}


@pytest.mark.parametrize(("withheld", "expected"), [("wrong", [4, 0, 0]), ("excluded", [4, 0, None])])
def test_judge_cannot_award_a_score_to_a_missing_answer(cache, withheld, expected):
    result = score_with_rubric(cache, withheld)
    assert [scores.get("grade") for scores in result.scores[Condition("noisy")]] == expected
