"""The model of a job whose task and cleaner call none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from endow_exp.core.generation import Completion, Prompt
from endow_exp.model.base import LanguageModel


@dataclass
class AbsentModel(LanguageModel):
    """Gives the run's record a model entry, without weights, a tokenizer or a key."""

    def reply(self, prompts: Sequence[Prompt]) -> Iterable[Completion]:
        raise TypeError("a task with uses_model=False requested a completion")

    def count(self, texts: Sequence[str]) -> list[int]:
        raise TypeError("a task with uses_model=False requested a token count")

    def prompt_room(self, reply_tokens: int) -> int:
        return 0

    def get_device(self) -> str:
        return "cpu"
