"""KV caches and attention for Whisper. Tensors are (batch, heads, length, head_dim) unless stated otherwise."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import gelu, pad, scaled_dot_product_attention

_MATMUL_BLOCK_SIZE = 8
_QUERY_CHUNK_SIZE = 16
"""Bounds the memory of the attention scores of a long prompt."""


class KVCache(NamedTuple):
    """The keys and values of one attention layer."""

    keys: Tensor
    values: Tensor

    def slice_from(self, start_frame: int) -> KVCache:
        return KVCache(self.keys[..., start_frame:, :], self.values[..., start_frame:, :])

    def concatenate(self, other: KVCache) -> KVCache:
        """Append the frames of `other`, which has one row, to every row."""
        keys, values = (tensor.expand(len(self.keys), -1, -1, -1) for tensor in other)
        return KVCache(torch.cat([self.keys, keys], dim=2), torch.cat([self.values, values], dim=2))

    def select_rows(self, indices: Tensor) -> KVCache:
        """Move the selected rows to the front, in place: a copy of every layer would double the peak memory."""
        return KVCache(*(tensor[: len(indices)].copy_(tensor.index_select(0, indices)) for tensor in self))


class CrossAttentionGroup(NamedTuple):
    """The cross-attention KV caches, by decoder layer, of clips that have the same frame count.

    No clip is padded to the length of another, so its result does not depend on its batch.
    """

    clip_caches: list[KVCache]
    padding_caches: list[KVCache]
    """The remaining frames of the 30 s window, shared by all clips. Empty for the full window."""

    @property
    def batch_size(self) -> int:
        return len(self.clip_caches[0].keys)

    def select_rows(self, keep_mask: Tensor) -> CrossAttentionGroup:
        if keep_mask.all():
            return self
        indices = keep_mask.nonzero()[:, 0]
        return CrossAttentionGroup([cache.select_rows(indices) for cache in self.clip_caches], self.padding_caches)

    def compute_attention(self, layer_index: int, queries: Tensor) -> Tensor:
        clip_cache = self.clip_caches[layer_index]
        if not self.padding_caches:
            return scaled_dot_product_attention(queries, *clip_cache)
        padding_cache = self.padding_caches[layer_index]
        chunks = torch.split(queries, _QUERY_CHUNK_SIZE, dim=2)
        return torch.cat([_compute_attention_with_padding(chunk, clip_cache, padding_cache) for chunk in chunks], dim=2)


def project_queries(attention: Any, hidden_states: Tensor) -> Tensor:
    """`attention` is a `WhisperAttention`, and `hidden_states` is (batch, length, d_model)."""
    return _split_heads(attention.q_proj(hidden_states), attention.num_heads)


def project_keys_and_values(attention: Any, hidden_states: Tensor) -> KVCache:
    keys = _split_heads(attention.k_proj(hidden_states), attention.num_heads).contiguous()
    values = _split_heads(attention.v_proj(hidden_states), attention.num_heads).contiguous()
    return KVCache(keys, values)


def merge_heads(attention_output: Tensor) -> Tensor:
    return attention_output.transpose(1, 2).flatten(2)


def apply_feed_forward(layer: Any, hidden_states: Tensor) -> Tensor:
    feed_forward_output: Tensor = layer.fc2(gelu(layer.fc1(layer.final_layer_norm(hidden_states))))
    return hidden_states + feed_forward_output


def compute_bfloat16_attention(queries: Tensor, cache: KVCache) -> Tensor:
    """Attention for one clip. One head at a time, the scores fit the CPU cache and use oneDNN's bfloat16 kernels."""
    scaled_queries = (queries[0] * queries.shape[-1] ** -0.5).bfloat16()
    heads = zip(scaled_queries, cache.keys[0], cache.values[0], strict=True)
    return torch.stack([(q @ k.T).softmax(-1) @ v for q, k, v in heads]).unsqueeze(0)


def _split_heads(hidden_states: Tensor, head_count: int) -> Tensor:
    return hidden_states.view(*hidden_states.shape[:2], head_count, -1).transpose(1, 2)


def _compute_attention_with_padding(queries: Tensor, clip_cache: KVCache, padding_cache: KVCache) -> Tensor:
    """One softmax over the frames of each clip and the padding frames that all clips share."""
    queries = queries * queries.shape[-1] ** -0.5
    scores = torch.cat([queries @ clip_cache.keys.mT, _multiply_in_blocks(queries, padding_cache.keys[0].mT)], dim=-1)
    frame_counts = [clip_cache.keys.shape[2], padding_cache.keys.shape[2]]
    clip_weights, padding_weights = torch.split(scores.softmax(-1), frame_counts, dim=-1)
    return clip_weights @ clip_cache.values + _multiply_in_blocks(padding_weights, padding_cache.values[0])


def _multiply_in_blocks(batched: Tensor, shared: Tensor) -> Tensor:
    """Compute `batched @ shared`, where `shared` has no batch axis.

    Blocks of a fixed size always select the same kernel, so the rounding of a row does not depend on its batch.
    """
    batch_size, head_count, query_length, _ = batched.shape
    row_count = batch_size * query_length
    rows = pad(batched.transpose(0, 1).flatten(1, 2), (0, 0, 0, -row_count % _MATMUL_BLOCK_SIZE))
    product = torch.cat([block @ shared for block in torch.split(rows, _MATMUL_BLOCK_SIZE, dim=1)], dim=1)
    return product[:, :row_count].reshape(head_count, batch_size, query_length, -1).transpose(0, 1)
