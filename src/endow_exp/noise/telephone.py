"""Telephone band-pass filtering and codecs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.noise.base import ClipSeed, Noise, NoiseLevel

_SAMPLING_RATE = 8000
_CODECS = {
    "band": ("WAV", "PCM_16"),
    "g711": ("WAV", "ULAW"),
    "g726_32k": ("AU", "G721_32"),
    "g726_24k": ("AU", "G723_24"),
    "adpcm_16k": ("WAV", "NMS_ADPCM_16"),
    "gsm": ("WAV", "GSM610"),
}


@dataclass
class Telephone(Noise):
    component_id = "Telephone"

    lines: list[str]
    """Each a codec, or several joined by "+" for tandem coding."""

    cache_excluded_fields: ClassVar = ("lines",)

    def check(self) -> None:
        codecs = {codec for line in self.lines for codec in line.split("+")}
        if not codecs or not codecs.issubset(_CODECS):
            raise EndowError(
                f"noise.lines={self.lines} is invalid; use the codecs {', '.join(_CODECS)}, such as [g711,gsm+gsm]"
            )

    def ladder(self) -> list[NoiseLevel]:
        return [NoiseLevel(line, line) for line in dict.fromkeys(self.lines)]

    def degrade(self, clip: Audio, level: float | str, seed: ClipSeed, assets: Sequence[Audio]) -> Audio:
        from scipy.signal import butter, sosfilt

        band_pass = butter(6, (300, 3400), "bandpass", fs=_SAMPLING_RATE, output="sos")
        samples = clip.resample(_SAMPLING_RATE).samples
        for codec in str(level).split("+"):
            filtered = sosfilt(band_pass, samples).astype(np.float32)
            # Leave 6 dB of headroom: the ADPCM codecs overflow at full scale.
            normalized = Audio(0.5 * filtered / (np.abs(filtered).max() or 1), _SAMPLING_RATE)
            samples = Audio.decode(normalized.encode(*_CODECS[codec])).samples[: len(samples)]
        return Audio(samples, _SAMPLING_RATE)
