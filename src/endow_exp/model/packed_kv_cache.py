"""Prefix caching for a GPU: no padding, and two attention calls in each layer for any number of prefixes.

Each prefix and each row owns a span of one flat KV cache. A row attends to its prefix and to its own span separately,
and the two outputs are weighted by their softmax denominators.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor

from endow_exp.inference.cuda_kernels import SequenceOffsets, compute_varlen_attention

_PREFILL_TOKEN_COUNT = 16384
"""The most tokens in one forward pass, unless a single sequence is longer."""


@dataclass(eq=False)
class _Span:
    """The cache slots `start:start + length`, which hold the tokens that follow `prefix`."""

    start: int
    prefix: _Span | None = None
    length: int = 0


class _AttentionLayout(NamedTuple):
    query_offsets: SequenceOffsets
    key_offsets: SequenceOffsets


class PackedKVCache:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._queries_per_kv_head = model.config.num_attention_heads // model.config.num_key_value_heads
        self._layers: dict[int, tuple[Tensor, Tensor]] = {}

    def prefill(self, prefixes: list[list[int]], suffix_groups: list[list[list[int]]], max_new_tokens: int) -> Tensor:
        """Cache each prefix and its group of suffixes, and return the next-token logits of every suffix."""
        self._slot_count = 0
        prefix_spans = [self._allocate_span(len(token_ids)) for token_ids in prefixes]
        self._rows = [
            self._allocate_span(len(token_ids) + max_new_tokens, prefix_span)
            for prefix_span, suffixes in zip(prefix_spans, suffix_groups, strict=True)
            for token_ids in suffixes
        ]
        self._prefill_spans(prefix_spans, prefixes)
        return torch.cat(self._prefill_spans(self._rows, [ids for suffixes in suffix_groups for ids in suffixes]))

    def compute_logits(self, input_ids: Tensor) -> Tensor:
        """Append the (rows, 1) `input_ids` to the cache, and return the next-token logits."""
        return self._run_model(self._rows, input_ids[:, 0], [1] * len(self._rows))

    def select_rows(self, indices: list[int]) -> None:
        self._rows = [self._rows[index] for index in indices]

    def compute_attention(self, layer_index: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        """The arguments and the result are (1, heads, tokens, head_dim)."""
        query, key, value = (tensor[0].transpose(0, 1) for tensor in (query, key, value))
        if layer_index not in self._layers:
            shape = self._slot_count, *key.shape[1:]
            self._layers[layer_index] = key.new_empty(shape), value.new_empty(shape)
        keys, values = self._layers[layer_index]
        keys.index_copy_(0, self._slots, key)
        values.index_copy_(0, self._slots, value)
        if self._is_decoding:
            # The query heads of a KV head become consecutive tokens, so that one kernel block serves all of them.
            query = _swap_head_groups(query, key.shape[1])
        output, log_sum_exp = compute_varlen_attention(query, keys, values, *self._layout, scale, not self._is_decoding)
        if self._prefix_layout:
            prefix_output, prefix_log_sum_exp = compute_varlen_attention(
                query, keys, values, *self._prefix_layout, scale, False
            )
            prefix_weight = (prefix_log_sum_exp.nan_to_num(posinf=-torch.inf) - log_sum_exp).sigmoid()
            output = output.lerp_(prefix_output, prefix_weight.T[..., None].to(output.dtype))
        if self._is_decoding:
            output = torch.unflatten(output, 0, (len(key), -1)).transpose(1, 2).flatten(1, 2)
        return output.transpose(0, 1)[None]

    def _allocate_span(self, capacity: int, prefix: _Span | None = None) -> _Span:
        self._slot_count += capacity
        return _Span(self._slot_count - capacity, prefix)

    def _prefill_spans(self, spans: list[_Span], sequences: list[list[int]]) -> list[Tensor]:
        logits = []
        for indices in _split_by_token_count(sequences):
            input_ids = self._copy_to_device([token_id for index in indices for token_id in sequences[index]])
            token_counts = [len(sequences[index]) for index in indices]
            logits.append(self._run_model([spans[index] for index in indices], input_ids, token_counts))
        return logits

    def _run_model(self, spans: list[_Span], input_ids: Tensor, token_counts: list[int]) -> Tensor:
        """Append `token_counts` of the packed `input_ids` to each span, and return the logits of its last token."""
        self._is_decoding = max(token_counts) == 1
        queries_per_token = self._queries_per_kv_head if self._is_decoding else 1
        slots: list[int] = []
        positions: list[int] = []
        query_counts: dict[_Span, int] = {}
        prefix_query_counts: dict[_Span, int] = {}
        for span, token_count in zip(spans, token_counts, strict=True):
            first_slot = span.start + span.length
            first_position = span.length + (span.prefix.length if span.prefix else 0)
            slots += range(first_slot, first_slot + token_count)
            positions += range(first_position, first_position + token_count)
            span.length += token_count
            query_counts[span] = token_count * queries_per_token
            if span.prefix:
                prefix_query_counts[span.prefix] = prefix_query_counts.get(span.prefix, 0) + query_counts[span]
        self._slots = self._copy_to_device(slots)
        self._layout = self._build_layout(query_counts)
        has_prefix = any(prefix.length for prefix in prefix_query_counts)
        self._prefix_layout = self._build_layout(prefix_query_counts) if has_prefix else None
        output = self._model(
            input_ids=input_ids[None],
            position_ids=self._copy_to_device(positions)[None],
            use_cache=False,
            logits_to_keep=self._copy_to_device([end - 1 for end in accumulate(token_counts)]),
            endow_kv_cache=self,
        )
        logits: Tensor = output.logits[0]
        return logits

    def _build_layout(self, query_counts: dict[_Span, int]) -> _AttentionLayout:
        """The kernel expects adjacent sequences, so the slots between two spans form a sequence without queries."""
        query_ranges = pairwise(accumulate(query_counts.values(), initial=0))
        query_offsets = [offset for query_range in query_ranges for offset in query_range]
        key_offsets = [offset for span in query_counts for offset in (span.start, span.start + span.length)]
        max_key_length = max(span.length for span in query_counts)
        return _AttentionLayout(
            SequenceOffsets(self._copy_to_device(query_offsets, torch.int32), max(query_counts.values())),
            SequenceOffsets(self._copy_to_device(key_offsets, torch.int32), max_key_length),
        )

    def _copy_to_device(self, values: Sequence[int], dtype: torch.dtype = torch.int64) -> Tensor:
        return torch.tensor(values, dtype=dtype).to(self._model.device, non_blocking=True)


def _swap_head_groups(query: Tensor, kv_head_count: int) -> Tensor:
    """Reshape (tokens, kv_heads * group, head_dim) to (tokens * group, kv_heads, head_dim)."""
    return torch.unflatten(query, 1, (kv_head_count, -1)).transpose(1, 2).flatten(0, 1)


def _split_by_token_count(sequences: list[list[int]]) -> Iterator[list[int]]:
    """Yield the indices of the non-empty sequences of each forward pass."""
    indices: list[int] = []
    token_count = 0
    for index, token_ids in enumerate(sequences):
        if indices and token_count + len(token_ids) > _PREFILL_TOKEN_COUNT:
            yield indices
            indices, token_count = [], 0
        if token_ids:
            indices.append(index)
            token_count += len(token_ids)
    if indices:
        yield indices
