"""The interface of audio degradations."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from endow_exp.core.audio import Audio
from endow_exp.core.component import Component

type ClipSeed = tuple[int, str, int, int]
"""Determines a clip's random values: the seed, conversation id, utterance index and piece index. Part of cache keys."""


class NoiseLevel(NamedTuple):
    name: str
    value: float | str


class NoiseAsset(ABC):
    """Cached audio that is slow to generate and shared by many clips, such as a room impulse response. Hashable."""

    @abstractmethod
    def get_cache_key(self) -> object:
        """Return a JSON-serializable value that determines the audio."""

    @abstractmethod
    def generate_audio(self) -> Audio: ...


class Noise(Component, ABC):
    @abstractmethod
    def ladder(self) -> list[NoiseLevel]:
        """Return the noise levels, mildest first."""

    @abstractmethod
    def degrade(self, clip: Audio, level: float | str, seed: ClipSeed, assets: Sequence[Audio], /) -> Audio:
        """Degrade one clip.

        Args:
            clip: The audio without degradation.
            level: The `value` of a level from `ladder`.
            seed: The only permitted source of randomness, so that a result does not depend on its batch.
            assets: The audio of `get_required_assets(seed)`, in order.

        Returns:
            The degraded audio, at any sampling rate.
        """

    def get_required_assets(self, seed: ClipSeed) -> list[NoiseAsset]:
        return []

    def create_level_between(self, milder: NoiseLevel | None, harsher: NoiseLevel | None) -> NoiseLevel | None:
        """Return a level between two adjacent levels, for `refinement.max_levels`.

        Args:
            milder: The level with less degradation, or None for the dry level.
            harsher: The level with more degradation, or None if `milder` is the last level.

        Returns:
            A level with a new name, or None if there is none in this range.
        """
        return None

    def get_target_wers(self) -> list[float]:
        """Return the WERs whose SNRs replace `ladder`, for a noise whose levels are SNRs in dB."""
        return []
