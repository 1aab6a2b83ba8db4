"""The conclusions of an explanation, as sentences."""

from collections import Counter

from endow_exp.analysis.style import format_interval, format_list, format_metric_name, format_number
from endow_exp.records.explanation import ExplanationRecord, Interval, TermEntry

_NAMED_TERM_COUNT = 5
_MAX_MISRECOGNITIONS = 3


def describe_explanation(record: ExplanationRecord) -> list[str]:
    """The last sentence names the terms."""
    summary = _describe_scores(record)
    if not record.lost_instances:
        return [*summary, "No instance lost score, so there is nothing to explain."]
    sentences = [*summary, _describe_searches(record)]
    if not record.terms:
        return [*sentences, "No term has a net cost."]
    names = [f'"{entry.term}"' for entry in record.terms[:_NAMED_TERM_COUNT]]
    return [
        *sentences,
        *_describe_held_out_gain(record),
        _describe_hotwords(record),
        f"The words that cost the most: {format_list(names)}.",
    ]


def format_score_change(interval: Interval, record: ExplanationRecord) -> str:
    value, lower, upper = (float("nan") if number is None else number for number in interval)
    return format_interval(value, lower, upper, magnitude=record.reference_score)


def format_fraction(interval: Interval) -> str:
    if interval.value is None:
        return "–"
    if interval.lower is None or interval.upper is None:
        return f"{interval.value:z.0%}"
    return f"{interval.value:z.0%} [{interval.lower:z.0%}, {interval.upper:z.0%}]"


def format_misrecognitions(entry: TermEntry) -> str:
    most_common = entry.misrecognitions[:_MAX_MISRECOGNITIONS]
    return "; ".join(f"{text or '<deleted>'} ({count})" for text, count in most_common)


def _describe_scores(record: ExplanationRecord) -> list[str]:
    score, reference_score = (
        format_number(value, record.reference_score) for value in (record.hypothesis_score, record.reference_score)
    )
    metric_name = format_metric_name(record.metric)
    sentences = [f"{metric_name} is {score} at level {record.level}, and {reference_score} on the reference."]
    if record.changed_score_count:
        sentences.append(
            f"Instance scores that differ from the run's: {record.changed_score_count:,}. The predict function, the "
            "model's replies or their parser have changed, and this explanation describes the current ones."
        )
    return sentences


def _describe_searches(record: ExplanationRecord) -> str:
    status_counts = Counter(lost.status for lost in record.lost_instances)
    explained_count = status_counts.total() - status_counts["unexplained"]
    text = f"Repairing words wins back score on {explained_count:,} of {status_counts.total():,} lost instances."
    if status_counts["unexplained"]:
        text += " On the others, the cause may be case, punctuation or speaker labels."
    if status_counts["budget_exhausted"]:
        text += (
            f" The search budget ran out on {status_counts['budget_exhausted']:,}, where harmless errors may have "
            "credit; increase --max-reruns."
        )
    return text


def _describe_held_out_gain(record: ExplanationRecord) -> list[str]:
    if not record.curve:
        return []
    point = record.curve[-1]
    terms = "term" if point.term_count == 1 else f"{point.term_count} terms"
    held_out_count = len(record.held_out_conversations)
    conversations = "conversation" if held_out_count == 1 else "conversations"
    sentence = f"On {held_out_count:,} held-out {conversations}, repairing the top {terms} of the other half changes"
    if not any(point.gain):
        return [f"{sentence} nothing."]
    sentence += f" the score by {format_score_change(point.gain, record)}"
    if point.recovered_fraction.value is None:
        return [f"{sentence}."]
    sentence += f", which is {format_fraction(point.recovered_fraction)} of their loss."
    comparable_points = [entry for entry in record.baseline_curve if entry.term_count <= point.term_count]
    if comparable_points:
        baseline = comparable_points[-1]
        sentence += (
            f" Repairing the top {baseline.term_count} by frequency, without stop words, wins back "
            f"{format_fraction(baseline.recovered_fraction)}."
        )
    return [sentence]


def _describe_hotwords(record: ExplanationRecord) -> str:
    hotword_count = sum(entry.is_hotword for entry in record.terms)
    if hotword_count:
        return f"Terms whose held-out gain exceeds chance, listed in hotwords.txt: {hotword_count}."
    return "hotwords.txt is empty: no term gains beyond chance, which takes at least 6 held-out conversations."
