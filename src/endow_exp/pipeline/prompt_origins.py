"""Records the level, cleaner and instance that each prompt was built for."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from endow_exp.core.dataset import Condition, Dataset
from endow_exp.core.generation import Prompt


class PromptOrigin(NamedTuple):
    """A field is None where it does not apply, such as `instance` in a cleaner's prompt."""

    level: str | None = None
    cleaner: str | None = None
    conversation: str | None = None
    instance: str | None = None


class PromptOriginLog:
    def __init__(self) -> None:
        self._origins_by_prompt: dict[Prompt, dict[PromptOrigin, None]] = {}
        self._instance_origins: list[PromptOrigin] = []
        self._default_origin = PromptOrigin()

    @contextmanager
    def track_instances(self, dataset: Dataset, conditions: Iterable[Condition]) -> Iterator[None]:
        """Resolve `Prompt.instance_index` in a call of `predict_answers` on `dataset` in each of `conditions`."""
        self._instance_origins = [
            PromptOrigin(condition.level, condition.cleaner, conversation.id, instance.id)
            for condition in conditions
            for conversation in dataset.conversations
            for instance in conversation.instances
        ]
        try:
            yield
        finally:
            self._instance_origins = []

    @contextmanager
    def track_condition(self, condition: Condition) -> Iterator[None]:
        """Attribute every prompt to `condition`."""
        self._default_origin = PromptOrigin(condition.level, condition.cleaner)
        try:
            yield
        finally:
            self._default_origin = PromptOrigin()

    def record_prompts(self, prompts: Sequence[Prompt]) -> list[Prompt]:
        """Return `prompts` without `instance_index`, so that equal requests compare equal."""
        requests = []
        for prompt in prompts:
            origin = self._default_origin
            if self._instance_origins and prompt.instance_index is not None:
                origin = self._instance_origins[prompt.instance_index]
            request = prompt._replace(instance_index=None)
            self._origins_by_prompt.setdefault(request, {})[origin] = None
            requests.append(request)
        return requests

    def get_row_fields(self, prompt: Prompt) -> dict[str, Any]:
        """Return the first origin of `prompt`, and in `shared_with` the others that reused its completion."""
        first_origin, *other_origins = self._origins_by_prompt.get(prompt, [PromptOrigin()])
        return {**first_origin._asdict(), "shared_with": [origin._asdict() for origin in other_origins]}
