"""Greedy decoding with prefix caching: the KV cache of a common prompt prefix is computed and stored once."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from endow_exp.model.packed_kv_cache import PackedKVCache
from endow_exp.model.padded_kv_cache import PaddedKVCache, PrefixKVCache

type LogitsProcessor = Callable[[Sequence[int], Tensor], Tensor]
"""Takes the batch indices of the unfinished rows and their next-token logits, and returns the adjusted logits."""

ATTENTION_IMPLEMENTATION = "endow_shared_prefix"


def supports_prefix_caching(config: dict[str, Any]) -> bool:
    """Whether every layer uses full causal attention."""
    has_sliding_window = config.get("sliding_window") and config.get("use_sliding_window", True)
    return config.get("model_type") in ("llama", "mistral", "qwen2", "qwen3") and not has_sliding_window


def get_kv_bytes_per_token(model: Any) -> int:
    """Return the size of the keys and values of one token, over all layers."""
    config = model.config
    head_dim = model.model.layers[0].self_attn.head_dim
    return int(2 * config.num_hidden_layers * config.num_key_value_heads * head_dim * model.dtype.itemsize)


def decode_with_prefix_cache(
    model: Any,
    prompt_groups: Sequence[Sequence[list[int]]],
    max_new_tokens: Sequence[int],
    eos_token_ids: set[int],
    process_logits: LogitsProcessor,
    synchronization_interval: int = 1,
    is_packed: bool = False,
) -> list[list[int]]:
    """Return the generated token ids of each prompt, including its EOS token.

    The prompts of a group share a prefix. All groups form one batch, so a decoding step reads the weights once.
    Tokens are copied to the host, and finished rows are removed, every `synchronization_interval` steps.
    """
    cache = PackedKVCache(model) if is_packed else PaddedKVCache(model)
    logits = cache.prefill(*_split_prefixes(prompt_groups), max(max_new_tokens))
    sequences: list[list[int]] = [[] for _ in max_new_tokens]
    row_indices = list(range(len(sequences)))
    while True:
        step_count = min(synchronization_interval, *(max_new_tokens[row] - len(sequences[row]) for row in row_indices))
        steps = [process_logits(row_indices, logits).argmax(-1, keepdim=True)]
        while len(steps) < step_count:
            steps.append(process_logits(row_indices, cache.compute_logits(steps[-1])).argmax(-1, keepdim=True))
        unfinished = []
        for index, token_ids in enumerate(torch.cat(steps, dim=1).tolist()):
            sequence = sequences[row_indices[index]]
            sequence += truncate_after_eos(token_ids, eos_token_ids)
            if sequence[-1] not in eos_token_ids and len(sequence) < max_new_tokens[row_indices[index]]:
                unfinished.append(index)
        if not unfinished:
            return sequences
        next_token_ids = steps[-1]
        if len(unfinished) < len(row_indices):
            cache.select_rows(unfinished)
            row_indices = [row_indices[index] for index in unfinished]
            next_token_ids = next_token_ids[unfinished]
        logits = cache.compute_logits(next_token_ids)


def truncate_after_eos(token_ids: list[int], eos_token_ids: set[int]) -> list[int]:
    for index, token_id in enumerate(token_ids):
        if token_id in eos_token_ids:
            return token_ids[: index + 1]
    return token_ids


def _split_prefixes(prompt_groups: Sequence[Sequence[list[int]]]) -> tuple[list[list[int]], list[list[list[int]]]]:
    """Return the common prefix of each group, and the suffixes of its prompts."""
    prefixes = [_find_common_prefix(prompts) for prompts in prompt_groups]
    suffix_groups = [
        [token_ids[len(prefix) :] for token_ids in prompts]
        for prefix, prompts in zip(prefixes, prompt_groups, strict=True)
    ]
    return prefixes, suffix_groups


def _find_common_prefix(prompts: Sequence[list[int]]) -> list[int]:
    """Each prompt retains at least one suffix token, which gives its first logits."""
    # All prompts share whatever the lexicographically first and last ones share.
    first, last = min(prompts), max(prompts)
    max_length = min(map(len, prompts)) - 1
    length = 0
    while length < max_length and first[length] == last[length]:
        length += 1
    return first[:length]


def _forward_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, attention_mask: Any, *, scaling: float, **kwargs: Any
) -> tuple[Tensor, None]:
    cache: PrefixKVCache | PaddedKVCache | PackedKVCache = kwargs["endow_kv_cache"]
    attention_output = cache.compute_attention(module.layer_idx, query, key, value, scaling)
    return attention_output.transpose(1, 2).contiguous(), None


AttentionInterface.register(ATTENTION_IMPLEMENTATION, _forward_attention)
