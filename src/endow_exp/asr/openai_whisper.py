"""Whisper through the openai-whisper package."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from endow_exp.asr.base import Transcription, get_token_limit
from endow_exp.asr.hotwords import WHISPER_CONTEXT_LENGTH, HotwordRecognizer
from endow_exp.core.audio import Audio
from endow_exp.core.component import require_extra
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_file_digest
from endow_exp.inference.device import resolve_device

logger = logging.getLogger(__name__)

_MAX_SPECIAL_TOKEN_COUNT = 5
"""The start token of the prompt, and the start-of-transcript sequence."""


@dataclass
class OpenAIWhisper(HotwordRecognizer):
    component_id = "OpenAIWhisper"

    name: str
    """One of the package's model names, or a .pt file."""
    language: str = "en"
    device: str = "auto"

    cache_excluded_fields: ClassVar = ("name", "device")

    def check(self) -> None:
        require_extra("whisper", "openai-whisper", "asr=openai_whisper")
        self.provenance()
        if self.get_listed_terms():
            _ = self._prompt_ids

    def get_device(self) -> str:
        return resolve_device(self.device)

    def provenance(self) -> dict[str, Any]:
        precision = "float32" if self.get_device() == "cpu" else "float16"
        if Path(self.name).is_file():
            return {"revision": compute_file_digest(Path(self.name)), "precision": precision}
        import whisper

        if self.name not in whisper.available_models():
            model_names = ", ".join(whisper.available_models())
            raise EndowError(f"unknown model asr.name={self.name}; set it to a .pt file or one of {model_names}")
        # The download URL contains the SHA-256 of the file. No public API exposes it.
        return {"revision": whisper._MODELS[self.name].split("/")[-2], "precision": precision}

    def get_supported_languages(self) -> set[str] | None:
        return {"en"} if self.name.removesuffix(".pt").endswith(".en") else None

    def transcribe(self, clips: Sequence[Audio]) -> list[Transcription]:
        return [self._transcribe_clip(clip) for clip in clips]

    def _transcribe_clip(self, clip: Audio) -> Transcription:
        import whisper

        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(clip.samples), self._model.dims.n_mels)
        token_limit = get_token_limit(clip.duration, self.language)
        if self._prompt_ids:
            token_limit = min(token_limit, WHISPER_CONTEXT_LENGTH - len(self._prompt_ids) - _MAX_SPECIAL_TOKEN_COUNT)
        options = whisper.DecodingOptions(
            language=self.language,
            without_timestamps=True,
            sample_len=token_limit,
            prompt=self._prompt_ids,
            fp16=self.get_device() != "cpu",
        )
        # Unlike `whisper.transcribe`, `decode` has no temperature fallback and no no-speech threshold.
        result = whisper.decode(self._model, mel.to(self._model.device), options)
        return Transcription(result.text, len(result.tokens) >= token_limit)

    @cached_property
    def _prompt_ids(self) -> list[int]:
        from whisper.tokenizer import get_tokenizer

        if not self.get_listed_terms():
            return []
        # The name of a .pt file does not identify its vocabulary.
        is_multilingual = self._model.is_multilingual if Path(self.name).is_file() else not self.name.endswith(".en")
        return self.encode_hotword_prompt(get_tokenizer(is_multilingual).encoding.encode_ordinary)

    @cached_property
    def _model(self) -> Any:
        import whisper

        logger.debug("loading the weights of %s", self.name)
        return whisper.load_model(self.name, device=self.get_device())
