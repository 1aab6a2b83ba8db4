"""The source of a job with `model.input=audio`: the model gets each degraded clip, and nothing is transcribed."""

from collections.abc import Mapping, Sequence

from endow_exp.asr.base import Transcription
from endow_exp.core.dataset import REFERENCE, Condition, ConversationTranscript, Dataset, UtteranceTexts
from endow_exp.core.errors import EndowError
from endow_exp.execution.executor import Executor
from endow_exp.pipeline.cleaning import TranscriptVariant
from endow_exp.pipeline.degradation import DegradedAudioSource
from endow_exp.pipeline.prompt_audio import PromptAudio
from endow_exp.pipeline.transcript_sources import DegradedClipSource

_DISPLAYED_TEXT = "[audio]"
"""What a stored example shows in place of a hypothesis."""


class AudioInputSource(DegradedClipSource):
    def __init__(self, degraded_audio: DegradedAudioSource, prompt_audio: PromptAudio, executor: Executor) -> None:
        if degraded_audio.audio_source.piece_segments:
            raise EndowError(
                "model.input=audio needs each utterance's own audio, and these are whole recordings; "
                "give a table with audio, start and end in each row, or set model.input=text"
            )
        super().__init__(degraded_audio, executor)
        self._prompt_audio = prompt_audio

    def get_transcriptions(self) -> dict[str, list[Transcription]]:
        return {level: [Transcription(_DISPLAYED_TEXT)] * len(self.clips_by_utterance) for level in self.noise_levels}

    def build_transcripts(
        self, dataset: Dataset, condition: Condition, texts: UtteranceTexts
    ) -> list[ConversationTranscript]:
        if condition.level != REFERENCE:
            level = self.noise_levels[condition.level]
            clips_by_utterance = [self._degraded_audio.get_clips(index, level) for index in range(len(texts))]
            texts = list(map(self._prompt_audio.register_clips, clips_by_utterance))
        return dataset.split_by_conversation(texts)


def build_audio_variants(
    dataset: Dataset, transcriptions: Mapping[str, Sequence[Transcription]]
) -> dict[Condition, TranscriptVariant]:
    """Return the reference, then each level. No level has words to align or clean."""
    texts_by_level = {level: [item.text for item in items] for level, items in transcriptions.items()}
    texts_by_level = {REFERENCE: dataset.reference, **texts_by_level}
    return {Condition(level): TranscriptVariant(texts, {}) for level, texts in texts_by_level.items()}
