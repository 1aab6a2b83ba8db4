"""Coqui TTS models, including Tortoise."""

import contextlib
import io
import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from endow_exp.core import audio
from endow_exp.core.audio import Audio
from endow_exp.core.component import require_extra
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_digest, compute_file_digest
from endow_exp.inference.checkpoint import Checkpoint
from endow_exp.inference.device import resolve_device
from endow_exp.tts.base import SpeechSynthesizer, SynthesisRequest

logger = logging.getLogger(__name__)


@dataclass
class Coqui(SpeechSynthesizer):
    component_id = "Coqui"

    name: str
    """A name from `tts --list_models`, or a directory with config.json and model.pth."""
    voices: list[str] = field(default_factory=lambda: [""])
    """Speakers of the model, or recordings (a file or a directory each) to clone. "" is the model's only voice."""
    language: str = "en"
    options: dict[str, Any] = field(default_factory=dict)
    """Passed to the model with each sentence."""
    device: str = "auto"

    cache_excluded_fields: ClassVar = ("name", "voices", "device")

    def check(self) -> None:
        require_extra("TTS", "coqui", "this tts option")
        if not self._is_local and not (self.name.startswith("tts_models/") and self.name.count("/") == 3):
            raise EndowError(f"tts.name={self.name} is neither a directory nor a Coqui model; see `tts --list_models`")
        self.provenance()

    def provenance(self) -> dict[str, Any]:
        revision = Checkpoint(self.name).version if self._is_local else f"{self.name}@{version('coqui-tts')}"
        voices = [
            [compute_file_digest(path) for path in _find_reference_files(voice)] or voice for voice in self.voices
        ]
        return {"revision": revision, "voices": voices}

    def get_device(self) -> str:
        return resolve_device(self.device)

    def get_supported_languages(self) -> set[str] | None:
        if self._is_local:
            return None
        locale = self.name.split("/")[1]
        return None if locale == "multilingual" else {locale.split("-")[0]}

    def speak(self, lines: Sequence[SynthesisRequest]) -> list[Audio]:
        return [self._synthesize_clip(voice, text) for voice, text in lines]

    def _synthesize_clip(self, voice: str, text: str) -> Audio:
        engine = self._engine  # loading consumes random numbers, so it precedes the seeding
        reference_files = [str(path) for path in _find_reference_files(voice)]
        speaker_options = {"speaker_wav": reference_files} if reference_files else {"speaker": voice or None}
        language = self.language if engine.is_multi_lingual else None
        _seed_global_rngs(int(compute_digest(text)[:15], 16))
        with contextlib.redirect_stdout(io.StringIO()):
            waveform = engine.tts(text, language=language, split_sentences=False, **speaker_options, **self.options)
        return Audio(np.asarray(waveform, dtype=np.float32), engine.synthesizer.output_sample_rate)

    @property
    def _is_local(self) -> bool:
        return Path(self.name).is_dir()

    @cached_property
    def _engine(self) -> Any:
        try:
            from TTS.api import TTS
        except OSError as error:
            raise EndowError(f"coqui-tts cannot load ({error}); install torch and torchaudio from one index") from error

        logger.debug("loading the weights of %s", self.name)
        if self._is_local:
            directory = Path(self.name)
            engine = TTS(
                model_path=str(directory / "model.pth"), config_path=str(directory / "config.json"), progress_bar=False
            )
        else:
            engine = TTS(self.name)
        return engine.to(self.get_device())


def _seed_global_rngs(seed: int) -> None:
    """Tortoise crops its reference recordings with `random` before it applies `use_deterministic_seed`."""
    import torch

    torch.manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _find_reference_files(voice: str) -> list[Path]:
    """Return the recordings for voice cloning, or an empty list if `voice` is a speaker name."""
    is_path = "/" in voice or Path(voice).suffix.lower() in audio.AUDIO_SUFFIXES
    return audio.find_audio_files(voice, "tts.voices") if is_path else []
