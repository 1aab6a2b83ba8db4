"""Faster replacements for `torch.nn.Linear` on x86 CPUs. They call private torch operators."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from endow_exp.inference.device import has_cpu_feature

_BATCH_SIZE_HINT = 64


class Int8Linear(nn.Module):
    """Dynamic int8 quantization of weights and activations. Per-row scales make a row independent of its batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, weight_scales = _quantize_rows(linear.weight.detach())
        self.weight = weight.t()
        self.weight_scales = weight_scales.t()
        self.bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach().clone()

    def forward(self, inputs: Tensor) -> Tensor:
        quantized_inputs, input_scales = _quantize_rows(inputs.flatten(0, -2))
        product = torch._int_mm(quantized_inputs, self.weight).float().mul_(input_scales)
        return product.mul_(self.weight_scales).add_(self.bias).view(*inputs.shape[:-1], -1)


class PackedLinear(nn.Module):
    """A float32 linear layer on oneDNN, which unlike MKL also uses the full vector width of AMD CPUs."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed_weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _BATCH_SIZE_HINT)
        self.weight = torch.empty(0)  # T5 reads its dtype
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self.packed_weight, self.bias, "none", [], "")
        return outputs


def optimize_linear_layers(model: nn.Module, device: str, precision: str) -> None:
    """Install the kernel for `device` and `precision`, if there is one."""
    if precision == "int8":
        replace_linear_layers(model, Int8Linear)
    elif device == "cpu" and precision == "float32" and has_cpu_feature("avx2"):
        replace_linear_layers(model, PackedLinear)


def replace_linear_layers(model: nn.Module, create_layer: Callable[[nn.Linear], nn.Module]) -> None:
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear:
                module.register_module(name, create_layer(child))
    # The remaining parameters are views of the memory-mapped checkpoint, and would keep all of it resident.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()


def _quantize_rows(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-8).div_(127)
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales
