"""Validates that `HuggingFaceModel` can load a checkpoint."""

from typing import Any

from endow_exp.core.errors import EndowError

_GENERATIVE_SUFFIXES = ("CausalLM", "ConditionalGeneration", "LMHeadModel")
_KNOWN_MODEL_TYPES = ("t5", "llama", "mistral", "qwen2", "qwen3")
"""Accepted without importing transformers, which takes seconds."""


def check_architecture(name: str, config: dict[str, Any]) -> None:
    """Raise `EndowError` unless AutoModelForCausalLM or AutoModelForSeq2SeqLM loads a checkpoint with `config`."""
    architectures = config.get("architectures") or ["ForCausalLM"]
    model_type = config.get("model_type")
    if model_type == "whisper" or not any(item.endswith(_GENERATIVE_SUFFIXES) for item in architectures):
        raise EndowError(f"{name} is a {architectures[0]}, not a language model; correct model.name")
    if model_type in _KNOWN_MODEL_TYPES:
        return
    from transformers.models.auto import modeling_auto

    if config.get("is_encoder_decoder"):
        loader, model_types = "AutoModelForSeq2SeqLM", modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
    else:
        loader, model_types = "AutoModelForCausalLM", modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    if model_type not in model_types:
        raise EndowError(
            f"{name} has model_type '{model_type}', which {loader} cannot load; "
            "set model.name to a text-only checkpoint, or serve this one and use model=server"
        )
