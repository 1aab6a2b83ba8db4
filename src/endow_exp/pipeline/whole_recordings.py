"""The conversations that are transcribed from a whole recording, and the alignment of their pieces."""

from collections.abc import Sequence
from typing import NamedTuple

from endow_exp.asr.base import Transcription
from endow_exp.core.dataset import Conversation, Dataset
from endow_exp.core.transcript import Segment
from endow_exp.pipeline.alignment import align_hypotheses
from endow_exp.pipeline.audio_sources import AudioSource
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.text.conversation_alignment import ConversationAlignment


class WholeRecording(NamedTuple):
    conversation: Conversation
    first_index: int
    """The index in `Dataset.utterances` of the conversation's first utterance, which has all its clips."""
    piece_segments: list[Segment]
    """The speaker and times of each clip."""

    def align_pieces(
        self, pieces: Sequence[Transcription], error_rates: ErrorRateStage
    ) -> tuple[ConversationAlignment, list[Transcription]]:
        """Return the alignment of the transcribed `pieces`, and the hypothesis of each utterance."""
        pairs = zip(self.piece_segments, pieces, strict=True)
        segments = [segment._replace(text=piece.text) for segment, piece in pairs]
        has_channel_labels = any(segment.speaker for segment in segments)
        (alignment,) = align_hypotheses([self.conversation], [segments], error_rates, has_channel_labels)
        # Diagnostics only count the flags, so they need not be on the utterances that a looping piece covers.
        looping_count = sum(piece.reached_token_limit for piece in pieces)
        return alignment, [Transcription(text, index < looping_count) for index, text in enumerate(alignment.texts)]


def find_whole_recordings(dataset: Dataset, audio_source: AudioSource) -> dict[int, WholeRecording]:
    """Return, by index in `Dataset.utterances`, the whole recording of each utterance that is part of one."""
    recordings: dict[int, WholeRecording] = {}
    for conversation, span in zip(dataset.conversations, dataset.spans, strict=True):
        clips = audio_source.clips_by_utterance[span.start]
        if clips and clips[0] in audio_source.piece_segments:
            recording = WholeRecording(conversation, span.start, [audio_source.piece_segments[clip] for clip in clips])
            recordings |= dict.fromkeys(range(span.start, span.stop), recording)
    return recordings
