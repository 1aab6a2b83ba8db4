"""Chat completions from OpenAI, Azure, or an OpenAI-compatible server."""

import json
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal

from endow_exp.core.errors import EndowError, Failure
from endow_exp.core.generation import Completion, Prompt
from endow_exp.inference.api_client import OPENAI_URL, APIEndpoint
from endow_exp.inference.checkpoint import Checkpoint
from endow_exp.inference.retry import Response
from endow_exp.model import completion, tokens
from endow_exp.model.audio_content import build_message_content
from endow_exp.model.base import LanguageModel
from endow_exp.model.tokens import TEMPLATE_TOKENS

logger = logging.getLogger(__name__)

_TYPICAL_TEMPLATE_TOKENS = 7
_FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
_REASONING_MODEL_NAME = re.compile(r"gpt-[5-9]")


@dataclass(kw_only=True)
class OpenAIChat(APIEndpoint, LanguageModel):
    component_id = "OpenAIChat"

    context: int
    tokenizer: str | None = None
    """The Hub id or directory of the served model's tokenizer, for exact counts."""
    revision: str | int | None = None
    """Part of the cache key, and not sent. It separates the completions of different weights behind one `name`."""
    temperature: float | None = 0.0
    seed: int | None = 0
    """Sent and keyed only when sampling, that is, unless `temperature` is 0."""
    limit_field: Literal["auto", "max_tokens", "max_completion_tokens"] | None = "auto"
    reasoning_effort: str | None = "auto"
    reasoning_tokens: int = 0
    """Added to the output token limit of every request, for reasoning models."""
    supports_choices: bool = True
    """Whether `Prompt.choices` is sent as a response schema."""
    supports_tools: bool = True
    """Whether `Prompt.tools` is sent as `tools`. Otherwise a task describes its tools in the prompt."""
    input: Literal["text", "audio"] = "text"
    """With "audio", prompts hold clips in place of transcripts. The clips are part of a prompt's key."""
    extra: dict[str, Any] = field(default_factory=dict)

    cache_excluded_fields: ClassVar = (
        *APIEndpoint.cache_excluded_fields,
        "context",
        "tokenizer",
        "supports_choices",
        "supports_tools",
        "input",
    )
    implicit_settings: ClassVar = {"revision": None, "seed": 0, "reasoning_effort": None}

    def __post_init__(self) -> None:
        """Resolve `auto` from `name`, so that the identity holds the fields that are sent."""
        is_reasoning_model = bool(_REASONING_MODEL_NAME.match(self.name))
        if self.limit_field == "auto":
            self.limit_field = "max_completion_tokens" if is_reasoning_model else "max_tokens"
        if self.reasoning_effort == "auto":
            is_reasoning_enabled = self.reasoning_tokens > 0 or "reasoning_effort" in self.extra
            self.reasoning_effort = "none" if is_reasoning_model and not is_reasoning_enabled else None

    def check(self) -> None:
        super().check()
        if self.tokenizer:
            _ = self._tokenizer_checkpoint.version

    def get_cache_identity(self) -> dict[str, Any]:
        identity = super().get_cache_identity()
        if self.temperature == 0:
            identity.pop("seed", None)
        return identity

    def get_tokenizer_identity(self) -> object:
        return self._tokenizer_checkpoint.version if self.tokenizer else (self.name, self._is_openai)

    def prompt_room(self, reply_tokens: int) -> int:
        return self.context - reply_tokens - self.reasoning_tokens - TEMPLATE_TOKENS

    def count(self, texts: Sequence[str]) -> list[int]:
        if self.tokenizer:
            return [len(token_ids) for token_ids in self._tokenizer(list(texts), add_special_tokens=False).input_ids]
        if self._tiktoken_encoding:
            return [len(token_ids) for token_ids in self._tiktoken_encoding.encode_ordinary_batch(list(texts))]
        return [tokens.estimate_max_tokens(text) for text in texts]

    def estimate_billed_tokens(self, text: str) -> int:
        if self.tokenizer and self._tokenizer.chat_template:
            empty_messages = [{"role": "user", "content": ""}]
            template = self._tokenizer.apply_chat_template(empty_messages, add_generation_prompt=True, tokenize=False)
            return sum(self.count([template, text]))
        return tokens.estimate_tokens(text) + _TYPICAL_TEMPLATE_TOKENS

    @property
    def has_exact_token_counts(self) -> bool:
        return self.tokenizer is not None

    @property
    def takes_audio(self) -> bool:
        return self.input == "audio"

    def get_batch_size(self) -> int:
        return 8 * self.concurrency

    def get_price_name(self) -> str:
        return self.name

    def get_token_bounds(self, prompt: Prompt) -> tuple[int, int]:
        if not self.limit_field:
            raise EndowError("max_dollars cannot bound replies with limit_field=null; set model.limit_field=auto")
        schema = json.dumps(completion.build_response_format(prompt.choices)) if prompt.choices else ""
        return tokens.get_max_input_tokens(prompt.text + schema + prompt.tools), self._get_output_limit(prompt)

    def reply(self, prompts: Sequence[Prompt]) -> Iterator[Completion | Failure]:
        return self.send_requests(self._request_completion, prompts)

    def reply_within_budget(
        self, prompts: Sequence[Prompt], authorize_retry: Callable[[Prompt], bool]
    ) -> Iterator[Completion | Failure]:
        return self.send_requests(self._request_completion, prompts, authorize_retry)

    def _request_completion(self, prompt: Prompt) -> Response[Completion]:
        """Send a response schema if `prompt` has choices, and fall back to free text if the server rejects it."""
        import openai

        if prompt.choices and self.supports_choices and prompt.choices not in self._rejected_choices:
            try:
                return self._send_request(prompt)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if error.param and not error.param.startswith("response_format"):
                    raise
                logger.debug("%s rejected the response schema with status %d", self.name, error.status_code)
        response = self._send_request(prompt._replace(choices=()))
        self._rejected_choices.add(prompt.choices)
        return response

    def _send_request(self, prompt: Prompt) -> Response[Completion]:
        import openai

        options: dict[str, Any] = {
            "temperature": self.temperature,
            "seed": None if self.temperature == 0 else self.seed,
            "reasoning_effort": self.reasoning_effort,
            "response_format": completion.build_response_format(prompt.choices) if prompt.choices else None,
            "tools": json.loads(prompt.tools) if prompt.tools else None,
        }
        if self.limit_field:
            options[self.limit_field] = self._get_output_limit(prompt)
        try:
            response = self.client.chat.completions.with_raw_response.create(
                model=self.name,
                messages=[{"role": "user", "content": build_message_content(prompt)}],
                extra_body=self.extra or None,
                **{name: value for name, value in options.items() if value is not None},
            )
        except openai.BadRequestError as error:
            if error.code in _FILTER_CODES:
                return Response(Completion("", "filtered"), error.response.headers)
            raise
        # OpenAI's rate limits count characters, and the output limit.
        token_count = len(prompt.text + prompt.tools) // 4 + self._get_output_limit(prompt)
        return Response(completion.parse_completion(response.content, prompt), response.headers, token_count)

    def _get_output_limit(self, prompt: Prompt) -> int:
        return max(prompt.max_tokens, completion.get_max_choice_tokens(prompt.choices)) + self.reasoning_tokens

    @cached_property
    def _rejected_choices(self) -> set[tuple[str, ...]]:
        return set()

    @property
    def _is_openai(self) -> bool:
        return self.url == OPENAI_URL or bool(self.api_version)

    @cached_property
    def _tokenizer_checkpoint(self) -> Checkpoint:
        return Checkpoint(self.tokenizer or "")

    @cached_property
    def _tokenizer(self) -> Any:
        return self._tokenizer_checkpoint.load_tokenizer()

    @cached_property
    def _tiktoken_encoding(self) -> Any:
        import tiktoken

        try:
            return tiktoken.encoding_for_model(self.name) if self._is_openai else None
        except KeyError:
            logger.debug("tiktoken has no encoding for %s; token counts are estimates", self.name)
            return None
        except OSError as error:
            raise EndowError(
                f"cannot download the tokenizer of {self.name}; go online once, or set model.tokenizer"
            ) from error
