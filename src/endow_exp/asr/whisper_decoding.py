"""Batched greedy Whisper decoding."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

from endow_exp.asr.whisper_attention import (
    CrossAttentionGroup,
    KVCache,
    apply_feed_forward,
    merge_heads,
    project_keys_and_values,
    project_queries,
)
from endow_exp.asr.whisper_encoding import WhisperEncoder
from endow_exp.core.audio import Samples
from endow_exp.inference.device import get_synchronization_interval

_COMPACTION_THRESHOLD = 0.6
"""Finished rows are removed once at most this fraction is unfinished, because removal copies every KV cache."""
_ATTENTION_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN, which builds a plan for each new shape, and so for each token."""


class WhisperDecoder:
    def __init__(self, model: Any, encoder: WhisperEncoder, prompt_ids: list[int]) -> None:
        """`model` is a `WhisperForConditionalGeneration`, and `prompt_ids` the tokens that precede a transcript."""
        self.model = model
        self._encoder = encoder
        self._decoder = model.model.decoder
        self._prompt_ids = prompt_ids
        self._device = self._decoder.embed_tokens.weight.device
        config = model.generation_config
        self._eos_token_id: int = config.eos_token_id
        self._suppressed_ids = self._create_tensor(config.suppress_tokens or [])
        self._first_suppressed_ids = self._create_tensor(config.begin_suppress_tokens or [])

    @torch.inference_mode()
    def generate_tokens(
        self, clips: Sequence[Samples], max_new_tokens: Sequence[int], frame_counts: Sequence[int]
    ) -> list[list[int]]:
        """Return the token ids of each clip, without the prompt and the EOS token.

        Args:
            clips: Mono audio at 16 kHz.
            max_new_tokens: The token limit of each clip.
            frame_counts: The number of encoder frames to compute for each clip. The others are treated as padding.
        """
        with sdpa_kernel(_ATTENTION_BACKENDS):
            output_ids = self._decode_greedily(self._encoder.encode_clips(clips, frame_counts), max_new_tokens)
        return [[token_id for token_id in row if token_id != self._eos_token_id] for row in output_ids.tolist()]

    def _decode_greedily(self, groups: list[CrossAttentionGroup], max_new_tokens: Sequence[int]) -> Tensor:
        """Return the generated token ids, padded with the EOS token."""
        batch_size, step_count = len(max_new_tokens), max(max_new_tokens)
        synchronization_interval = get_synchronization_interval(self._device.type)
        output_ids = torch.full((batch_size, step_count), self._eos_token_id, device=self._device)
        row_indices = torch.arange(batch_size, device=self._device)
        token_limits = self._create_tensor(max_new_tokens)
        caches = _allocate_caches(groups[0], batch_size, len(self._prompt_ids) + step_count)
        input_ids = self._create_tensor(self._prompt_ids).expand(batch_size, -1)
        unfinished = torch.ones_like(row_indices, dtype=torch.bool)
        position = 0
        for step in range(step_count):
            if step % synchronization_interval == 0:
                indices = unfinished.nonzero()[:, 0]
                if len(indices) == 0:
                    break
                if len(indices) <= _COMPACTION_THRESHOLD * len(unfinished):
                    masks = _split_by_group(unfinished, groups)
                    groups = [group.select_rows(mask) for group, mask in masks if mask.any()]
                    caches = [cache.select_rows(indices) for cache in caches]
                    row_indices, token_limits, input_ids, unfinished = (
                        tensor[indices] for tensor in (row_indices, token_limits, input_ids, unfinished)
                    )
            logits = self._compute_logits(input_ids, position, caches, groups)
            logits.index_fill_(1, self._suppressed_ids, -torch.inf)
            if step == 0:
                logits.index_fill_(1, self._first_suppressed_ids, -torch.inf)
            position += input_ids.shape[1]
            next_token_ids = logits.argmax(-1).masked_fill_(~unfinished, self._eos_token_id)
            output_ids[:, step].index_copy_(0, row_indices, next_token_ids)
            unfinished = (next_token_ids != self._eos_token_id) & (token_limits > step + 1)
            input_ids = next_token_ids[:, None]
        return output_ids

    def _create_tensor(self, values: Sequence[int]) -> Tensor:
        return torch.tensor(values, dtype=torch.int64, device=self._device)

    def _compute_logits(
        self, input_ids: Tensor, start: int, caches: list[KVCache], groups: list[CrossAttentionGroup]
    ) -> Tensor:
        """Run the decoder on `input_ids` from position `start`, extend `caches`, and return the next-token logits."""
        end = start + input_ids.shape[1]
        hidden_states = self._decoder.embed_tokens(input_ids) + self._decoder.embed_positions.weight[start:end]
        for layer_index, layer in enumerate(self._decoder.layers):
            normalized_states = layer.self_attn_layer_norm(hidden_states)
            keys, values = caches[layer_index]
            keys[:, :, start:end], values[:, :, start:end] = project_keys_and_values(layer.self_attn, normalized_states)
            queries = project_queries(layer.self_attn, normalized_states)
            attention_output = scaled_dot_product_attention(
                queries, keys[:, :, :end], values[:, :, :end], is_causal=start == 0
            )
            hidden_states = hidden_states + layer.self_attn.out_proj(merge_heads(attention_output))

            queries = project_queries(layer.encoder_attn, layer.encoder_attn_layer_norm(hidden_states))
            attention_output = torch.cat(
                [group.compute_attention(layer_index, rows) for group, rows in _split_by_group(queries, groups)]
            )
            hidden_states = hidden_states + layer.encoder_attn.out_proj(merge_heads(attention_output))
            hidden_states = apply_feed_forward(layer, hidden_states)
        logits: Tensor = self.model.proj_out(self._decoder.layer_norm(hidden_states[:, -1]))
        return logits


def _allocate_caches(group: CrossAttentionGroup, batch_size: int, max_length: int) -> list[KVCache]:
    """Return a static self-attention KV cache for each decoder layer, with the heads, dtype and device of `group`."""
    template = group.clip_caches[0].keys
    _, head_count, _, head_dim = template.shape
    shape = batch_size, head_count, max_length, head_dim
    return [KVCache(template.new_empty(shape), template.new_empty(shape)) for _ in group.clip_caches]


def _split_by_group(rows: Tensor, groups: list[CrossAttentionGroup]) -> Iterator[tuple[CrossAttentionGroup, Tensor]]:
    return zip(groups, torch.split(rows, [group.batch_size for group in groups]), strict=True)
