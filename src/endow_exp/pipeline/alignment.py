"""The alignment stage: a system's words, in any segmentation, distributed over the reference's utterances."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from endow_exp.cache.codecs import create_json_codec
from endow_exp.core.dataset import Conversation
from endow_exp.core.errors import EndowError
from endow_exp.core.transcript import Segment
from endow_exp.execution.stage import FunctionStage, Stage
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.text.channel_alignment import align_channels
from endow_exp.text.conversation_alignment import ConversationAlignment, align_conversation
from endow_exp.text.spoken_text import remove_markers
from endow_exp.text.token_assignment import NormalizeFunction

_ALIGNMENT_VERSION = 1


class _AlignmentInput(NamedTuple):
    conversation_id: str
    reference: tuple[Segment, ...]
    hypothesis: tuple[Segment, ...]
    has_channel_labels: bool


class _Assignment(NamedTuple):
    texts: Sequence[str]
    token_indices: Sequence[Sequence[int]]


def align_hypotheses(
    conversations: Sequence[Conversation],
    hypotheses: Sequence[Sequence[Segment]],
    error_rates: ErrorRateStage,
    has_channel_labels: bool = False,
) -> list[ConversationAlignment]:
    """Align the hypothesis of each conversation, under the normalizer of `error_rates`.

    With `has_channel_labels`, the speakers of a hypothesis are audio channels.
    """
    items = []
    for conversation, segments in zip(conversations, hypotheses, strict=True):
        if error_rates.normalizer == "spoken":
            segments = [segment._replace(text=remove_markers(segment.text)) for segment in segments]
        hypothesis = tuple(segment for segment in segments if segment.text)
        items.append(
            _AlignmentInput(conversation.id, _get_timed_segments(conversation), hypothesis, has_channel_labels)
        )
    stage: Stage[_AlignmentInput, _Assignment] = FunctionStage(
        "alignment",
        (_ALIGNMENT_VERSION, error_rates.identity),
        partial(_align_batch, error_rates.normalize_text),
        create_json_codec(_Assignment),
        batch_size=16,
    )
    return [
        ConversationAlignment(item.reference, item.hypothesis, tuple(texts), tuple(map(tuple, token_indices)))
        for item, (texts, token_indices) in zip(items, error_rates.executor.map(stage, items), strict=True)
    ]


def _get_timed_segments(conversation: Conversation) -> tuple[Segment, ...]:
    """Times come from a transcript file, or from a table whose rows all point into one recording."""
    recordings = [utterance.recording for utterance in conversation.utterances if utterance.recording]
    timed_recordings = [recording for recording in recordings if recording.end is not None]
    if len(timed_recordings) < len(conversation.utterances) or len({item.path for item in recordings}) > 1:
        return conversation.reference_segments
    return tuple(
        segment._replace(start=recording.start or 0.0, end=recording.end)
        for segment, recording in zip(conversation.reference_segments, timed_recordings, strict=True)
    )


def _align_batch(normalize: NormalizeFunction, items: Sequence[_AlignmentInput]) -> Iterator[_Assignment]:
    for item in items:
        align = align_channels if item.has_channel_labels else align_conversation
        try:
            alignment = align(item.reference, item.hypothesis, normalize)
        except EndowError as error:
            raise EndowError(f"conversation {item.conversation_id}: {error}") from error
        yield _Assignment(alignment.texts, alignment.token_indices)
