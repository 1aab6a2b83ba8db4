"""Audio degradations: additive noise with reverberation, telephone codecs and packet loss."""

from endow_exp.core.audio import Audio
from endow_exp.noise.base import ClipSeed, Noise, NoiseAsset, NoiseLevel

__all__ = ["Audio", "ClipSeed", "Noise", "NoiseAsset", "NoiseLevel"]
