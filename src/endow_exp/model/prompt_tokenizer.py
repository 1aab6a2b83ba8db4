"""Converts between text and token ids for chat, base and encoder-decoder models."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import batched, chain
from typing import Any

from endow_exp.inference.device import count_cpu_cores
from endow_exp.text.reasoning import find_open_tag, is_reasoning_delimiter, skip_reasoning

_TOKENIZER_BATCH_SIZE = 4
_TEMPLATE_DATE = "26 Jul 2024"
"""Without a date, some chat templates insert the current one."""


class PromptTokenizer:
    """Wraps a transformers tokenizer, and applies its chat template."""

    def __init__(self, tokenizer: Any, is_encoder_decoder: bool) -> None:
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        self.tokenizer = tokenizer
        self._is_encoder_decoder = is_encoder_decoder

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(token_ids) for token_ids in self.tokenizer(list(texts), add_special_tokens=False).input_ids]

    def render_prompt(self, text: str, is_constrained: bool = False) -> str:
        """Apply the chat template, if any. A constrained completion starts after the reasoning block."""
        if not self._is_chat:
            return text
        rendered_prompt: str = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": text}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            date_string=_TEMPLATE_DATE,
        )
        return skip_reasoning(rendered_prompt) if is_constrained else rendered_prompt

    def find_open_reasoning_tag(self, rendered_prompt: str) -> str:
        return find_open_tag(rendered_prompt) if self._is_chat else ""

    def encode_prompts(self, rendered_prompts: list[str]) -> list[list[int]]:
        """The tokenizer releases the GIL. On one thread, long prompts take as long as a GPU's forward passes."""
        first_batch, *other_batches = batched(rendered_prompts, _TOKENIZER_BATCH_SIZE, strict=False)
        # The first call resets the truncation and padding of the tokenizer, which is not thread-safe.
        sequences = self._encode_batch(first_batch)
        with ThreadPoolExecutor(count_cpu_cores()) as pool:
            return list(chain(sequences, *pool.map(self._encode_batch, other_batches)))

    def _encode_batch(self, rendered_prompts: Sequence[str]) -> list[list[int]]:
        # A rendered chat template already has its BOS token.
        options = {"add_special_tokens": not self._is_chat, "return_attention_mask": False}
        return list(self.tokenizer(list(rendered_prompts), **options).input_ids)

    def encode_choice(self, choice: str) -> list[int]:
        if self._is_chat or self._is_encoder_decoder:
            return list(self.tokenizer.encode(choice, add_special_tokens=False))
        # A base model continues the last line of the prompt, so its completion starts with a space.
        prefix_ids, token_ids = self.tokenizer([":", f": {choice}"], add_special_tokens=False).input_ids
        return list(token_ids[len(prefix_ids) :])

    def decode_completion(self, token_ids: list[int], eos_token_ids: set[int]) -> str:
        """Omit EOS tokens and special tokens, except those that delimit reasoning."""
        omitted_ids = eos_token_ids | self._omitted_special_ids
        return str(self.tokenizer.decode([token_id for token_id in token_ids if token_id not in omitted_ids])).strip()

    @cached_property
    def terminator_ids(self) -> set[int]:
        """The period and the newline, if they are single tokens. They can follow a complete choice."""
        last_ids = [token_ids[-1] for token_ids in self.tokenizer(["a.", "a\n"], add_special_tokens=False).input_ids]
        return {token_id for token_id in last_ids if self.tokenizer.decode(token_id) in (".", "\n")}

    @property
    def _is_chat(self) -> bool:
        return bool(self.tokenizer.chat_template) and not self._is_encoder_decoder

    @cached_property
    def _omitted_special_ids(self) -> set[int]:
        added_tokens = self.tokenizer.added_tokens_decoder.items()
        special_ids = {token_id for token_id, token in added_tokens if token.special}
        delimiter_ids = {token_id for token_id, token in added_tokens if is_reasoning_delimiter(token.content)}
        return special_ids.union(self.tokenizer.all_special_ids) - delimiter_ids
