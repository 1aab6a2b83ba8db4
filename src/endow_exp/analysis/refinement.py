"""The sentences that say which levels `refinement.max_levels` added, and why it stopped."""

from endow_exp.analysis.study import Study
from endow_exp.analysis.style import format_list
from endow_exp.core.dataset import UNCLEANED


def describe_refinement(study: Study) -> list[str]:
    sentences = []
    for model in study.models:
        record = study.runs[model, UNCLEANED].curve_record
        if record.refinement_stop_reason:
            loss, levels = record.config["refinement"]["loss"], format_list(record.refinement_levels or ["no level"])
            sentences.append(
                f"To locate where {model} loses {100 * loss:g}% of its score, refinement added {levels}; "
                f"{record.refinement_stop_reason}."
            )
    return sentences
