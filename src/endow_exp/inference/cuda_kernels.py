"""Fused kernels for NVIDIA GPUs."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

_MIN_FLASH_ATTENTION_CAPABILITY = (8, 0)


class SequenceOffsets(NamedTuple):
    """Sequence `i` of a packed tensor spans `offsets[i]:offsets[i + 1]`."""

    offsets: Tensor
    max_length: int


def supports_varlen_attention(model: Any) -> bool:
    return (
        model.device.type == "cuda"
        and model.dtype in (torch.float16, torch.bfloat16)
        and torch.version.hip is None
        and torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(model.device) >= _MIN_FLASH_ATTENTION_CAPABILITY
    )


def compute_varlen_attention(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    query_offsets: SequenceOffsets,
    key_offsets: SequenceOffsets,
    scale: float,
    is_causal: bool,
) -> tuple[Tensor, Tensor]:
    """Run FlashAttention on packed (tokens, heads, head_dim) tensors. A causal mask is aligned to the last key.

    Returns:
        The output, and the (heads, tokens) log-sum-exp of the scores, which is +inf for a sequence without keys.
    """
    # The operator behind `torch.nn.attention.varlen`, whose own signature and backend vary between releases.
    output, log_sum_exp, *_ = torch.ops.aten._flash_attention_forward(
        queries,
        keys,
        values,
        query_offsets.offsets,
        key_offsets.offsets,
        query_offsets.max_length,
        key_offsets.max_length,
        dropout_p=0.0,
        is_causal=is_causal,
        return_debug_mask=False,
        scale=scale,
    )
    return output, log_sum_exp


def fuse_rms_norms(model: Any) -> None:
    """Replace the RMS norms of a Llama-style `model`, which launch eight kernels each, with torch's single kernel."""
    norm_class = type(model.model.norm)
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is norm_class:
                fused_norm = nn.RMSNorm(child.weight.shape, child.variance_epsilon)
                fused_norm.weight = child.weight
                module.register_module(name, fused_norm)
