"""The interface of speech recognition (ASR) backends."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from endow_exp.core.audio import Audio
from endow_exp.core.component import Component
from endow_exp.core.errors import Failure
from endow_exp.inference.device import is_discrete_gpu, resolve_device

SAMPLING_RATE = 16000
MAX_CLIP_DURATION = 30
"""In seconds. Longer audio is split before it reaches a recognizer."""

_MAX_BATCH_CLIP_COUNT = 48
_MAX_BATCH_DURATION = 300
_GPU_BATCH_SCALE = 8


class Transcription(NamedTuple):
    """The ASR result of one clip. The cache stores the fields by position."""

    text: str
    reached_token_limit: bool = False
    """Whether decoding was stopped by the token limit, which indicates a repetition loop."""


class SpeechRecognizer(Component, ABC):
    @abstractmethod
    def transcribe(self, clips: Sequence[Audio]) -> Iterable[Transcription | str | Failure]:
        """Transcribe a batch of clips.

        Args:
            clips: Mono float32 audio at 16 kHz, each at most 30 s long.

        Returns:
            One result for each clip, in order. A `Failure` is neither cached nor scored.
        """

    def get_batch_size(self, duration: float) -> float:
        """Return the maximum number of clips of `duration` seconds in one call of `transcribe`."""
        batch_size = min(_MAX_BATCH_CLIP_COUNT, _MAX_BATCH_DURATION / max(duration, 1))
        return batch_size * _GPU_BATCH_SCALE if is_discrete_gpu(self.get_device()) else batch_size

    def get_device(self) -> str:
        return resolve_device("auto")


def get_token_limit(duration: float, language: str = "en") -> int:
    """Return more tokens than `duration` seconds of speech contain, so that only a repetition loop reaches it."""
    tokens_per_second = 7 if language == "en" else 14  # other languages need more tokens for each word
    return min(10 + round(tokens_per_second * duration), 440)
