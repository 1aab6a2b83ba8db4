"""Checkpoints with a real tokenizer and seeded random weights."""

import torch
import transformers

from benchmarks.measurement import SMOLLM

MISTRAL_7B = {
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "tie_word_embeddings": False,
}


def save_whisper(directory, name="openai/whisper-small.en", **config_overrides):
    return _save_checkpoint(
        directory, name, transformers.AutoModelForSpeechSeq2Seq, transformers.AutoProcessor, config_overrides
    )


def save_language_model(directory, name=SMOLLM, model_class=transformers.AutoModelForCausalLM, **config_overrides):
    return _save_checkpoint(directory, name, model_class, transformers.AutoTokenizer, config_overrides)


def _save_checkpoint(directory, name, model_class, processor_class, config_overrides):
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = model_class.from_config(
            transformers.AutoConfig.from_pretrained(name, **config_overrides), dtype=torch.bfloat16
        )
    model.generation_config = transformers.GenerationConfig.from_pretrained(name)
    model.save_pretrained(directory)
    processor_class.from_pretrained(name).save_pretrained(directory)
    return str(directory)
