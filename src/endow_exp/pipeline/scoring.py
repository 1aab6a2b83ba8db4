"""The metric stage: the scores of each answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from endow_exp.cache.codecs import create_json_codec
from endow_exp.core.dataset import Condition, Instance
from endow_exp.core.generation import Answer, ModelClient
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import BatchFunctions, Stage
from endow_exp.metric.base import JudgeResult, Metric, WithheldPolicy

type Scores = dict[str, float]
"""By metric name. Empty for a withheld answer under `withheld=excluded`."""


class ScoringResult(NamedTuple):
    scores: dict[Condition, list[Scores]]
    ranges: dict[str, float]
    verdicts: Counter[str]


class _MetricStage(Stage[tuple[Instance, Answer], Scores]):
    name = "metric"
    codec = create_json_codec()
    batch_size = 500

    def __init__(self, metric: Metric) -> None:
        self.identity = metric.cache_identity
        self._metric = metric

    def get_key(self, item: tuple[Instance, Answer]) -> object:
        instance, answer = item
        return instance.references, instance.query, (answer.text, answer.status)

    def get_batch_functions(self) -> BatchFunctions[Scores]:
        return BatchFunctions(self._metric.score)

    def estimate_results(self, items: Sequence[tuple[Instance, Answer]]) -> list[Scores]:
        return [{} for _ in items]


def score_answers(
    instances: Sequence[Instance], answers: Sequence[Answer], metric: Metric, executor: Executor
) -> list[Scores]:
    scores = executor.map(_MetricStage(metric), zip(instances, answers, strict=True))
    return list(map(_zero_failed_answer, scores, answers, strict=True))


def score_conditions(
    instances: Sequence[Instance],
    answers: Mapping[Condition, list[Answer]],
    metric: Metric,
    judge: ModelClient | None,
    executor: Executor,
    withheld: WithheldPolicy,
) -> ScoringResult:
    scores = {condition: score_answers(instances, row, metric, executor) for condition, row in answers.items()}
    judge_result = JudgeResult()
    if metric.requires_judge:
        assert judge is not None, "the job builder loads the judge of a metric that sets requires_judge"
        judge_result = metric.score_with_judge(instances, answers, judge, withheld)
    for condition, judge_row in judge_result.scores.items():
        for answer, answer_scores, judge_scores in zip(answers[condition], scores[condition], judge_row, strict=True):
            answer_scores.update(_zero_failed_answer(judge_scores, answer))
    if withheld == "excluded":
        for condition, row in answers.items():
            for answer, answer_scores in zip(row, scores[condition], strict=True):
                if answer.withheld:
                    answer_scores.clear()
    return ScoringResult(scores, {**judge_result.ranges, **metric.get_ranges(instances)}, judge_result.verdicts)


def _zero_failed_answer(scores: Scores, answer: Answer) -> Scores:
    """Return a copy of `scores`, with each value 0 if the status of `answer` is not "ok"."""
    return dict(scores) if answer.status == "ok" else dict.fromkeys(scores, 0.0)
