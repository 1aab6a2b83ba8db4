"""Simulated room impulse responses (RIRs) and reverberation."""

import math
from dataclasses import astuple, dataclass

import numpy as np

from endow_exp.core.audio import Audio, Samples
from endow_exp.noise.base import NoiseAsset

_SPEED_OF_SOUND = 340.0
_ROOM_HEIGHT = 3.0
type Point = tuple[float, float, float]


@dataclass(frozen=True)
class Room(NoiseAsset):
    """A shoebox room, in meters and seconds. The order of the fields is part of cache keys."""

    size: Point
    speaker: Point
    microphone: Point
    rt60: float
    rate: int

    def get_cache_key(self) -> object:
        return "room", astuple(self)

    def generate_audio(self) -> Audio:
        import rir_generator

        impulse_response = rir_generator.generate(
            c=_SPEED_OF_SOUND,
            fs=self.rate,
            r=self.microphone,
            s=self.speaker,
            L=self.size,
            reverberation_time=self.rt60,
            nsample=int(self.rt60 * self.rate),
        )
        return Audio(impulse_response[:, 0].astype(np.float32), self.rate)


def sample_room(rng: np.random.Generator, sampling_rate: int) -> Room:
    """Sample the geometry and the RT60, and reject combinations that cannot be simulated."""
    while True:
        width, length = rng.uniform(2, 10, size=2).tolist()
        rt60 = rng.uniform(0.15, 1)
        x, y, z = rng.uniform((0.5, 0.5, 0), (width - 0.5, length - 0.5, _ROOM_HEIGHT)).tolist()
        speaker = x, y, z
        microphone = _position_microphone(speaker, rng.uniform(0, 2 * math.pi), width, length)
        if rt60 > compute_min_rt60(width, length) and math.dist(speaker, microphone) > 0.05:
            return Room((width, length, _ROOM_HEIGHT), speaker, microphone, rt60, sampling_rate)


def _position_microphone(speaker: Point, azimuth: float, width: float, length: float) -> Point:
    """Return a ceiling position at a horizontal distance of 2 m from `speaker`, or 1 m or 0 m if that is outside."""
    for distance in (2, 1):
        x = speaker[0] + distance * math.cos(azimuth)
        y = speaker[1] + distance * math.sin(azimuth)
        if 0 < x < width and 0 < y < length:
            return x, y, _ROOM_HEIGHT
    return speaker[0], speaker[1], _ROOM_HEIGHT


def compute_min_rt60(width: float, length: float) -> float:
    """Return the RT60 of Sabine's formula for fully absorbing surfaces."""
    surface_area = 2 * (width * length + (width + length) * _ROOM_HEIGHT)
    return 24 * math.log(10) * width * length * _ROOM_HEIGHT / (_SPEED_OF_SOUND * surface_area)


def convolve_impulse_response(speech: Samples, impulse_response: Samples) -> Samples:
    """Convolve, remove the delay of the largest tap, and truncate to the length of `speech`."""
    from scipy.signal import fftconvolve

    delay = int(np.abs(impulse_response).argmax())
    return np.asarray(fftconvolve(speech, impulse_response)[delay : delay + len(speech)], dtype=np.float32)
