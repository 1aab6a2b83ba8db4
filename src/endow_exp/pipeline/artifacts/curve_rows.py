"""The rows of the JSON Lines artifacts of a curve run. Their keys are part of the stored format."""

from collections import Counter
from collections.abc import Iterable, Iterator

from endow_exp.analysis.reply_counts import classify_reply
from endow_exp.config.job import CurveJob
from endow_exp.core.dataset import REFERENCE, UNCLEANED, Condition
from endow_exp.metric.base import MACRO_F1
from endow_exp.pipeline.artifacts.score_changes import compute_score_changes
from endow_exp.pipeline.results import CurveResult
from endow_exp.records import artifact_names
from endow_exp.records.writer import Row
from endow_exp.text.error_rates import ErrorRateName
from endow_exp.text.spoken_text import has_word
from endow_exp.text.tagging import WordType

_COUNTED_STATUSES = ("truncated", "unparsed", "filtered", "no_content")


def build_curve_tables(job: CurveJob, result: CurveResult) -> dict[str, Iterable[Row]]:
    """Return lazy rows by artifact name."""
    uncleaned_conditions = [condition for condition in result.edit_counts if condition.cleaner == UNCLEANED]
    cleaned_conditions = [condition for condition in result.variants if condition.cleaner != UNCLEANED]
    tables: dict[str, Iterable[Row]] = {
        artifact_names.TRANSCRIPTS: _generate_transcript_rows(result, uncleaned_conditions),
        artifact_names.ERROR_RATES: _generate_error_rate_rows(result, job.config.error_rate),
        artifact_names.SCORES: _generate_score_rows(result),
        artifact_names.DIAGNOSTICS: _generate_diagnostic_rows(result),
    }
    if job.cleaner:
        tables[artifact_names.CLEANED_TRANSCRIPTS] = _generate_transcript_rows(result, cleaned_conditions)
    return tables


def _generate_transcript_rows(result: CurveResult, conditions: list[Condition]) -> Iterator[Row]:
    conversation_ids = [c.id for c in result.dataset.conversations for _ in c.utterances]
    for condition in conditions:
        texts = result.variants[condition].texts
        for conversation_id, utterance, text in zip(conversation_ids, result.dataset.utterances, texts, strict=True):
            yield {
                "level": condition.level,
                "conversation": conversation_id,
                "utterance": utterance.index,
                "speaker": utterance.speaker,
                "text": text,
            }


def _generate_error_rate_rows(result: CurveResult, error_rate_name: ErrorRateName) -> Iterator[Row]:
    for condition, counts_by_conversation in result.edit_counts.items():
        for conversation, edit_counts in zip(result.dataset.conversations, counts_by_conversation, strict=True):
            yield {
                **condition._asdict(),
                "conversation": conversation.id,
                "rate": edit_counts.compute_rate(error_rate_name),
                **edit_counts._asdict(),
            }


def _generate_score_rows(result: CurveResult) -> Iterator[Row]:
    conversation_ids = [c.id for c in result.dataset.conversations for _ in c.instances]
    null_scores = dict.fromkeys(name for name in result.scoring.ranges if name != MACRO_F1)
    for condition, answers in result.answers.items():
        columns = (conversation_ids, result.dataset.instances, answers, result.scoring.scores[condition])
        for conversation_id, instance, answer, scores in zip(*columns, strict=True):
            yield {
                **condition._asdict(),
                "conversation": conversation_id,
                "instance": instance.id,
                "golds": instance.references,
                "answer": answer.text,
                "status": answer.status,
                **null_scores,
                **scores,
            }


def _generate_diagnostic_rows(result: CurveResult) -> Iterator[Row]:
    nonempty_reference_indices = [index for index, text in enumerate(result.dataset.reference) if has_word(text)]
    has_word_types = any(variant.errors_by_type for variant in result.variants.values())
    word_type_names = [str(word_type.name) for word_type in WordType if has_word_types]
    for condition, variant in result.variants.items():
        changes_from_reference = compute_score_changes(result.scoring, Condition(REFERENCE), condition)
        changes_from_uncleaned = compute_score_changes(result.scoring, Condition(condition.level), condition)
        transcriptions = result.transcriptions.get(condition.level, [])
        status_counts = Counter(classify_reply(answer.status, answer.truncated) for answer in result.answers[condition])
        yield {
            "cleaner": condition.cleaner,
            "level": condition.level,
            "lost": sum(change < 0 for change in changes_from_reference),
            "gained": sum(change > 0 for change in changes_from_reference),
            "recovered": sum(change > 0 for change in changes_from_uncleaned),
            "empty": sum(not has_word(variant.texts[index]) for index in nonempty_reference_indices),
            "looping": sum(transcription.reached_token_limit for transcription in transcriptions),
            **{status: status_counts[status] for status in _COUNTED_STATUSES},
            **{f"errors_{name}": variant.errors_by_type.get(name, 0) for name in word_type_names},
            **result.error_details.get(condition, {}),
        }
