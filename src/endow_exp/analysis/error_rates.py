"""The error rate of each level, in each bootstrap resample."""

import numpy as np

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.curve_metrics import FloatArray
from endow_exp.analysis.pivot import LevelPivot
from endow_exp.text.error_rates import EditCounts


def resample_error_rates(rows: LevelPivot, error_rate: str, wer_average: str, bootstrap: Bootstrap) -> FloatArray:
    """`rows` are one curve's rows of error_rates.jsonl, pivoted by conversation."""
    if wer_average == "conversation":
        return bootstrap.average_conversations(rows.get_matrix("rate"))
    counts = {name: bootstrap.sum_conversations(rows.get_matrix(name)) for name in EditCounts._fields}
    return compute_rates(counts, error_rate)


def compute_rates(counts: dict[str, FloatArray], error_rate: str) -> FloatArray:
    """The vectorized form of `EditCounts.compute_rate`."""
    if error_rate == "cer":
        return counts["character_errors"] / np.maximum(counts["characters"], 1)
    hits, substitutions = counts["hits"], counts["substitutions"]
    edits = substitutions + counts["deletions"] + counts["insertions"]
    reference_words = hits + substitutions + counts["deletions"]
    if error_rate == "wer":
        return edits / np.maximum(reference_words, 1)
    if error_rate == "mer":
        return edits / np.maximum(hits + edits, 1)
    hypothesis_words = hits + substitutions + counts["insertions"]
    return np.where(edits == 0, 0, 1 - hits**2 / np.maximum(reference_words * hypothesis_words, 1))
