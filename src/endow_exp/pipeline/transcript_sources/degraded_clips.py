"""The base of the sources whose levels are noise levels of the same clips."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from endow_exp.core.dataset import DRY
from endow_exp.execution.executor import Executor
from endow_exp.noise.base import NoiseLevel
from endow_exp.pipeline.audio_excerpts import ExcerptStage
from endow_exp.pipeline.audio_sources import Clip
from endow_exp.pipeline.degradation import DegradedAudioSource
from endow_exp.pipeline.transcript_sources.base import TranscriptSource

_MAX_EXCERPT_CLIPS = 20
"""An excerpt needs only the start of a whole recording."""


class DegradedClipSource(TranscriptSource):
    has_named_levels = False

    def __init__(self, degraded_audio: DegradedAudioSource, executor: Executor) -> None:
        self._degraded_audio = degraded_audio
        self._executor = executor

    @cached_property
    def noise_levels(self) -> Mapping[str, NoiseLevel | None]:
        return {DRY: None, **{level.name: level for level in self._select_noise_levels()}}

    def _select_noise_levels(self) -> Sequence[NoiseLevel]:
        return self._degraded_audio.noise.ladder()

    @property
    def clips_by_utterance(self) -> list[list[Clip]]:
        return self._degraded_audio.audio_source.clips_by_utterance

    def render_excerpts(self, requests: Sequence[tuple[int, str]]) -> list[bytes]:
        clip_lists = [self._degraded_audio.get_clips(index, self.noise_levels[level]) for index, level in requests]
        items = [tuple(clips[:_MAX_EXCERPT_CLIPS]) for clips in clip_lists]
        return self._executor.map(ExcerptStage(), items)
