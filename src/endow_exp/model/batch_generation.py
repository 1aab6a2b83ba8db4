"""Generates the completions of a batch of tokenized prompts with a loaded transformers model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor

from endow_exp.core.generation import Completion
from endow_exp.core.hashing import create_rng
from endow_exp.inference.device import get_synchronization_interval, is_discrete_gpu
from endow_exp.model.constrained_decoding import ChoiceConstraint, TrieNode
from endow_exp.model.prefix_caching import (
    LogitsProcessor,
    decode_with_prefix_cache,
    get_kv_bytes_per_token,
    truncate_after_eos,
)
from endow_exp.model.prompt_tokenizer import PromptTokenizer

_CPU_PREFIX_CACHE_BYTES = 1_000_000_000


class GenerationRequest(NamedTuple):
    prompt_index: int
    prefix: str
    """Adjacent requests with the same `prefix` share a KV cache."""
    input_ids: list[int]
    max_new_tokens: int
    choice_trie: TrieNode | None
    open_reasoning_tag: str
    """The reasoning tag that the chat template has already opened, if any."""


@dataclass
class BatchGenerator:
    model: Any
    prompt_tokenizer: PromptTokenizer
    uses_prefix_cache: bool
    temperature: float
    seed: int
    uses_packed_kv_cache: bool = False

    def split_to_memory_budget(self, requests: list[GenerationRequest]) -> Iterator[list[GenerationRequest]]:
        """Bound the total size of the prefix caches on a CPU, which swaps where a GPU raises an error."""
        if not self.uses_prefix_cache or is_discrete_gpu(self.model.device.type):
            yield requests
            return
        token_budget = _CPU_PREFIX_CACHE_BYTES / get_kv_bytes_per_token(self.model)
        chunk: list[GenerationRequest] = []
        token_count = 0
        for group in _group_by_prefix(requests):
            max_prefix_length = len(group[0].input_ids)
            if chunk and token_count + max_prefix_length > token_budget:
                yield chunk
                chunk, token_count = [], 0
            chunk += group
            token_count += max_prefix_length
        yield chunk

    @torch.inference_mode()
    def generate_completions(self, requests: Sequence[GenerationRequest]) -> list[Completion]:
        eos_token_ids = self._eos_token_ids
        terminator_ids = sorted(eos_token_ids | self.prompt_tokenizer.terminator_ids)
        constraint = ChoiceConstraint([request.choice_trie for request in requests], min(eos_token_ids), terminator_ids)
        sample_logits = self._create_sampler(requests)

        def process_logits(row_indices: Sequence[int], logits: Tensor) -> Tensor:
            return constraint.constrain_logits(row_indices, sample_logits(row_indices, logits))

        generate_tokens = self._generate_with_prefix_cache if self.uses_prefix_cache else self._generate_with_padding
        sequences = generate_tokens(requests, process_logits)
        completions = []
        for row_index, (request, token_ids) in enumerate(zip(requests, sequences, strict=True)):
            if request.choice_trie:
                text = constraint.selected_choices[row_index]
            else:
                text = request.open_reasoning_tag + self.prompt_tokenizer.decode_completion(token_ids, eos_token_ids)
            status = "ok" if token_ids[-1] in eos_token_ids else "truncated"
            completions.append(Completion(text, status, len(request.input_ids), len(token_ids)))
        return completions

    def _generate_with_prefix_cache(
        self, requests: Sequence[GenerationRequest], process_logits: LogitsProcessor
    ) -> list[list[int]]:
        prompt_groups = [[request.input_ids for request in group] for group in _group_by_prefix(requests)]
        max_new_tokens = [request.max_new_tokens for request in requests]
        # The trie is on the host, so constrained decoding synchronizes at each of its few steps in any case.
        is_constrained = any(request.choice_trie for request in requests)
        interval = 1 if is_constrained else get_synchronization_interval(self.model.device.type)
        return decode_with_prefix_cache(
            self.model,
            prompt_groups,
            max_new_tokens,
            self._eos_token_ids,
            process_logits,
            interval,
            self.uses_packed_kv_cache,
        )

    def _generate_with_padding(
        self, requests: Sequence[GenerationRequest], process_logits: LogitsProcessor
    ) -> list[list[int]]:
        tokenizer = self.prompt_tokenizer.tokenizer
        is_encoder_decoder = self.model.config.is_encoder_decoder
        inputs = tokenizer.pad(
            {"input_ids": [request.input_ids for request in requests]},
            padding_side="right" if is_encoder_decoder else "left",
            return_tensors="pt",
        )
        output_ids = self.model.generate(
            **inputs.to(self.model.device),
            max_new_tokens=max(request.max_new_tokens for request in requests),
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            eos_token_id=sorted(self._eos_token_ids),
            pad_token_id=tokenizer.pad_token_id,
            logits_processor=[lambda input_ids, logits: process_logits(range(len(requests)), logits)],
        )
        # The output starts with the decoder start token, or with the padded prompt.
        start = 1 if is_encoder_decoder else inputs.input_ids.shape[1]
        return [
            truncate_after_eos(token_ids[: request.max_new_tokens], self._eos_token_ids)
            for token_ids, request in zip(output_ids[:, start:].tolist(), requests, strict=True)
        ]

    def _create_sampler(self, requests: Sequence[GenerationRequest]) -> LogitsProcessor:
        """Gumbel-max sampling. Each prompt seeds a separate RNG, so its sample does not depend on the batch."""
        if not self.temperature:
            return lambda row_indices, logits: logits
        rngs = [create_rng("sampling", self.seed, request.input_ids) for request in requests]

        def add_gumbel_noise(row_indices: Sequence[int], logits: Tensor) -> Tensor:
            noise = [torch.from_numpy(rngs[index].gumbel(size=logits.shape[1])) for index in row_indices]
            return logits.float() / self.temperature + torch.stack(noise).float().to(logits.device)

        return add_gumbel_noise

    @cached_property
    def _eos_token_ids(self) -> set[int]:
        configured_ids = self.model.generation_config.eos_token_id
        if not isinstance(configured_ids, list):
            configured_ids = [configured_ids]
        return {*configured_ids, self.prompt_tokenizer.tokenizer.eos_token_id} - {None}


def _group_by_prefix(requests: Sequence[GenerationRequest]) -> list[list[GenerationRequest]]:
    return [list(group) for _, group in groupby(requests, key=lambda request: request.prefix)]
