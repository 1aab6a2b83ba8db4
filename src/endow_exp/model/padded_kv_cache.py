"""Prefix caching with plain tensor operations, for any device and precision. Suffixes are padded to one length."""

from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

_PREFILL_CHUNK_SIZE = 128


class PrefixKVCache:
    """The KV cache of one prefix."""

    def __init__(self, model: Any, prefix_ids: list[int]) -> None:
        self.length = len(prefix_ids)
        self._layers: dict[int, tuple[Tensor, Tensor]] = {}
        if prefix_ids:
            input_ids = torch.tensor([prefix_ids], device=model.device)
            model(input_ids=input_ids, use_cache=False, logits_to_keep=1, endow_kv_cache=self)

    def compute_attention(self, layer_index: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        self._layers[layer_index] = key[0].contiguous(), value[0].contiguous()
        queries_per_kv_head = query.shape[1] // key.shape[1]
        key = key.repeat_interleave(queries_per_kv_head, 1)
        value = value.repeat_interleave(queries_per_kv_head, 1)
        return scaled_dot_product_attention(query, key, value, is_causal=True, scale=scale)

    def compute_suffix_attention(
        self, layer_index: int, queries: Tensor, suffix_scores: Tensor, suffix_values: Tensor
    ) -> Tensor:
        """Attend from suffix tokens, with one softmax over this prefix and the suffix of each row."""
        if not self.length:
            return suffix_scores.softmax(-1, dtype=torch.float32).to(suffix_values.dtype) @ suffix_values
        prefix_keys, prefix_values = self._layers[layer_index]
        scores = torch.cat([torch.einsum("bhqd,hpd->bhqp", queries, prefix_keys), suffix_scores], dim=-1)
        weights = scores.softmax(-1, dtype=torch.float32).to(suffix_values.dtype)
        suffix_output = weights[..., self.length :] @ suffix_values
        return suffix_output + torch.einsum("bhqp,hpd->bhqd", weights[..., : self.length], prefix_values)


class PaddedKVCache:
    """The static KV cache of the left-padded suffixes of a batch. Rows with the same prefix must be adjacent."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._layers: dict[int, tuple[Tensor, Tensor]] = {}
        self._length = 0

    def prefill(self, prefixes: list[list[int]], suffix_groups: list[list[list[int]]], max_new_tokens: int) -> Tensor:
        """Cache each prefix and its group of suffixes, and return the next-token logits of every suffix."""
        self._prefixes: list[PrefixKVCache] = []
        for prefix_ids, group in zip(prefixes, suffix_groups, strict=True):
            self._prefixes += [PrefixKVCache(self._model, prefix_ids)] * len(group)
        suffixes = [suffix for group in suffix_groups for suffix in group]
        padded_length, device = max(map(len, suffixes)), self._model.device
        self._max_length = padded_length + max_new_tokens
        self._padding_lengths = torch.tensor([padded_length - len(suffix) for suffix in suffixes], device=device)
        input_ids = torch.tensor([[0] * (padded_length - len(suffix)) + suffix for suffix in suffixes], device=device)
        for chunk in torch.split(input_ids, _PREFILL_CHUNK_SIZE, dim=1):
            logits = self.compute_logits(chunk)
        return logits

    def compute_logits(self, input_ids: Tensor) -> Tensor:
        """Append `input_ids` to the cache, and return the next-token logits."""
        key_positions = torch.arange(self._length + input_ids.shape[1], device=input_ids.device)
        query_positions = key_positions[self._length :]
        is_causal = key_positions <= query_positions[:, None]
        is_token = key_positions >= self._padding_lengths[:, None, None]
        # A padding position attends to itself, so that no softmax is fully masked.
        is_diagonal = key_positions == query_positions[:, None]
        self._is_masked = ~((is_causal & is_token) | is_diagonal)[:, None, None]
        self._row_counts = {prefix: len(list(rows)) for prefix, rows in groupby(self._prefixes)}
        prefix_lengths = torch.tensor([[prefix.length] for prefix in self._prefixes], device=input_ids.device)
        position_ids = (query_positions - self._padding_lengths[:, None]).clamp_min(0) + prefix_lengths
        output = self._model(
            input_ids=input_ids, position_ids=position_ids, use_cache=False, logits_to_keep=1, endow_kv_cache=self
        )
        self._length = len(key_positions)
        logits: Tensor = output.logits[:, -1]
        return logits

    def select_rows(self, indices: list[int]) -> None:
        self._padding_lengths = self._padding_lengths[indices]
        self._prefixes = [self._prefixes[index] for index in indices]
        for layer_index, (keys, values) in self._layers.items():
            self._layers[layer_index] = keys[indices], values[indices]

    def compute_attention(self, layer_index: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        batch_size, kv_head_count, query_length, head_dim = key.shape
        if layer_index not in self._layers:
            shape = batch_size, kv_head_count, self._max_length, head_dim
            self._layers[layer_index] = key.new_empty(shape), value.new_empty(shape)
        key_length = self._length + query_length
        keys, values = (tensor[:, :, :key_length] for tensor in self._layers[layer_index])
        keys[:, :, self._length :] = key
        values[:, :, self._length :] = value

        # Grouped-query attention: the query heads of one KV head are stacked along the length axis.
        queries = (query * scale).reshape(batch_size, kv_head_count, -1, head_dim)
        scores = queries @ keys.mT
        scores.view(batch_size, kv_head_count, -1, query_length, key_length).masked_fill_(self._is_masked, -torch.inf)
        splits = (torch.split(tensor, list(self._row_counts.values())) for tensor in (queries, scores, values))
        outputs = [
            prefix.compute_suffix_attention(layer_index, *tensors)
            for prefix, *tensors in zip(self._row_counts, *splits, strict=True)
        ]
        return torch.cat(outputs).reshape(query.shape)
