"""The source that transcribes the degraded clips of each noise level."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Self

from endow_exp.asr.base import SpeechRecognizer, Transcription
from endow_exp.config.job_config import JobConfig
from endow_exp.core.dataset import DRY
from endow_exp.execution.executor import Executor
from endow_exp.noise.base import NoiseLevel
from endow_exp.pipeline.calibration import calibrate_snr_levels
from endow_exp.pipeline.degradation import DegradedAudioSource
from endow_exp.pipeline.error_rates import ErrorRateStage
from endow_exp.pipeline.transcript_sources.degraded_clips import DegradedClipSource
from endow_exp.pipeline.transcription import TranscriptionStage, join_transcriptions
from endow_exp.pipeline.whole_recordings import WholeRecording, find_whole_recordings


class ASRTranscriptSource(DegradedClipSource):
    def __init__(
        self,
        degraded_audio: DegradedAudioSource,
        recognizer: SpeechRecognizer,
        error_rates: ErrorRateStage,
        config: JobConfig,
        executor: Executor,
    ) -> None:
        super().__init__(degraded_audio, executor)
        self._recognizer = recognizer
        self._error_rates = error_rates
        self._config = config
        self._stage = TranscriptionStage(recognizer, degraded_audio)

    def select_level(self, level: NoiseLevel) -> Self:
        """Return a source of the same clips whose only level is `level`."""
        source = copy(self)
        source.noise_levels = {level.name: level}
        return source

    @property
    def transcribed_duration(self) -> float:
        return self._stage.uncached_duration

    def get_transcriptions(self) -> dict[str, list[Transcription]]:
        transcriptions = self.transcribe(list(self.noise_levels.values()), range(len(self.clips_by_utterance)))
        self._recognizer.unload()  # frees memory for the task's model
        return dict(zip(self.noise_levels, transcriptions, strict=True))

    def transcribe(
        self, levels: Sequence[NoiseLevel | None], utterance_indices: Sequence[int]
    ) -> list[list[Transcription]]:
        """Return, for each level, the hypothesis of each of these utterances."""
        whole = self._whole_recordings
        clip_indices = dict.fromkeys(
            whole[index].first_index if index in whole else index for index in utterance_indices
        )
        clips_by_level = [{i: self._degraded_audio.get_clips(i, level) for i in clip_indices} for level in levels]
        all_clips = (clip for utterances in clips_by_level for clips in utterances.values() for clip in clips)
        results = dict(self._executor.imap(self._stage, all_clips))
        transcriptions_by_level = []
        for level, utterances in zip(levels, clips_by_level, strict=True):
            transcriptions: dict[int, Transcription] = {}
            for index, clips in utterances.items():
                pieces = [results[clip] for clip in clips]
                if index in whole:
                    alignment, aligned_transcriptions = whole[index].align_pieces(pieces, self._error_rates)
                    self._alignments[level.name if level else DRY, whole[index].conversation.id] = alignment
                    transcriptions.update(enumerate(aligned_transcriptions, index))
                else:
                    transcriptions[index] = join_transcriptions(pieces)
            transcriptions_by_level.append([transcriptions[index] for index in utterance_indices])
        return transcriptions_by_level

    def load_alignments(self) -> None:
        if self._whole_recordings:
            self.get_transcriptions()

    @cached_property
    def _whole_recordings(self) -> dict[int, WholeRecording]:
        return find_whole_recordings(self._error_rates.dataset, self._degraded_audio.audio_source)

    def _select_noise_levels(self) -> Sequence[NoiseLevel]:
        if target_wers := self._degraded_audio.noise.get_target_wers():
            return calibrate_snr_levels(target_wers, self.transcribe, self._error_rates, self._config)
        return super()._select_noise_levels()
