"""Prompts, completions and answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple


class Prompt(NamedTuple):
    """A request to a language model, whose input is `prefix + suffix`."""

    prefix: str
    """The text that several prompts start with, or "". A backend with prefix caching computes it once."""
    suffix: str
    """The text that follows `prefix`."""
    max_tokens: int
    """The token limit of the completion."""
    typical_tokens: int | None = None
    """The expected number of completion tokens, for cost estimates."""
    choices: tuple[str, ...] = ()
    """If not empty, the only valid completions. A backend with constrained decoding returns one of them."""
    instance_index: int | None = None
    """The index of the prompt's instance among all instances passed to `predict_answers`. It labels the stored reply."""
    audio: tuple[tuple[str, bytes], ...] = ()
    """For a model that takes audio: each placeholder in `text`, with the WAV file that replaces it."""
    tools: str = ""
    """If not empty, the JSON list of OpenAI-style tool schemas to send. Set it only if `ModelClient.supports_tools`."""

    @property
    def text(self) -> str:
        """The whole input, without a chat template."""
        return self.prefix + self.suffix


class Completion(NamedTuple):
    """The raw output of a language model for one prompt, as it is cached."""

    text: str
    """The generated text, unparsed."""
    status: str = "ok"
    """One of "ok", "truncated" (stopped at the token limit), "filtered" (by a content filter) and "no_content"."""
    input_tokens: int = 0
    """The number of prompt tokens, including `cached_input_tokens`."""
    output_tokens: int = 0
    """The number of generated tokens."""
    cached_input_tokens: int = 0
    """The number of input tokens that the API served from its prompt cache."""
    served_model: str = ""
    """The model id that the server reported. Empty for local weights, and where it is unknown."""


class ModelClient(ABC):
    """The interface through which tasks, cleaners and judges call a language model, with caching and batching."""

    supports_tools = False
    """Whether the backend sends `Prompt.tools`, and returns each call as a JSON line with `name` and `arguments`."""

    @abstractmethod
    def prompt_room(self, reply_tokens: int) -> int:
        """Get the token budget of a prompt.

        Args:
            reply_tokens: The token limit of the completion.

        Returns:
            The maximum number of prompt tokens that fit the context window together with the completion.
        """

    @abstractmethod
    def count(self, texts: Sequence[str]) -> list[int]:
        """Count tokens.

        Args:
            texts: The texts to tokenize.

        Returns:
            The token count of each text, in order. An upper bound if the model has no known tokenizer.
        """

    @abstractmethod
    def generate_completions(self, prompts: Sequence[Prompt]) -> list[Completion]:
        """Generate completions, or load them from the cache.

        Args:
            prompts: The prompts. Pass as many as possible in one call, so that they are batched.

        Returns:
            One completion for each prompt, in order.

        Raises:
            EndowError: If a call fails. The completions that succeeded stay cached.
        """


class Answer(NamedTuple):
    """The prediction for one instance, parsed from one or more completions."""

    text: str
    """The label, span or summary that the metric scores."""
    status: str = "ok"
    """One of "ok"; "unparsed" or "truncated" (no usable answer, scored as wrong); "filtered" or "no_content"."""
    truncated: bool = False
    """Whether one of its completions stopped at the token limit, even if the answer is usable."""

    @property
    def withheld(self) -> bool:
        """Whether the server returned no text to score."""
        return self.status in ("filtered", "no_content")
