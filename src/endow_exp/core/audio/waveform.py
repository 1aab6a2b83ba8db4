"""Mono audio in memory."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Audio:
    samples: Samples
    """A one-dimensional float32 array. Full scale is [-1, 1]."""
    sampling_rate: int
    """In Hz."""

    @property
    def duration(self) -> float:
        """The duration in seconds."""
        return len(self.samples) / self.sampling_rate

    def resample(self, sampling_rate: int) -> Audio:
        import soxr

        if sampling_rate == self.sampling_rate:
            return self
        return Audio(soxr.resample(self.samples, self.sampling_rate, sampling_rate), sampling_rate)

    def limit_to_full_scale(self) -> Audio:
        """Return the audio, attenuated if its peak exceeds 1, so that an integer format does not clip it."""
        peak = float(np.abs(self.samples).max(initial=0))
        return Audio(self.samples / max(1.0, peak), self.sampling_rate)

    def encode(self, container: str, subtype: str | None = None) -> bytes:
        """Return the bytes of a file in a libsndfile format, such as `container="FLAC"` with `subtype="PCM_16"`."""
        import soundfile

        buffer = io.BytesIO()
        soundfile.write(buffer, self.samples, self.sampling_rate, format=container, subtype=subtype)
        return buffer.getvalue()

    @staticmethod
    def decode(data: bytes) -> Audio:
        """Return the audio in `data`, which `encode` produced."""
        import soundfile

        samples, sampling_rate = soundfile.read(io.BytesIO(data), dtype="float32")
        return Audio(samples, sampling_rate)
