"""The interface of language model backends."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from endow_exp.core.component import Component
from endow_exp.core.errors import Failure
from endow_exp.core.generation import Completion, Prompt
from endow_exp.inference.device import resolve_device
from endow_exp.model.tokens import get_max_input_tokens


class LanguageModel(Component, ABC):
    supports_choices = False
    """Whether `reply` restricts a completion to `Prompt.choices`. Otherwise the choices are removed."""
    supports_tools = False
    """Whether `reply` sends `Prompt.tools`. Otherwise a task describes its tools in the prompt text."""
    supports_likelihood = False
    """Whether it implements `compute_log_likelihoods`."""

    @abstractmethod
    def reply(self, prompts: Sequence[Prompt]) -> Iterable[Completion | Failure]:
        """Generate a completion for each prompt.

        Args:
            prompts: Each has its `text` and a limit of `max_tokens` for the completion.

        Returns:
            One result for each prompt, in order, with the raw text. A `Failure` is neither cached nor scored.
        """

    @abstractmethod
    def count(self, texts: Sequence[str]) -> list[int]:
        """Return the number of tokens of each text, or an upper bound."""

    @abstractmethod
    def prompt_room(self, reply_tokens: int) -> int:
        """Return the maximum number of tokens of a prompt whose completion may have `reply_tokens` tokens."""

    def compute_log_likelihoods(self, pairs: Sequence[tuple[Prompt, str]]) -> list[float]:
        """Return the log-probability of each completion text, given its prompt. It orders `endow explain`'s search."""
        raise NotImplementedError(f"{type(self).__name__} sets supports_likelihood; override compute_log_likelihoods")

    @property
    def takes_audio(self) -> bool:
        """Whether the task's prompts hold clips in place of transcripts. `reply` then reads `Prompt.audio`."""
        return False

    @property
    def has_exact_token_counts(self) -> bool:
        """False if `count` returns upper bounds, which cannot show that a prompt is too long."""
        return True

    def get_batch_size(self) -> int:
        """Return the maximum number of prompts in one call of `reply`."""
        return 64 if self.get_device() == "cpu" else 256

    def get_device(self) -> str:
        return resolve_device("auto")

    def get_tokenizer_identity(self) -> object:
        """Return the identity that token counts are cached under."""
        return self.cache_identity

    def estimate_billed_tokens(self, text: str) -> int | None:
        """Return the input tokens of the prompt `text` with its chat template, or None to use `count`."""
        return None

    def get_price_name(self) -> str | None:
        """Return the model's key in the `prices` setting, or None if its calls are not billed."""
        return None

    def get_token_bounds(self, prompt: Prompt) -> tuple[int, int]:
        """Return upper bounds of the input and output tokens that one request can be billed for."""
        return get_max_input_tokens(prompt.text), prompt.max_tokens

    def reply_within_budget(
        self, prompts: Sequence[Prompt], authorize_retry: Callable[[Prompt], bool]
    ) -> Iterable[Completion | Failure]:
        """Like `reply`. A backend that repeats a request that may have been billed asks `authorize_retry` first."""
        return self.reply(prompts)
