"""The least time that the GPU needs for a workload, from its measured matrix and memory throughput."""

import os
from itertools import groupby

import torch

from benchmarks.measurement import time_call


def measure_ceilings():
    """bfloat16 FLOP/s of a large matrix product, and bytes a second, read and written, of a large copy."""
    matrix = torch.randn(8192, 8192, dtype=torch.bfloat16, device="cuda")
    buffer = torch.randn(2**29, device="cuda")
    return 2 * 8192**3 / _time_kernel(lambda: matrix @ matrix), 2 * buffer.nbytes / _time_kernel(buffer.clone)


def compute_floor_seconds(config, requests, flops, bandwidth):
    """Each prefix is computed once, and all rows form one batch. A pass is bound by arithmetic or by memory."""
    query_size = config.num_attention_heads * config.head_dim
    kv_size = config.num_key_value_heads * config.head_dim
    layer_size = config.hidden_size * (2 * query_size + 2 * kv_size + 3 * config.intermediate_size)
    weight_count = config.num_hidden_layers * layer_size

    def compute_pass_seconds(token_count, attention_pair_count, cached_token_count):
        flop_count = 2 * weight_count * token_count + 4 * query_size * config.num_hidden_layers * attention_pair_count
        byte_count = 2 * (weight_count + 2 * kv_size * config.num_hidden_layers * cached_token_count)
        return max(flop_count / flops, byte_count / bandwidth)

    token_count = pair_count = 0
    for _, group in groupby(sorted(requests, key=lambda request: request.prefix), key=lambda request: request.prefix):
        prompts = [request.input_ids for request in group]
        prefix_length = len(os.path.commonprefix(prompts))  # noqa: RUF071 (compares token ids)
        token_count += prefix_length + sum(len(prompt) - prefix_length for prompt in prompts)
        pair_count += (prefix_length**2 + sum(len(prompt) ** 2 - prefix_length**2 for prompt in prompts)) / 2
    row_count, context_count = len(requests), sum(len(request.input_ids) for request in requests)
    return compute_pass_seconds(token_count, pair_count, token_count) + sum(
        compute_pass_seconds(row_count, context_count + step * row_count, token_count + step * row_count)
        for step in range(1, requests[0].max_new_tokens)
    )


def _time_kernel(launch_kernel, repeat_count=10):
    def launch_kernels():
        for _ in range(repeat_count):
            launch_kernel()
        torch.cuda.synchronize()

    return min(time_call(launch_kernels)[0] for _ in range(3)) / repeat_count
