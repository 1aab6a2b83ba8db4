"""The interface of a transcript source, and the transcripts that a task reads from one."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from endow_exp.asr.base import Transcription
from endow_exp.core.dataset import Condition, Conversation, ConversationTranscript, Dataset, UtteranceTexts
from endow_exp.noise.base import NoiseLevel
from endow_exp.pipeline.audio_sources import Clip
from endow_exp.pipeline.cleaning import TranscriptVariant
from endow_exp.text.conversation_alignment import ConversationAlignment


class TranscriptSource(ABC):
    has_named_levels: ClassVar[bool]
    """Whether the levels are unrelated systems, and not increasing degrees of one degradation."""

    @cached_property
    def _alignments(self) -> dict[tuple[str, str], ConversationAlignment]:
        """By level name and conversation id, for the hypotheses that have their own segmentation."""
        return {}

    @property
    def has_own_segments(self) -> bool:
        """Whether some hypothesis so far has its own turns, and not the reference's."""
        return bool(self._alignments)

    def has_own_speakers(self, level: str) -> bool:
        """Whether the hypotheses of `level` have speaker labels that do not come from the reference.

        A system without diarization may give every word one placeholder label, such as "1" or "UU".
        """
        alignments = (alignment for (name, _), alignment in self._alignments.items() if name == level)
        return any(len({segment.speaker for segment in alignment.hypothesis}) > 1 for alignment in alignments)

    @abstractmethod
    def get_transcriptions(self) -> dict[str, list[Transcription]]:
        """Return, for each level, the hypothesis of each of `Dataset.utterances`."""

    def load_alignments(self) -> None:
        """Prepare `build_transcript` for a caller that has the texts already."""
        return

    def build_transcripts(
        self, dataset: Dataset, condition: Condition, texts: UtteranceTexts
    ) -> list[ConversationTranscript]:
        """Return what the task reads for the possibly cleaned `texts` of `condition`."""
        transcripts = dataset.split_by_conversation(texts)
        return [self.build_transcript(item.conversation, condition, item.texts) for item in transcripts]

    def build_variant_transcripts(
        self, dataset: Dataset, condition: Condition, variant: TranscriptVariant
    ) -> list[ConversationTranscript]:
        """Like `build_transcripts`, but in the reference's turns if the cleaner repairs speakers."""
        if variant.has_repaired_speakers:
            return dataset.split_by_conversation(variant.texts)
        return self.build_transcripts(dataset, condition, variant.texts)

    def build_transcript(
        self, conversation: Conversation, condition: Condition, texts: list[str]
    ) -> ConversationTranscript:
        """Like `build_transcripts`, for one conversation."""
        alignment = self._alignments.get((condition.level, conversation.id))
        if alignment is None:
            return ConversationTranscript(conversation, texts)
        if tuple(texts) == alignment.texts:
            return ConversationTranscript(conversation, texts, alignment.hypothesis)
        return ConversationTranscript(conversation, texts, tuple(alignment.restore_segments(texts)))

    @property
    def transcribed_duration(self) -> float:
        """The seconds of audio in the clips that this job found uncached."""
        return 0.0

    @property
    def noise_levels(self) -> Mapping[str, NoiseLevel | None]:
        """The levels that have audio, by name. The dry level is None."""
        return {}

    @property
    def clips_by_utterance(self) -> list[list[Clip]]:
        return []

    def render_excerpts(self, requests: Sequence[tuple[int, str]]) -> list[bytes]:
        """Return an MP3 file for each pair of an utterance index and a level name; empty where there is no audio."""
        return [b""] * len(requests)
