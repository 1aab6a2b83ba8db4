"""Piper: small ONNX voices that run well on a CPU."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_file_digest
from endow_exp.inference.checkpoint import Checkpoint
from endow_exp.tts.base import SpeechSynthesizer, SynthesisRequest

logger = logging.getLogger(__name__)


@dataclass
class Piper(SpeechSynthesizer):
    component_id = "Piper"

    voices: list[str]
    """Names from rhasspy/piper-voices, or paths of .onnx files."""

    cache_excluded_fields: ClassVar = ("voices",)
    result_libraries: ClassVar = ("piper-tts",)

    def check(self) -> None:
        if not self.voices:
            raise EndowError("tts.voices is empty; name a voice, such as tts.voices=[en_US-ljspeech-medium]")
        self.provenance()

    def provenance(self) -> dict[str, Any]:
        return {"voices": [compute_file_digest(resolve_voice_path(voice)) for voice in self.voices]}

    def get_supported_languages(self) -> set[str]:
        """Return the language of the voices, or an empty set if they have different languages."""
        languages = {_read_voice_language(voice) for voice in self.voices}
        return languages if len(languages) == 1 else set()

    def speak(self, lines: Sequence[SynthesisRequest]) -> list[Audio]:
        return [self._synthesize_clip(voice, text) for voice, text in lines]

    def _synthesize_clip(self, voice: str, text: str) -> Audio:
        from piper import PiperVoice, SynthesisConfig

        if voice not in self._models:
            logger.debug("loading the Piper voice %s", voice)
            self._models[voice] = PiperVoice.load(resolve_voice_path(voice))
        model = self._models[voice]
        sampling_rate = model.config.sample_rate
        # The RNG of the ONNX graph cannot be seeded, so its noise would make a clip depend on the previous clips.
        deterministic_config = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
        chunks = [chunk.audio_float_array for chunk in model.synthesize(text, deterministic_config)]
        if not chunks:
            chunks = [np.zeros(sampling_rate // 10)]  # 100 ms of silence for text without phonemes
        return Audio(np.concatenate(chunks, dtype=np.float32), sampling_rate)

    @cached_property
    def _models(self) -> dict[str, Any]:
        return {}


def resolve_voice_path(voice: str) -> Path:
    """Return the path of the ONNX model of `voice`, which is downloaded if necessary."""
    if voice.endswith(".onnx"):
        path = Path(voice).expanduser()
        if not path.is_file():
            raise EndowError(f"the Piper voice {path} does not exist; correct the path")
        return path
    match = re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", voice)
    if not match:
        raise EndowError(f"invalid Piper voice {voice}; specify a name like en_US-ljspeech-medium, or an .onnx file")
    locale, language, speaker, quality = match.groups()
    filename = f"{language}/{locale}/{speaker}/{quality}/{voice}.onnx"
    return Checkpoint("rhasspy/piper-voices", config_filename=f"{filename}.json").get_file(filename)


def _read_voice_language(voice: str) -> str:
    model_path = resolve_voice_path(voice)
    config = Checkpoint(str(model_path.parent), config_filename=f"{model_path.name}.json").config
    return str(config["espeak"]["voice"]).split("-")[0]
