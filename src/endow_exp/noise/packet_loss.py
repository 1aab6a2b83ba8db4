"""Bursty packet loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import create_rng
from endow_exp.noise.base import ClipSeed, Noise, NoiseLevel


@dataclass
class PacketLoss(Noise):
    component_id = "PacketLoss"

    rates: list[float]
    packet_ms: float = 20
    burst: float = 3
    """The mean burst length, in packets."""

    cache_excluded_fields: ClassVar = ("rates",)

    def check(self) -> None:
        if not self.rates or not all(0 < rate < 1 for rate in self.rates):
            raise EndowError(f"noise.rates={self.rates} is invalid; set one or more values between 0 and 1")
        if self.burst < 1:
            raise EndowError(f"noise.burst={self.burst:g} is invalid; set it to 1 or more")
        if self.packet_ms < 1:
            raise EndowError(f"noise.packet_ms={self.packet_ms:g} is invalid; set it to 1 or more")

    def ladder(self) -> list[NoiseLevel]:
        return [_create_rate_level(rate) for rate in sorted(set(self.rates))]

    def create_level_between(self, milder: NoiseLevel | None, harsher: NoiseLevel | None) -> NoiseLevel | None:
        low_rate = float(milder.value) if milder else 0.0
        high_rate = float(harsher.value) if harsher else 1.0
        rate = round((low_rate + high_rate) / 2, 3)
        return _create_rate_level(rate) if low_rate < rate < high_rate else None

    def degrade(self, clip: Audio, level: float | str, seed: ClipSeed, assets: Sequence[Audio]) -> Audio:
        rng = create_rng("packet loss", seed)
        samples_per_packet = round(clip.sampling_rate * self.packet_ms / 1000)
        packet_count = len(clip.samples) // samples_per_packet + 1
        # Each burst has one random value, so a packet that is lost at one rate is lost at all higher rates.
        burst_indices = np.cumsum(rng.random(packet_count) < 1 / self.burst)
        is_received = rng.random(packet_count + 1)[burst_indices] >= float(level)
        sample_mask = np.repeat(is_received, samples_per_packet)[: len(clip.samples)]
        return Audio(clip.samples * sample_mask, clip.sampling_rate)


def _create_rate_level(rate: float) -> NoiseLevel:
    return NoiseLevel(f"loss{100 * rate:g}", rate)
