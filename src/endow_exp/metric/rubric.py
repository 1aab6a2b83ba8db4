"""Free-form answers graded against a rubric by an LLM judge."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from endow_exp.core.dataset import UNANSWERABLE, Condition, Instance
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Answer, Completion, ModelClient, Prompt
from endow_exp.metric.base import JudgeResult, Metric, WithheldPolicy
from endow_exp.text.reply_parser import build_answer, extract_lines, select_answer_line
from endow_exp.text.template import build_prompt, check_placeholders

RUBRIC = "rubric"
_MAX_GRADE_LIMIT = 10
_TYPICAL_GRADE_TOKENS = 2
_GRADE = re.compile(
    r"(?:(?:final )?(?:grade|score|rating)(?: is)?:? ?)?(\d\d?)(?: ?(?:/|out of) ?\d\d?)?(?:\.?$|[.:] | [-–—(])",
    re.IGNORECASE,
)


@dataclass(kw_only=True)
class RubricMetric(Metric):
    """The grade, scaled so that 1 gives 0 and `max_grade` gives 1."""

    component_id = "Rubric"

    kind: ClassVar = "summary"
    ranges: ClassVar = {RUBRIC: 1.0}
    requires_judge: ClassVar[bool] = True

    rubric: str
    prompt: str
    max_grade: int = 5
    max_tokens: int = 8

    def check(self) -> None:
        check_placeholders(self.prompt, "metric.prompt", {"answer"}, {"rubric", "question", "gold", "max_grade"})
        if not 2 <= self.max_grade <= _MAX_GRADE_LIMIT:
            raise EndowError(f"metric.max_grade is {self.max_grade}; set it between 2 and {_MAX_GRADE_LIMIT}")

    def supports_kind(self, task_kind: str) -> bool:
        return task_kind in ("summary", "span")

    def score(self, pairs: Sequence[tuple[Instance, Answer]]) -> list[dict[str, float]]:
        """The only score needs the judge."""
        return [{} for _ in pairs]

    def score_with_judge(
        self,
        instances: Sequence[Instance],
        answers: Mapping[Condition, list[Answer]],
        judge: ModelClient,
        withheld: WithheldPolicy = "wrong",
    ) -> JudgeResult:
        """Equal answers to an instance are graded once. An answer without a grade has no score."""
        requests = dict.fromkeys(
            (instance, answer.text)
            for row in answers.values()
            for instance, answer in zip(instances, row, strict=True)
            if answer.status == "ok"
        )
        completions = judge.generate_completions([self._build_prompt(instance, text) for instance, text in requests])
        verdicts = dict(zip(requests, map(self._parse_grade, completions), strict=True))
        scores = {
            condition: [
                self._convert_verdict(verdicts[instance, answer.text]) if answer.status == "ok" else {RUBRIC: 0.0}
                for instance, answer in zip(instances, row, strict=True)
            ]
            for condition, row in answers.items()
        }
        return JudgeResult(scores, dict(self.ranges), Counter(verdicts.values()))

    def _build_prompt(self, instance: Instance, answer_text: str) -> Prompt:
        values = {
            "rubric": self.rubric,
            "max_grade": str(self.max_grade),
            "question": instance.query,
            "gold": " / ".join(instance.references) or UNANSWERABLE,
            "answer": answer_text,
        }
        prompt = build_prompt(self.prompt, "answer", self.max_tokens, _TYPICAL_GRADE_TOKENS, **values)
        return prompt._replace(choices=tuple(str(grade) for grade in range(1, self.max_grade + 1)))

    def _parse_grade(self, completion: Completion) -> str:
        """Return the grade's digits, or why there is no grade: "unparsed", "truncated" or "withheld"."""
        line = select_answer_line(extract_lines(completion.text))
        match = _GRADE.match(line.text) if line else None
        is_valid = match is not None and 1 <= int(match[1]) <= self.max_grade
        answer = build_answer(completion, match[1] if match and is_valid else None)
        if answer.withheld:
            return "withheld"
        return answer.text if answer.status == "ok" else answer.status

    def _convert_verdict(self, verdict: str) -> dict[str, float]:
        return {RUBRIC: (int(verdict) - 1) / (self.max_grade - 1)} if verdict.isdecimal() else {}
