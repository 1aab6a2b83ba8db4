"""Pairwise comparison of summaries by an LLM judge."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from endow_exp.core.dataset import UNCLEANED, Condition, Instance
from endow_exp.core.generation import Answer, ModelClient, Prompt
from endow_exp.core.hashing import compute_digest
from endow_exp.metric.base import PAIRWISE, JudgeResult, WithheldPolicy
from endow_exp.metric.rouge import RougeMetric
from endow_exp.text.template import build_prompt, check_placeholders
from endow_exp.text.verdict_parser import parse_verdict

_WIN_POINTS = 2
_TIE_POINTS = 1
_TYPICAL_VERDICT_TOKENS = 2


class _Comparison(NamedTuple):
    """Two summaries of one instance, in the order in which the judge reads them."""

    instance: Instance
    first: str
    second: str


@dataclass
class PairwiseMetric(RougeMetric):
    """Pairwise points, in addition to ROUGE."""

    component_id = "Pairwise"
    requires_judge: ClassVar[bool] = True

    prompt: str
    max_tokens: int = 8
    seed: int = 0
    undecided: Literal["excluded", "tie"] = "excluded"
    """How a comparison without a verdict is scored. "excluded" extrapolates from the summary's other comparisons."""

    cache_excluded_fields: ClassVar = (*RougeMetric.cache_excluded_fields, "undecided")
    implicit_settings: ClassVar = {**RougeMetric.implicit_settings, "undecided": "tie"}

    def check(self) -> None:
        check_placeholders(self.prompt, "metric.prompt", {"first", "second"}, {"gold", "question"})

    def score_with_judge(
        self,
        instances: Sequence[Instance],
        answers: Mapping[Condition, list[Answer]],
        judge: ModelClient,
        withheld: WithheldPolicy = "wrong",
    ) -> JudgeResult:
        """Compare each summary with each uncleaned one, itself included: 2 points for a win, 1 for a tie."""
        uncleaned_rows = [row for condition, row in answers.items() if condition.cleaner == UNCLEANED]
        opponents_by_instance = list(zip(*uncleaned_rows, strict=True))
        comparisons = dict.fromkeys(
            self._create_comparison(instance, row[index], opponent)
            for index, instance in enumerate(instances)
            for row in answers.values()
            for opponent in opponents_by_instance[index]
            if _requires_verdict(row[index], opponent)
        )
        completions = judge.generate_completions([self._build_prompt(comparison) for comparison in comparisons])
        verdicts = dict(zip(comparisons, map(parse_verdict, completions), strict=True))

        scores: dict[Condition, list[dict[str, float]]] = {condition: [] for condition in answers}
        for condition, row in answers.items():
            for instance, answer, opponents in zip(instances, row, opponents_by_instance, strict=True):
                is_excluded = withheld == "excluded" and any(summary.withheld for summary in (answer, *opponents))
                points = None if is_excluded else self._sum_points(instance, answer, opponents, verdicts)
                scores[condition].append({} if points is None else {PAIRWISE: points})
        return JudgeResult(scores, {PAIRWISE: float(_WIN_POINTS * len(uncleaned_rows))}, Counter(verdicts.values()))

    def _sum_points(
        self, instance: Instance, answer: Answer, opponents: Sequence[Answer], verdicts: Mapping[_Comparison, str]
    ) -> float | None:
        """Return None if the judge decided none of the comparisons of `answer`."""
        if answer.status != "ok":
            return 0.0
        unjudged_points = 0
        judged_points = []
        for opponent in opponents:
            if _requires_verdict(answer, opponent):
                comparison = self._create_comparison(instance, answer, opponent)
                position = "first" if comparison.first == answer.text else "second"
                judged_points.append(self._get_verdict_points(verdicts[comparison], position))
            else:
                unjudged_points += _TIE_POINTS if opponent.status == "ok" else _WIN_POINTS
        if not judged_points:
            return float(unjudged_points)
        decided_points = [points for points in judged_points if points is not None]
        if not decided_points:
            return None
        return unjudged_points + sum(decided_points) * len(judged_points) / len(decided_points)

    def _get_verdict_points(self, verdict: str, position: str) -> int | None:
        if verdict in ("first", "second"):
            return _WIN_POINTS if verdict == position else 0
        return _TIE_POINTS if verdict == "tie" or self.undecided == "tie" else None

    def _create_comparison(self, instance: Instance, answer: Answer, opponent: Answer) -> _Comparison:
        """The order is a hash of the texts, so a pair of texts has one prompt across all conditions."""
        first, second = sorted((answer.text, opponent.text))
        if int(compute_digest(self.seed, instance.id, first, second), 16) % 2:
            return _Comparison(instance, first, second)
        return _Comparison(instance, second, first)

    def _build_prompt(self, comparison: _Comparison) -> Prompt:
        instance, first, second = comparison
        values = {"gold": instance.references[0], "question": instance.query, "first": first, "second": second}
        return build_prompt(self.prompt, "first", self.max_tokens, _TYPICAL_VERDICT_TOKENS, **values)


def _requires_verdict(answer: Answer, opponent: Answer) -> bool:
    """Equal summaries tie, and a missing summary loses, without a request."""
    return answer.status == opponent.status == "ok" and answer.text != opponent.text
