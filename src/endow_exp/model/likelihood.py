"""The log-probability that a loaded transformers model gives to a completion."""

from typing import Any

import torch

from endow_exp.core.generation import Prompt
from endow_exp.model.batch_generation import BatchGenerator
from endow_exp.model.padded_kv_cache import PrefixKVCache


@torch.inference_mode()
def compute_log_likelihood(generator: BatchGenerator, prompt: Prompt, completion: str) -> float:
    """Return the sum over the tokens of `completion`, at most `prompt.max_tokens` of them, without an EOS token."""
    model, tokenizer = generator.model, generator.prompt_tokenizer
    (prompt_ids,) = tokenizer.encode_prompts([tokenizer.render_prompt(prompt.text, is_constrained=True)])
    completion_ids = tokenizer.encode_choice(completion)[: prompt.max_tokens]
    if not completion_ids:
        return 0.0
    labels = torch.tensor([completion_ids], device=model.device)
    options: dict[str, Any]
    if model.config.is_encoder_decoder:
        input_ids, options = prompt_ids, {"labels": labels}
    else:
        input_ids, options = prompt_ids + completion_ids[:-1], {"logits_to_keep": len(completion_ids)}
    if generator.uses_prefix_cache:
        # The attention function of such a model delegates to a cache object. An empty prefix attends causally.
        options["endow_kv_cache"] = PrefixKVCache(model, [])
    logits = model(input_ids=torch.tensor([input_ids], device=model.device), use_cache=False, **options).logits
    log_probabilities = logits[0, -len(completion_ids) :].float().log_softmax(-1)
    return float(log_probabilities.gather(1, labels.T).sum())
