"""The interface of text-to-speech (TTS) backends."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from endow_exp.core.audio import Audio
from endow_exp.core.component import Component


class SynthesisRequest(NamedTuple):
    voice: str
    text: str


class SpeechSynthesizer(Component, ABC):
    voices: list[str]
    """The speakers of a conversation are assigned these voices in rotation."""

    @abstractmethod
    def speak(self, lines: Sequence[SynthesisRequest]) -> Sequence[Audio]:
        """Synthesize speech.

        Args:
            lines: One sentence each, or a part of a long sentence.

        Returns:
            One mono clip for each request, at any sampling rate. The same request must always give the same clip.
        """

    def get_batch_size(self) -> int:
        """Return the maximum number of requests in one call of `speak`."""
        return 16
