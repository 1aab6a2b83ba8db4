"""Whisper checkpoints in the transformers format, with batched greedy decoding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from endow_exp.asr.base import MAX_CLIP_DURATION, Transcription, get_token_limit
from endow_exp.asr.hotwords import WHISPER_CONTEXT_LENGTH, HotwordRecognizer
from endow_exp.core.audio import Audio
from endow_exp.core.errors import EndowError
from endow_exp.inference.batching import AdaptiveBatcher
from endow_exp.inference.checkpoint import Checkpoint
from endow_exp.inference.device import has_cpu_feature, is_discrete_gpu, resolve_device

if TYPE_CHECKING:
    from endow_exp.asr.whisper_decoding import WhisperDecoder

PARITY_VERIFIED_CHECKPOINTS = {("openai/whisper-small.en", "e8727524f962ee844a7319d92be39ac1bd25655a")}
"""Checkpoints whose WER is unchanged by `window=speech` and `precision=int8`, according to benchmarks/parity.py."""

_ENGLISH_ONLY_VOCABULARY_SIZE = 51864
_FRAMES_PER_SECOND = 50
_WINDOW_MARGIN_SECONDS = 1.0
_GPU_BATCH_SIZE = 256


@dataclass
class Whisper(HotwordRecognizer):
    component_id = "Whisper"

    name: str
    revision: str | None = None
    language: str = "en"
    window: Literal["auto", "full", "speech"] = "auto"
    precision: Literal["auto", "float32", "float16", "int8"] = "auto"
    device: str = "auto"
    batch_size: int | None = None

    cache_excluded_fields: ClassVar = ("name", "device", "batch_size")

    def check(self) -> None:
        if self._checkpoint.config.get("model_type") != "whisper":
            raise EndowError(f"{self.name} is not a Whisper checkpoint; use asr=transformers for it")
        if self._checkpoint.is_local and not _has_tokenizer_files(self._checkpoint.directory):
            raise EndowError(
                f"{self.name} has no tokenizer.json, nor vocab.json with merges.txt; "
                "copy them and tokenizer_config.json from the Whisper checkpoint that it was trained from"
            )
        if self._resolved_precision == "int8" and self.get_device() != "cpu":
            raise EndowError(
                f"asr.precision=int8 requires a CPU, but the device is {self.get_device()}; set asr.precision=auto"
            )
        _ = self._hotword_ids

    def get_device(self) -> str:
        return resolve_device(self.device, supports_mps=self.precision != "int8")

    def provenance(self) -> dict[str, Any]:
        return {
            "revision": self._checkpoint.version,
            "window": self._resolved_window,
            "precision": self._resolved_precision,
        }

    def get_supported_languages(self) -> set[str] | None:
        return {"en"} if self._is_english_only else None

    def transcribe(self, clips: Sequence[Audio]) -> list[Transcription]:
        transcriptions = self._transcribe_in_batches(clips, self._resolved_window)
        if self._resolved_window == "speech":
            # Retry with the full window, so that the shorter window never adds a repetition loop.
            retry_indices = [index for index, result in enumerate(transcriptions) if result.reached_token_limit]
            retried = self._transcribe_in_batches([clips[index] for index in retry_indices], "full")
            for index, transcription in zip(retry_indices, retried, strict=True):
                transcriptions[index] = transcription
        return transcriptions

    def _transcribe_in_batches(self, clips: Sequence[Audio], window: str) -> list[Transcription]:
        pending_indices = sorted(range(len(clips)), key=lambda index: -clips[index].duration)
        transcriptions: dict[int, Transcription] = {}
        while pending_indices:
            frame_count = _get_frame_count(clips[pending_indices[0]], window)
            batcher = self._batchers.setdefault(frame_count, AdaptiveBatcher(self._get_max_batch_size(frame_count)))
            indices = pending_indices[: batcher.batch_size]
            results = batcher.run_batches(partial(self._transcribe_batch, window), [clips[index] for index in indices])
            transcriptions.update(zip(indices, results, strict=True))
            del pending_indices[: len(indices)]
        return [transcriptions[index] for index in range(len(clips))]

    def _transcribe_batch(self, window: str, clips: Sequence[Audio]) -> list[Transcription]:
        max_new_tokens = WHISPER_CONTEXT_LENGTH - len(self._prompt_ids)
        token_limits = [min(get_token_limit(clip.duration, self.language), max_new_tokens) for clip in clips]
        frame_counts = [_get_frame_count(clip, window) for clip in clips]
        sequences = self._decoder.generate_tokens([clip.samples for clip in clips], token_limits, frame_counts)
        return [
            Transcription(self._tokenizer.decode(token_ids, skip_special_tokens=True).strip(), len(token_ids) >= limit)
            for token_ids, limit in zip(sequences, token_limits, strict=True)
        ]

    def _get_max_batch_size(self, frame_count: int) -> int:
        """Without a discrete GPU, the number of clips whose KV caches fit a fixed memory budget."""
        if self.batch_size:
            return self.batch_size
        if is_discrete_gpu(self.get_device()):
            return _GPU_BATCH_SIZE
        memory_budget_bytes = 800_000_000 if self._resolved_precision == "int8" else 400_000_000
        config = self._checkpoint.config
        kv_bytes_per_frame: int = 2 * 4 * config["d_model"] * config["decoder_layers"]  # keys and values in float32
        return max(1, memory_budget_bytes // ((frame_count + len(self._hotword_ids)) * kv_bytes_per_frame))

    @cached_property
    def _batchers(self) -> dict[int, AdaptiveBatcher]:
        """By the frame count of the longest clip of a batch."""
        return {}

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self.name, self.revision)

    @property
    def _is_english_only(self) -> bool:
        return bool(self._checkpoint.config["vocab_size"] == _ENGLISH_ONLY_VOCABULARY_SIZE)

    @property
    def _is_parity_verified(self) -> bool:
        is_listed = (self.name, self._checkpoint.version) in PARITY_VERIFIED_CHECKPOINTS
        return is_listed and not is_discrete_gpu(self.get_device())

    @property
    def _resolved_window(self) -> str:
        if self.window != "auto":
            return self.window
        return "speech" if self._is_parity_verified else "full"

    @property
    def _resolved_precision(self) -> str:
        if self.precision != "auto":
            return self.precision
        if is_discrete_gpu(self.get_device()):
            return "float16"
        has_int8_kernel = self.get_device() == "cpu" and has_cpu_feature("avx512_vnni")
        return "int8" if self._is_parity_verified and has_int8_kernel else "float32"

    @cached_property
    def _tokenizer(self) -> Any:
        return self._checkpoint.load_tokenizer()

    @cached_property
    def _decoder(self) -> WhisperDecoder:
        from transformers import WhisperForConditionalGeneration

        from endow_exp.asr.whisper_decoding import WhisperDecoder
        from endow_exp.asr.whisper_encoding import BatchedWhisperEncoder, WhisperEncoder
        from endow_exp.inference import cpu_kernels

        is_quantized = self._resolved_precision == "int8"
        dtype = "float32" if is_quantized else self._resolved_precision
        model = self._checkpoint.load_model(
            WhisperForConditionalGeneration.from_pretrained, dtype=dtype, device_map=self.get_device()
        )
        cpu_kernels.optimize_linear_layers(model, self.get_device(), self._resolved_precision)
        use_bfloat16_attention = is_quantized and has_cpu_feature("avx512_bf16")
        encoder_class = BatchedWhisperEncoder if is_discrete_gpu(self.get_device()) else WhisperEncoder
        return WhisperDecoder(model, encoder_class(model, use_bfloat16_attention), self._prompt_ids)

    @cached_property
    def _hotword_ids(self) -> list[int]:
        """The previous-text prompt with its start token, or no tokens if there are no hotwords."""
        if not self.get_listed_terms():
            return []
        tokenize = partial(self._tokenizer.encode, add_special_tokens=False, split_special_tokens=True)
        return [self._tokenizer.convert_tokens_to_ids("<|startofprev|>"), *self.encode_hotword_prompt(tokenize)]

    @cached_property
    def _prompt_ids(self) -> list[int]:
        """The hotwords, followed by the start-of-transcript sequence."""
        task_tokens = [] if self._is_english_only else [f"<|{self.language}|>", "<|transcribe|>"]
        token_ids = self._tokenizer.convert_tokens_to_ids(["<|startoftranscript|>", *task_tokens, "<|notimestamps|>"])
        if self._tokenizer.unk_token_id in token_ids:
            raise EndowError(f"{self.name} does not support the language {self.language}; correct language.code")
        return [*self._hotword_ids, *token_ids]


def _has_tokenizer_files(directory: Path) -> bool:
    has_bpe_files = (directory / "vocab.json").is_file() and (directory / "merges.txt").is_file()
    return has_bpe_files or (directory / "tokenizer.json").is_file()


def _get_frame_count(clip: Audio, window: str) -> int:
    """Return the number of encoder frames to compute for `clip`."""
    if window == "full":
        return MAX_CLIP_DURATION * _FRAMES_PER_SECOND
    return min(MAX_CLIP_DURATION, math.ceil(clip.duration + _WINDOW_MARGIN_SECONDS)) * _FRAMES_PER_SECOND
