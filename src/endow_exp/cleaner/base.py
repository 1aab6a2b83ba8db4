"""The interfaces of cleaners, which change hypotheses before the task reads them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from endow_exp.cleaner.speakers import SpeakerCleaner
from endow_exp.core.component import Component
from endow_exp.core.generation import ModelClient
from endow_exp.text.alignment import Edit


class TextCleaner(Component, ABC):
    """Reads only the hypotheses, so it can be deployed. Its results are cached for each text."""

    @abstractmethod
    def clean(self, texts: Sequence[str]) -> list[str]:
        """Clean a batch of hypotheses.

        Args:
            texts: One hypothesis for each utterance, in no particular order.

        Returns:
            One text for each input, in the same order.
        """


class PromptedCleaner(Component, ABC):
    """Reads only the hypotheses, and may call a language model."""

    @abstractmethod
    def rewrite(self, texts: Sequence[str], model: ModelClient) -> list[str]:
        """Clean the hypotheses of one level.

        Args:
            texts: One hypothesis for each utterance of the dataset.
            model: The corrector, or else the task's model. Its completions are cached.

        Returns:
            One text for each input, in the same order.
        """


class OracleCleaner(Component, ABC):
    """Knows the reference, and selects the errors to repair."""

    @abstractmethod
    def choose(self, errors: Sequence[list[Edit]], level: str) -> list[set[Edit]]:
        """Select errors of one level.

        Args:
            errors: The edits between the reference and the hypothesis of each utterance.
            level: The name of the level.

        Returns:
            For each utterance, the subset of its edits to repair.
        """


class ReferenceCleaner(Component, ABC):
    """An oracle that aligns the texts itself, and so needs no tagger."""

    @abstractmethod
    def repair_texts(self, references: Sequence[str], hypotheses: Sequence[str]) -> list[str]:
        """Return each hypothesis with some of its errors repaired."""


type Cleaner = TextCleaner | PromptedCleaner | OracleCleaner | ReferenceCleaner | SpeakerCleaner
