"""The scores of `task=transcription`, from the edit counts of the WER stage."""

from collections import Counter
from collections.abc import Mapping, Sequence

from endow_exp.core.dataset import Condition
from endow_exp.metric.word_accuracy import WORD_ACCURACY, WordAccuracy
from endow_exp.pipeline.scoring import ScoringResult
from endow_exp.text.error_rates import EditCounts, ErrorRateName


def score_word_accuracy(
    edit_counts: Mapping[Condition, Sequence[EditCounts]], error_rate: ErrorRateName
) -> ScoringResult:
    scores = {
        condition: [{WORD_ACCURACY: 1 - counts.compute_rate(error_rate)} for counts in counts_by_conversation]
        for condition, counts_by_conversation in edit_counts.items()
    }
    return ScoringResult(scores, dict(WordAccuracy.ranges), Counter())
