"""Any Hugging Face speech-recognition checkpoint, through its pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, Literal

import numpy as np

from endow_exp.asr.base import SAMPLING_RATE, SpeechRecognizer, Transcription, get_token_limit
from endow_exp.core.audio import Audio, Samples
from endow_exp.core.errors import EndowError
from endow_exp.inference.batching import AdaptiveBatcher
from endow_exp.inference.checkpoint import Checkpoint
from endow_exp.inference.device import is_discrete_gpu, resolve_device

_GPU_BATCH_SIZE = 64
_MIN_SAMPLE_COUNT = SAMPLING_RATE // 4
"""A convolutional feature encoder fails on input shorter than its receptive field."""


@dataclass
class HuggingFaceASR(SpeechRecognizer):
    component_id = "HuggingFaceASR"

    name: str
    revision: str | None = None
    language: str = "en"
    device: str = "auto"
    precision: Literal["checkpoint", "float32", "bfloat16", "float16"] = "checkpoint"

    cache_excluded_fields: ClassVar = ("name", "device")
    implicit_settings: ClassVar = {"precision": "checkpoint"}

    def check(self) -> None:
        if self._checkpoint.config.get("model_type") == "whisper":
            raise EndowError(f"{self.name} is a Whisper checkpoint; use asr=whisper asr.name={self.name}")

    def get_device(self) -> str:
        return resolve_device(self.device, supports_mps=True)

    def provenance(self) -> dict[str, Any]:
        return {"revision": self._checkpoint.version}

    def get_supported_languages(self) -> set[str] | None:
        """Return the ISO 639-1 codes of the model card, or None if it has none or a tag such as "multilingual"."""
        tags = self._checkpoint.read_model_card().get("language") or []
        if not isinstance(tags, list):
            tags = [tags]
        codes = {str(tag).lower().partition("-")[0] for tag in tags}
        return codes if codes and all(len(code) == 2 for code in codes) else None

    def transcribe(self, clips: Sequence[Audio]) -> list[Transcription]:
        from endow_exp.asr import ctc_batching

        # On a CPU, the padding costs more than a batch saves.
        if not is_discrete_gpu(self.get_device()) or not ctc_batching.supports_batching(self._pipeline):
            return [self._transcribe_clip(clip) for clip in clips]
        indices = sorted(range(len(clips)), key=lambda index: clips[index].duration)
        waveforms = [self._prepare_samples(clips[index]) for index in indices]
        texts = self._batcher.run_batches(partial(ctc_batching.decode_batch, self._pipeline), waveforms)
        return [_create_ctc_transcription(text) for _, text in sorted(zip(indices, texts, strict=True))]

    def _prepare_samples(self, clip: Audio) -> Samples:
        padding_length = max(0, _MIN_SAMPLE_COUNT - len(clip.samples))
        padded_audio = Audio(np.pad(clip.samples, (0, padding_length)), SAMPLING_RATE)
        return padded_audio.resample(self._pipeline.feature_extractor.sampling_rate).samples

    def _transcribe_clip(self, clip: Audio) -> Transcription:
        samples = self._prepare_samples(clip)
        if self._pipeline.type == "ctc" or not self._pipeline.model.can_generate():
            return _create_ctc_transcription(self._pipeline(samples)["text"])
        token_limit = get_token_limit(clip.duration, self.language)
        generate_kwargs = {"max_new_tokens": token_limit, "do_sample": False, "num_beams": 1}
        text = self._pipeline(samples, generate_kwargs=generate_kwargs)["text"]
        return Transcription(text, len(self._pipeline.tokenizer.tokenize(text)) >= token_limit - 1)

    @cached_property
    def _batcher(self) -> AdaptiveBatcher:
        return AdaptiveBatcher(_GPU_BATCH_SIZE)

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self.name, self.revision)

    @cached_property
    def _pipeline(self) -> Any:
        from transformers import pipeline

        def load_pipeline(name: object, local_files_only: bool = False, **options: Any) -> Any:
            source = self._checkpoint.directory if local_files_only else name
            return pipeline("automatic-speech-recognition", str(source), **options)

        dtype = "auto" if self.precision == "checkpoint" else self.precision
        return self._checkpoint.load_model(load_pipeline, device=self.get_device(), dtype=dtype)


def _create_ctc_transcription(text: str) -> Transcription:
    # Character-level CTC models emit uppercase text, which a part-of-speech tagger reads as proper nouns.
    return Transcription(text.lower() if text.isupper() else text)
