"""Counts of withheld, truncated and unparsed replies, and whether they could explain a result."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from endow_exp.analysis.disfluency import DisfluencyStudy
from endow_exp.analysis.study import CurveKey, Study
from endow_exp.core.dataset import REFERENCE, UNCLEANED
from endow_exp.records import artifact_names
from endow_exp.records.schema import CurveRecord

_LEADING_REPLY_FRACTION = 0.05
"""A note precedes the results if at least this fraction of one level's replies failed."""
_LEADING_SCORE_CHANGE_FRACTION = 0.25
"""It also precedes them if failed replies can account for this fraction of a level's change in score."""
_MAX_LISTED_POINTS = 7

_STATUS_DESCRIPTIONS = {
    "filtered": "withheld by the provider's content filter",
    "no_content": "withheld (no content)",
    "truncated": "truncated at the token limit",
    "unparsed": "unparsed",
}
_STATUS_REMEDIES = {
    "filtered": "relax the provider's filter",
    "no_content": "raise model.reasoning_tokens",
    "truncated": "raise the token limit (task.max_tokens or model.reasoning_tokens)",
    "unparsed": (
        "compare task.prompt with the replies in prompts_and_replies.jsonl, "
        "or a predict function's answers with the expected ones in scores.jsonl"
    ),
}


class ReplyNotes(NamedTuple):
    leading: list[str]
    """Shown before any score, because these replies could explain it."""
    trailing: list[str]

    def add_note(self, note: str, is_leading: bool) -> None:
        if not note:
            return
        if is_leading:
            self.leading.append(note)
        else:
            self.trailing.append(note)


def classify_reply(status: str, is_truncated: bool) -> str:
    """Return the status that a reply is counted under. A truncated reply counts even if it holds a usable answer."""
    return "truncated" if is_truncated and status in ("ok", "unparsed") else status


def describe_curve_replies(study: Study) -> ReplyNotes:
    notes = ReplyNotes([], [])
    for model in study.models:
        counts: dict[str, Counter[str]] = {}
        is_leading = False
        for point, point_counts, could_explain_score in _count_replies_by_point(study, model):
            counts[point] = point_counts
            is_leading |= could_explain_score
        note = _describe_counts(
            model, counts, study.bootstrap.instance_count, study.definitions["withheld"], is_leading
        )
        notes.add_note(note, is_leading)
        notes.add_note(*_describe_missing_verdicts(study.runs[model, UNCLEANED].curve_record, model))
    return notes


def describe_disfluency_replies(study: DisfluencyStudy) -> ReplyNotes:
    notes = ReplyNotes([], [])
    turn_count = len(study.turns)
    for model in study.models:
        counts = Counter(classify_reply(row["status"], row.get("truncated", False)) for row in study.outputs[model])
        del counts["ok"]
        is_leading = counts.total() >= _LEADING_REPLY_FRACTION * turn_count
        note = _describe_counts(model, {"": counts}, turn_count, study.definitions["withheld"], is_leading)
        notes.add_note(note, is_leading)
    return notes


def _describe_missing_verdicts(record: CurveRecord, model: str) -> tuple[str, bool]:
    """Return the note on the judge's replies without a verdict, and whether it is a leading note."""
    verdicts = Counter(record.verdicts)
    undecided = Counter({status: verdicts[status] for status in ("withheld", "truncated", "unparsed")})
    if not undecided.total():
        return "", False
    causes = ", ".join(f"{count:,} {status}" for status, count in undecided.most_common() if count)
    is_tie = record.config["metric"].get("undecided", "tie") == "tie"
    note = (
        f"{model}: {undecided.total():,} of the judge's {verdicts.total():,} replies have no verdict ({causes}). "
        f"These comparisons {'count as ties' if is_tie else 'are excluded'}."
    )
    if undecided.total() < _LEADING_REPLY_FRACTION * verdicts.total():
        return note, False
    return f"{note} They could explain the pairwise points below: raise metric.max_tokens, or change the judge.", True


def _count_replies_by_point(study: Study, model: str) -> Iterator[tuple[str, Counter[str], bool]]:
    """Yield each point's name, its counts by status, and whether they could explain its score.

    All curves of a model share the reference point, which is yielded once.
    """
    instance_count = study.bootstrap.instance_count
    for cleaner in study.get_cleaners(model):
        curve = study.curves[CurveKey(model, cleaner, study.primary_metric)]
        counts_by_level = {
            row["level"]: Counter({status: row.get(status, 0) for status in _STATUS_DESCRIPTIONS})
            for row in study.read_curve_rows(model, cleaner, artifact_names.DIAGNOSTICS).to_dict("records")
        }
        for index, level in enumerate(curve.levels):
            if level == REFERENCE and cleaner != UNCLEANED:
                continue
            counts = counts_by_level[level]
            failure_rate_change = abs(counts.total() - counts_by_level[REFERENCE].total()) / instance_count
            score_change = abs(curve.score[0, index] - curve.score[0, 0]) / curve.max_score
            is_frequent = counts.total() >= _LEADING_REPLY_FRACTION * instance_count
            could_explain_score = is_frequent or failure_rate_change > _LEADING_SCORE_CHANGE_FRACTION * score_change
            point = level if cleaner == UNCLEANED else f"{level} with {cleaner}"
            yield point, counts, bool(could_explain_score)


def _describe_counts(
    model: str, counts: dict[str, Counter[str]], instance_count: int, withheld_policy: str, is_leading: bool
) -> str:
    """`counts` holds each point's counts by status; a point has `instance_count` replies."""
    totals: Counter[str] = sum(counts.values(), Counter())
    if not totals:
        return ""
    statuses = [status for status, _ in totals.most_common()]
    clauses = []
    for status in statuses:
        clause = f"{totals[status]:,} of {instance_count * len(counts):,} replies were {_STATUS_DESCRIPTIONS[status]}"
        if len(counts) > 1:
            clause += f" ({_format_point_counts(counts, status, instance_count)})"
        clauses.append(clause)
    scoring_rule = "A reply with no usable answer is scored as wrong."
    if withheld_policy == "excluded" and (totals["filtered"] or totals["no_content"]):
        scoring_rule = "Withheld replies are excluded from the scores (withheld=excluded)."
    note = f"{model}: {'; '.join(clauses)}. {scoring_rule}"
    if is_leading:
        remedies = "; ".join(_STATUS_REMEDIES[status] for status in statuses)
        note += f" These replies could explain the results below: {remedies}."
    return note


def _format_point_counts(counts: dict[str, Counter[str]], status: str, instance_count: int) -> str:
    points = sorted((point for point in counts if counts[point][status]), key=lambda point: -counts[point][status])
    items = [f"{point}: {counts[point][status]:,} of {instance_count:,}" for point in points[:_MAX_LISTED_POINTS]]
    if len(points) > _MAX_LISTED_POINTS:
        items.append(f"{len(points) - _MAX_LISTED_POINTS} more points in diagnostics.csv")
    return ", ".join(items)
