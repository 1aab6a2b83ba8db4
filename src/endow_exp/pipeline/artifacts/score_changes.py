"""How the score of each instance differs between two conditions."""

from endow_exp.core.dataset import Condition
from endow_exp.metric.base import PAIRWISE
from endow_exp.pipeline.scoring import ScoringResult

_BINARY_METRICS = ("exact", "accuracy")


def select_change_metric(scoring: ScoringResult) -> str:
    """Return the metric by which an instance counts as lost or recovered: a binary one, if the task has one."""
    candidates = (*_BINARY_METRICS, *scoring.ranges)
    return next(name for name in candidates if name in scoring.ranges and name != PAIRWISE)


def compute_score_changes(scoring: ScoringResult, baseline: Condition, condition: Condition) -> list[float]:
    """Return each instance's score in `condition` minus its score in `baseline`, or 0 if either is excluded."""
    metric = select_change_metric(scoring)
    score_pairs = zip(scoring.scores[baseline], scoring.scores[condition], strict=True)
    return [after[metric] - before[metric] if before and after else 0.0 for before, after in score_pairs]
