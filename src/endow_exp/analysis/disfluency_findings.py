"""The results of a disfluency study as sentences."""

from endow_exp.analysis.disfluency import DisfluencyStudy
from endow_exp.analysis.reply_counts import describe_disfluency_replies
from endow_exp.analysis.style import format_number

_COMPARISON_BY_SIGN = {1: "above", -1: "below", 0: "not clearly different from"}


def describe_disfluency_study(study: DisfluencyStudy) -> list[str]:
    sentences = [_describe_model(study, model) for model in study.models]
    if correlation := study.correlate_length_and_recall():
        sentences.append(
            f"Across {len(study.models)} models, output length and recall correlate at {correlation['pearson']:.2f} "
            f"(Pearson) and {correlation['spearman']:.2f} (Spearman)."
        )
    if study.bootstrap.warning:
        sentences.append(study.bootstrap.warning)
    notes = describe_disfluency_replies(study)
    return [*notes.leading, *sentences, *notes.trailing]


def _describe_model(study: DisfluencyStudy, model: str) -> str:
    baselines = [system for system in study.outputs if system not in study.models]
    scores = study.resample_scores(model, "all")
    comparisons = []
    for baseline in baselines:
        samples = scores["accuracy"] - study.resample_scores(baseline, "all")["accuracy"]
        difference = study.bootstrap.estimate_difference(samples, 1.0, len(baselines) * len(study.models))
        comparisons.append(f"{_COMPARISON_BY_SIGN[difference.sign]} “{baseline}”")
    return (
        f"{model} keeps {scores['recall'][0]:.0%} of the tokens it should, removes {scores['tnr'][0]:.0%} of the noise, "
        f"and invents {study.count_invented_words(model).total():,} words. "
        f"Its accuracy of {format_number(scores['accuracy'][0])} is {' and '.join(comparisons)}."
    )
