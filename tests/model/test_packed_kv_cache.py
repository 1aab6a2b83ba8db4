"""The GPU's prefix cache, run on the CPU with a plain implementation of the FlashAttention kernel."""

from itertools import pairwise

import pytest
import torch
from transformers import AutoModelForCausalLM, LlamaConfig, Qwen3Config

from endow_exp.core.hashing import create_rng
from endow_exp.inference.cuda_kernels import SequenceOffsets, compute_varlen_attention, fuse_rms_norms
from endow_exp.model.prefix_caching import ATTENTION_IMPLEMENTATION, decode_with_prefix_cache

LAYER_COUNT = 2
EOS_TOKEN_IDS = {1, 2, 3, 4, 5}


def compute_reference_attention(queries, keys, values, query_offsets, key_offsets, scale, is_causal):
    output = torch.full_like(queries, torch.nan)
    log_sum_exp = torch.full((queries.shape[1], len(queries)), torch.nan)
    keys, values = (tensor.repeat_interleave(queries.shape[1] // keys.shape[1], 1) for tensor in (keys, values))
    ranges = zip(pairwise(query_offsets.offsets.tolist()), pairwise(key_offsets.offsets.tolist()), strict=True)
    for (query_start, query_end), (key_start, key_end) in ranges:
        if query_start == query_end:
            continue
        scores = torch.einsum("qhd,khd->hqk", queries[query_start:query_end], keys[key_start:key_end]) * scale
        _, query_count, key_count = scores.shape
        assert query_count <= query_offsets.max_length
        assert key_count <= key_offsets.max_length
        if is_causal:
            scores += torch.full((query_count, key_count), -torch.inf).triu(key_count - query_count + 1)
        output[query_start:query_end] = torch.einsum("hqk,khd->qhd", scores.softmax(-1), values[key_start:key_end])
        log_sum_exp[:, query_start:query_end] = scores.logsumexp(-1) if key_count else torch.inf
    return output, log_sum_exp


@pytest.fixture(autouse=True)
def attention_calls(monkeypatch):
    calls = []

    def record_call(*arguments):
        calls.append(arguments)
        return compute_reference_attention(*arguments)

    monkeypatch.setattr("endow_exp.model.packed_kv_cache.compute_varlen_attention", record_call)
    return calls


def create_model(config_class=LlamaConfig, **options):
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 32, "head_dim": 8, "num_hidden_layers": LAYER_COUNT}
    config = config_class(vocab_size=50, num_attention_heads=6, num_key_value_heads=2, initializer_range=0.3, **sizes)
    model = AutoModelForCausalLM.from_config(config, **options).eval().requires_grad_(False)
    for name, weight in model.named_parameters():
        if "norm" in name:
            weight.uniform_(0.5, 1.5)
    return model


def create_prompt_groups(prefix_lengths):
    rng = create_rng("packed", prefix_lengths)
    prefixes = [rng.integers(10, 50, length).tolist() for length in prefix_lengths]
    return [
        [[*prefix, 10 + row, *rng.integers(10, 50, 3 * row).tolist()] for row in range(3 - index % 3)]
        for index, prefix in enumerate(prefixes)
    ]


def generate_unbatched(model, prompt, max_new_tokens):
    sequence = []
    while len(sequence) < max_new_tokens and not EOS_TOKEN_IDS.intersection(sequence):
        sequence.append(int(model(torch.tensor([prompt + sequence])).logits[0, -1].argmax()))
    return sequence


@pytest.mark.parametrize("config_class", [LlamaConfig, Qwen3Config])
@pytest.mark.parametrize("prefix_lengths", [[20, 0, 7, 1, 45, 3], [0], [1]])
@pytest.mark.parametrize("synchronization_interval", [1, 4])
def test_sequences_match_unbatched_generation(monkeypatch, config_class, prefix_lengths, synchronization_interval):
    monkeypatch.setattr("endow_exp.model.packed_kv_cache._PREFILL_TOKEN_COUNT", 30)
    prompt_groups = create_prompt_groups(prefix_lengths)
    prompts = [prompt for group in prompt_groups for prompt in group]
    limits = [(9, 14, 1)[index % 3] for index in range(len(prompts))]
    baseline = create_model(config_class)
    expected = [generate_unbatched(baseline, prompt, limit) for prompt, limit in zip(prompts, limits, strict=True)]
    model = create_model(config_class, attn_implementation=ATTENTION_IMPLEMENTATION)
    fuse_rms_norms(model)
    assert expected == decode_with_prefix_cache(
        model,
        prompt_groups,
        limits,
        EOS_TOKEN_IDS,
        lambda rows, logits: logits,
        synchronization_interval,
        is_packed=True,
    )


def test_the_call_counts_do_not_depend_on_the_number_of_prefixes(attention_calls):
    model, token_counts = create_model(attn_implementation=ATTENTION_IMPLEMENTATION), []
    model.model.embed_tokens.register_forward_pre_hook(lambda module, inputs: token_counts.append(inputs[0].numel()))
    prompt_groups = [[[*[prefix] * 5, 10], [*[prefix] * 5, 11, 12]] for prefix in range(20)]
    decode_with_prefix_cache(model, prompt_groups, [2, 4] * 20, set(), lambda rows, logits: logits, 4, is_packed=True)
    # The prefixes, the suffixes without padding, and three steps, of which two lack the finished rows.
    assert token_counts == [100, 60, 40, 20, 20]
    assert len(attention_calls) == LAYER_COUNT * (1 + 2 * 4)


def test_the_installed_torch_has_the_flash_attention_operator():
    queries, keys = (torch.empty(shape, dtype=torch.bfloat16, device="meta") for shape in [(5, 6, 8), (9, 2, 8)])
    offsets = SequenceOffsets(torch.empty(3, dtype=torch.int32, device="meta"), 4)
    output, log_sum_exp = compute_varlen_attention(queries, keys, keys, offsets, offsets, 1.0, True)
    assert (output.shape, log_sum_exp.shape) == ((5, 6, 8), (6, 5))
