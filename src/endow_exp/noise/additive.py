"""Reverberation, followed by additive background noise at several signal-to-noise ratios (SNRs)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from endow_exp.core import audio
from endow_exp.core.audio import Audio, Samples
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_file_digest, create_rng
from endow_exp.noise.babble import Babble
from endow_exp.noise.base import ClipSeed, Noise, NoiseAsset, NoiseLevel
from endow_exp.noise.rooms import convolve_impulse_response, sample_room

_MAX_CACHED_FILES = 16
_MIN_SNR, _MAX_SNR = -20.0, 40.0
_SNR_STEP_TOWARD_DRY = 10.0
_SNR_STEP_BEYOND_LADDER = 5.0


@dataclass
class AdditiveNoise(Noise):
    component_id = "Ambient"

    snrs: list[float]
    target_wers: list[float] = field(default_factory=list)
    background: str | list[str] | None = None
    """Audio files or directories. Without any, babble is synthesized from `voice`."""
    voice: str = "en_US-john-medium"
    talkers: int = 6
    rooms: int | None = 32
    """The number of simulated rooms: None for a room per clip, 0 for no reverberation."""
    responses: str | list[str] | None = None
    """Measured room impulse responses (RIRs), which replace the simulated ones."""
    rate: int = 16000
    """The sampling rate of the mix, in Hz."""

    cache_excluded_fields: ClassVar = ("snrs", "target_wers", "background", "responses", "voice", "talkers")

    def check(self) -> None:
        if not self.snrs or len(set(self.snrs)) < len(self.snrs):
            raise EndowError(f"noise.snrs={self.snrs} is invalid; set one or more distinct values, such as [10,0,-10]")
        if not all(0 < wer < 1 for wer in self.target_wers):
            raise EndowError(
                f"noise.target_wers={self.target_wers} is invalid; set values between 0 and 1, such as [0.2,0.4]"
            )
        if self.talkers < 1:
            raise EndowError(f"noise.talkers={self.talkers} is invalid; set it to 1 or more")
        if self.rooms is not None and self.rooms < 0:
            raise EndowError(f"noise.rooms={self.rooms} is invalid; set it to 0 or more, or to null")
        for path in self._background_files + self._impulse_response_files:
            audio.get_duration(path)
        # The remaining files of a large collection are decoded, and checked for silence, when they are sampled.
        for path in self._background_files[:_MAX_CACHED_FILES]:
            _load_audio_file(path, compute_file_digest(path), self.rate)

    def provenance(self) -> dict[str, Any]:
        background_digests = [_compute_audio_digest(path) for path in self._background_files]
        return {
            "background": background_digests or self._babble.get_cache_key(),
            "responses": [_compute_audio_digest(path) for path in self._impulse_response_files],
        }

    def get_target_wers(self) -> list[float]:
        return self.target_wers

    def ladder(self) -> list[NoiseLevel]:
        return [create_snr_level(snr) for snr in sorted(self.snrs, reverse=True)]

    def create_level_between(self, milder: NoiseLevel | None, harsher: NoiseLevel | None) -> NoiseLevel | None:
        high_snr = float(milder.value) if milder else np.inf
        low_snr = float(harsher.value) if harsher else -np.inf
        if milder is None:
            snr = min(low_snr + _SNR_STEP_TOWARD_DRY, _MAX_SNR)
        elif harsher is None:
            snr = max(high_snr - _SNR_STEP_BEYOND_LADDER, _MIN_SNR)
        else:
            snr = (high_snr + low_snr) / 2
        snr = round_snr(snr)
        return create_snr_level(snr) if low_snr < snr < high_snr else None

    def get_required_assets(self, seed: ClipSeed) -> list[NoiseAsset]:
        """Return the simulated room, then the babble. Each is omitted if it is disabled or replaced by files."""
        assets: list[NoiseAsset] = []
        if self.rooms != 0 and not self._impulse_response_files:
            rng = create_rng("room", seed)
            if self.rooms is not None:
                run_seed = seed[0]
                rng = create_rng("bank", run_seed, int(rng.integers(self.rooms)))
            assets.append(sample_room(rng, self.rate))
        if not self._background_files:
            assets.append(self._babble)
        return assets

    def degrade(self, clip: Audio, level: float | str, seed: ClipSeed, assets: Sequence[Audio]) -> Audio:
        speech = self.apply_reverberation(clip, seed, assets)
        rng = create_rng("background", seed)
        background = self._sample_audio_file(self._background_files, rng) if self._background_files else assets[-1]
        noise = sample_noise_segment(background.samples, len(speech), rng)
        return Audio(mix_at_snr(speech, noise, float(level)), self.rate)

    def apply_reverberation(self, clip: Audio, seed: ClipSeed, assets: Sequence[Audio]) -> Samples:
        speech = clip.resample(self.rate).samples
        if self._impulse_response_files:
            impulse_response = self._sample_audio_file(self._impulse_response_files, create_rng("room", seed))
            return convolve_impulse_response(speech, impulse_response.samples)
        return speech if self.rooms == 0 else convolve_impulse_response(speech, assets[0].samples)

    def _sample_audio_file(self, paths: list[Path], rng: np.random.Generator) -> Audio:
        path = paths[rng.integers(len(paths))]
        return _load_audio_file(path, compute_file_digest(path), self.rate)

    @property
    def _babble(self) -> Babble:
        return Babble(self.voice, self.talkers, self.rate)

    @cached_property
    def _background_files(self) -> list[Path]:
        return audio.find_audio_files(self.background, "noise.background") if self.background else []

    @cached_property
    def _impulse_response_files(self) -> list[Path]:
        return audio.find_audio_files(self.responses, "noise.responses") if self.responses else []


def create_snr_level(snr: float) -> NoiseLevel:
    return NoiseLevel(f"{snr:g}dB", float(snr))


def round_snr(snr: float) -> float:
    return round(snr, 1) + 0.0  # adding 0.0 turns -0.0 into 0.0


def sample_noise_segment(noise: Samples, length: int, rng: np.random.Generator) -> Samples:
    """Return `length` samples from a random offset, wrapping around the end of `noise`."""
    start = int(rng.integers(len(noise)))
    segment = noise.take(np.arange(start, start + length), mode="wrap")
    if not segment.any():
        # Digital silence cannot be scaled to an SNR, so skip to the next nonzero sample.
        start += int(np.flatnonzero(np.roll(noise, -start))[0])
        segment = noise.take(np.arange(start, start + length), mode="wrap")
    return segment


def mix_at_snr(speech: Samples, noise: Samples, snr: float) -> Samples:
    """Add `noise` to `speech` at exactly `snr` dB, without clipping."""
    # At unit variance, the epsilon of 1e-6 cannot change the SNR of a quiet recording.
    normalized_noise = noise / (noise.std(dtype=np.float64) or 1.0)
    gain = np.sqrt(10 ** (-snr / 10) * speech.var(dtype=np.float64) / (1e-6 + normalized_noise.var()))
    return np.asarray(speech + gain * normalized_noise, dtype=np.float32)


def _compute_audio_digest(path: Path) -> str:
    return audio.qualify_digest(compute_file_digest(path), path)


@lru_cache(maxsize=_MAX_CACHED_FILES)
def _load_audio_file(path: Path, content_digest: str, sampling_rate: int) -> Audio:
    """`content_digest` invalidates the LRU cache when the file changes. Callers must not modify the samples."""
    file_audio = audio.read_audio(path).resample(sampling_rate)
    if not file_audio.samples.any():
        raise EndowError(f"{path} is silent; remove or replace it")
    return file_audio
