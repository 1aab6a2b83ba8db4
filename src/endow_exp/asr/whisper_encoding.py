"""Whisper's encoder, which can skip the padding frames.

Whisper pads every clip to 30 s. Removing the padding causes repetition loops, but its keys and values
hardly depend on the clip. They are computed once, and the encoder runs only on the frames of each clip.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu, pad, scaled_dot_product_attention
from transformers import WhisperFeatureExtractor

from endow_exp.asr.base import SAMPLING_RATE
from endow_exp.asr.whisper_attention import (
    CrossAttentionGroup,
    KVCache,
    apply_feed_forward,
    compute_bfloat16_attention,
    merge_heads,
    project_keys_and_values,
    project_queries,
)
from endow_exp.core.audio import Samples

_WINDOW_FRAME_COUNT = 1500
_ENCODER_STRIDE = 2
"""Mel frames per encoder frame."""
_PADDING_LOG_MEL = -0.85
"""The log-mel value of the padding after speech of typical loudness."""


class WhisperEncoder:
    """Encodes one clip at a time, so that on a CPU its result does not depend on its batch."""

    def __init__(self, model: Any, use_bfloat16_attention: bool = False) -> None:
        """`model` is a `WhisperForConditionalGeneration`."""
        self._model = model
        self._use_bfloat16_attention = use_bfloat16_attention
        self._feature_extractor: Any = WhisperFeatureExtractor(feature_size=model.config.num_mel_bins)

    def encode_clips(self, clips: Sequence[Samples], frame_counts: Sequence[int]) -> list[CrossAttentionGroup]:
        """Compute `frame_counts` frames of each clip. The other frames of its window are treated as padding."""
        extract_features = partial(self._feature_extractor, sampling_rate=SAMPLING_RATE, return_tensors="pt")
        groups = []
        for frame_count, group in _group_by_frame_count(clips, frame_counts):
            outputs = [self._run_encoder(extract_features(clip).input_features, frame_count) for clip in group]
            cross_padding = self._cross_attention_padding if frame_count < _WINDOW_FRAME_COUNT else []
            padding_caches = [cache.slice_from(frame_count) for cache in cross_padding]
            groups.append(CrossAttentionGroup(self._compute_cross_attention_kv(torch.cat(outputs)), padding_caches))
        return groups

    @cached_property
    def _padding(self) -> tuple[Tensor, list[KVCache]]:
        """The encoder output and the self-attention KV caches of a window that has only padding."""
        shape = 1, self._model.config.num_mel_bins, _ENCODER_STRIDE * _WINDOW_FRAME_COUNT
        caches: list[KVCache] = []
        return self._run_encoder(torch.full(shape, _PADDING_LOG_MEL), _WINDOW_FRAME_COUNT, caches), caches

    @cached_property
    def _cross_attention_padding(self) -> list[KVCache]:
        return self._compute_cross_attention_kv(self._padding[0])

    def _run_encoder(self, features: Tensor, frame_count: int, output_caches: list[KVCache] | None = None) -> Tensor:
        """Return the output of the first `frame_count` frames, and append each layer's KV cache to `output_caches`."""
        encoder = self._model.model.encoder
        # One extra frame gives the convolutions their right context.
        features = features[..., : _ENCODER_STRIDE * (frame_count + 1)].to(encoder.conv1.weight)
        hidden_states = gelu(encoder.conv2(gelu(encoder.conv1(features))))[..., :frame_count].transpose(1, 2)
        hidden_states = (hidden_states + encoder.embed_positions.weight[:frame_count]).contiguous()
        compute_attention = compute_bfloat16_attention if self._use_bfloat16_attention else _compute_attention
        for layer_index, layer in enumerate(encoder.layers):
            normalized_states = layer.self_attn_layer_norm(hidden_states)
            cache = project_keys_and_values(layer.self_attn, normalized_states)
            if self._use_bfloat16_attention:
                cache = KVCache(cache.keys.bfloat16(), cache.values.bfloat16())
            if output_caches is not None:
                output_caches.append(cache)
            if frame_count < _WINDOW_FRAME_COUNT:
                cache = cache.concatenate(self._padding[1][layer_index].slice_from(frame_count))
            attention_output = compute_attention(project_queries(layer.self_attn, normalized_states), cache)
            attention_output = merge_heads(attention_output).to(hidden_states.dtype)
            hidden_states = apply_feed_forward(layer, hidden_states + layer.self_attn.out_proj(attention_output))
        encoder_output: Tensor = encoder.layer_norm(hidden_states)
        return encoder_output

    def _compute_cross_attention_kv(self, encoder_output: Tensor) -> list[KVCache]:
        layers = self._model.model.decoder.layers
        return [project_keys_and_values(layer.encoder_attn, encoder_output) for layer in layers]


class BatchedWhisperEncoder(WhisperEncoder):
    """For a GPU. Every clip gets a copy of the padding frames, so that one attention call serves the whole batch."""

    def encode_clips(self, clips: Sequence[Samples], frame_counts: Sequence[int]) -> list[CrossAttentionGroup]:
        outputs = []
        for frame_count, group in _group_by_frame_count(clips, frame_counts):
            output = self._run_encoder(self.compute_log_mel(group), frame_count)
            if frame_count < _WINDOW_FRAME_COUNT:
                output = torch.cat([output, self._padding[0][:, frame_count:].expand(len(group), -1, -1)], dim=1)
            outputs.append(output)
        return [CrossAttentionGroup(self._compute_cross_attention_kv(torch.cat(outputs)), [])]

    def compute_log_mel(self, clips: Sequence[Samples]) -> Tensor:
        """The features of `WhisperFeatureExtractor`, which itself pads on the host and copies its result back."""
        extractor, device = self._feature_extractor, self._model.model.encoder.conv1.weight.device
        samples = torch.from_numpy(np.concatenate(clips, dtype=np.float32)).to(device)
        device_clips = torch.split(samples, [len(clip) for clip in clips])
        waveforms = torch.stack([pad(clip, (0, extractor.n_samples - len(clip))) for clip in device_clips])
        window = torch.hann_window(extractor.n_fft, device=device)
        spectra = torch.stft(waveforms, extractor.n_fft, extractor.hop_length, window=window, return_complex=True)
        mel_filters = torch.from_numpy(extractor.mel_filters).float().to(device)
        log_mel = (mel_filters.T @ spectra[..., :-1].abs().square()).clamp_min(1e-10).log10()
        return (torch.maximum(log_mel, log_mel.amax(dim=(1, 2), keepdim=True) - 8) + 4) / 4


def _group_by_frame_count(clips: Sequence[Samples], frame_counts: Sequence[int]) -> list[tuple[int, list[Samples]]]:
    groups = groupby(zip(clips, frame_counts, strict=True), key=lambda pair: pair[1])
    return [(frame_count, [clip for clip, _ in pairs]) for frame_count, pairs in groups]


def _compute_attention(queries: Tensor, cache: KVCache) -> Tensor:
    return scaled_dot_product_attention(queries, *cache)
