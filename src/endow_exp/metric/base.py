"""The interface of metrics, which score each answer. Aggregates and intervals belong to `analysis`."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from endow_exp.core.component import Component
from endow_exp.core.dataset import Condition, Instance
from endow_exp.core.generation import Answer, ModelClient

MACRO_F1 = "macro_f1"
PAIRWISE = "pairwise"

type WithheldPolicy = Literal["wrong", "excluded"]


@dataclass
class JudgeResult:
    scores: dict[Condition, list[dict[str, float]]] = field(default_factory=dict)
    """For each condition and instance, the scores by name. A score that the judge did not decide is omitted."""
    ranges: dict[str, float] = field(default_factory=dict)
    """The name and maximum of each score. They precede `Metric.ranges`, so the first is the primary metric."""
    verdicts: Counter[str] = field(default_factory=Counter)
    """The judge's completions by outcome. "unparsed", "truncated" and "withheld" are reported as undecided."""


@dataclass
class Metric(Component, ABC):
    kind: ClassVar[str]
    """The `Task.kind` whose answers it can score."""

    ranges: ClassVar[Mapping[str, float]]
    """The name and maximum of each score, the primary metric first."""

    requires_judge: ClassVar[bool] = False
    """Whether the job loads the `judge` model and calls `score_with_judge`."""

    @abstractmethod
    def score(self, pairs: Sequence[tuple[Instance, Answer]]) -> list[dict[str, float]]:
        """Score a batch of answers. The results are cached for each pair.

        Args:
            pairs: Each answer with the instance that it answers.

        Returns:
            For each pair, in order, the value of each score in `ranges`.
        """

    def supports_kind(self, task_kind: str) -> bool:
        """Return whether the metric can score the answers of a task whose `kind` is `task_kind`."""
        return task_kind == self.kind

    def get_ranges(self, instances: Sequence[Instance]) -> Mapping[str, float]:
        """Get the scores of a job. Override it if they depend on the data.

        Args:
            instances: All instances of the dataset.

        Returns:
            The name and maximum of each score, the primary metric first. Every instance must have the primary
            score; `score` omits any other that does not apply to an instance.
        """
        return self.ranges

    def score_with_judge(
        self,
        instances: Sequence[Instance],
        answers: Mapping[Condition, list[Answer]],
        judge: ModelClient,
        withheld: WithheldPolicy = "wrong",
    ) -> JudgeResult:
        """Compute the scores that need a language model. Called once for each job if `requires_judge` is set.

        Args:
            instances: All instances of the dataset.
            answers: For each condition, one answer for each instance.
            judge: The `judge` model. Its completions are cached, and count toward `max_dollars`.
            withheld: The job's `withheld` setting, for a score that depends on several answers.

        Returns:
            Scores in addition to those of `score`. The pipeline sets them to 0 for an answer whose status is
            not "ok", and drops them for a withheld answer under `withheld=excluded`.
        """
        raise NotImplementedError(f"{type(self).__name__} sets requires_judge; override score_with_judge")
