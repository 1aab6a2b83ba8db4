"""The effects of cleaners as sentences, read from the corrected comparisons."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from endow_exp.analysis.comparisons import count_cleaner_pairs, describe_correction
from endow_exp.analysis.estimate import Estimate
from endow_exp.analysis.style import format_interval, format_list
from endow_exp.analysis.summary import StudyAnalysis
from endow_exp.core.dataset import UNCLEANED
from endow_exp.metric.word_accuracy import WORD_ACCURACY

type Row = Mapping[Any, Any]


def describe_cleaners(analysis: StudyAnalysis, model: str, cleaner_rows: Sequence[Row]) -> Iterator[str]:
    """`cleaner_rows` are the summary's rows for `model` and the primary metric, without the uncleaned one."""
    pairs = analysis.comparisons
    pairs = pairs[(pairs["model"] == model) & (pairs["metric"] == analysis.study.primary_metric)]
    gains = {
        row["second"]: Estimate(-row["difference"], -row["difference_upper"], -row["difference_lower"])
        for row in pairs[(pairs["measure"] == "gain") & (pairs["first"] == UNCLEANED)].to_dict("records")
    }
    correction = describe_correction(count_cleaner_pairs(analysis.study, model))
    has_model = analysis.study.primary_metric != WORD_ACCURACY
    score_name = f"the score of {model}" if has_model else "word accuracy"
    introductions = {
        1: f"Averaged over the levels, cleaning raises {score_name}",
        -1: f"Averaged over the levels, cleaning lowers {score_name}",
        0: f"There is too little data to tell these changes in {score_name} from chance",
    }
    ranked_gains = sorted(gains.items(), key=lambda item: -item[1].value)
    for sign, introduction in introductions.items():
        if changes := [f"{cleaner} by {format_interval(*gain)}" for cleaner, gain in ranked_gains if gain.sign == sign]:
            yield f"{introduction}: {', '.join(changes)} ({correction})."
    rows_with_ces = [row for row in cleaner_rows if not np.isnan(row["ces"])]
    if len(rows_with_ces) > 1:
        best_row = max(rows_with_ces, key=lambda row: row["ces"])
        if gains[best_row["cleaner"]].sign > 0:
            yield _describe_best_cleaner(best_row, pairs, has_model)


def _describe_best_cleaner(row: Row, pairs: pd.DataFrame, has_model: bool) -> str:
    cleaner = row["cleaner"]
    ties = pairs[(pairs["measure"] == "ces") & ~pairs["differ"]]
    tied_cleaners = [*ties.loc[ties["first"] == cleaner, "second"], *ties.loc[ties["second"] == cleaner, "first"]]
    comparison = "clearly ahead of the other cleaners"
    if tied_cleaners:
        comparison = f"but is not clearly ahead of {format_list(tied_cleaners)}"
    ces = format_interval(row["ces"], row["ces_lower"], row["ces_upper"])
    gain_phrase = f"gains {row['model']} the most" if has_model else "gains the most"
    return f"For the errors it repairs, {cleaner} {gain_phrase} (CES {ces}), {comparison}."
