"""The interface of tasks."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from endow_exp.core.dataset import UNANSWERABLE, Conversation, ConversationTranscript, Dataset, Instance
from endow_exp.core.errors import EndowError
from endow_exp.core.generation import Answer, ModelClient
from endow_exp.model.base import LanguageModel
from endow_exp.model.function import FunctionInput
from endow_exp.task.data_source import DataSource
from endow_exp.task.function_io import format_scalar, get_label_key

MAX_UTTERANCE_CHARACTERS = 100_000


@dataclass(kw_only=True)
class Task(DataSource, ABC):
    """Loads a dataset, and predicts the answers to its instances from transcripts.

    A subclass is a `@dataclass(kw_only=True)` that sets `kind` and implements `load_dataset` and `predict_answers`.
    """

    kind: ClassVar[str]
    """The answer type: "summary", "span" or "label". The metric must have the same `kind`."""
    uses_model: ClassVar[bool] = True
    """False for a task that only measures error rates."""

    prompt: str
    """The prompt template, with `{name}` placeholders."""
    max_tokens: int
    """The token limit of a completion."""

    @abstractmethod
    def load_dataset(self, path: Path) -> Dataset:
        """Read the dataset.

        Args:
            path: The file or directory that `locate_data` returned.

        Returns:
            All conversations. The caller drops those without instances, and applies `limit`.
        """

    @abstractmethod
    def predict_answers(self, transcripts: Sequence[ConversationTranscript], model: ModelClient) -> list[list[Answer]]:
        """Answer the instances of each conversation.

        Args:
            transcripts: The conversations, each with its reference or hypothesis `texts`. Build prompts from `texts`,
                since `Utterance.text` is always the reference.
            model: The language model under test.

        Returns:
            For each transcript, one answer for each of `conversation.instances`, in order.
        """

    def check_model(self, model: LanguageModel) -> None:
        """Validate the model before any job starts.

        Args:
            model: The language model under test. Use only its token counts and limits.

        Raises:
            EndowError: If a prompt cannot fit the context window of `model`.
        """

    def get_baseline_answer(self) -> str | None:
        """Get the prediction of a constant baseline, such as the majority class.

        Returns:
            The answer text to score on every instance, or None if the task has no such baseline.
        """
        return None

    def build_function_input(self, transcript: ConversationTranscript, instance: Instance) -> FunctionInput:
        """Build what the `predict` function of `run_sweep` reads for one instance.

        Args:
            transcript: The conversation in one condition.
            instance: One of its instances.

        Returns:
            The text of the labeled utterance, or else the conversation as "speaker: text" lines, with the query.
        """
        if instance.utterance is not None:
            return FunctionInput(transcript.texts[instance.utterance], instance.query)
        segments = [segment for segment in transcript.segments if segment.text]
        lines = [f"{segment.speaker}: {segment.text}" if segment.speaker else segment.text for segment in segments]
        return FunctionInput("\n".join(lines), instance.query)

    def parse_function_output(self, output: object, instance: Instance) -> Answer:
        """Convert one element of the result of the `predict` function of `run_sweep`.

        Args:
            output: A Python value. NumPy values are already converted, and a missing value is None.
            instance: The instance to answer. Instances with the same input get the same output.

        Returns:
            The answer to score. An empty output is "unanswerable" for a span, and otherwise unparsed, as
            is a label that the dataset lacks.

        Raises:
            EndowError: If the type of `output` cannot be an answer of this task.
        """
        text = format_scalar(output)
        if not text:
            return Answer(UNANSWERABLE) if self.kind == "span" else Answer("", "unparsed")
        if not self.dataset.labels or text in self.dataset.labels:
            return Answer(text)
        label = self._labels_by_key.get(get_label_key(text))
        return Answer(text, "unparsed") if label is None else Answer(label)

    @cached_property
    def _labels_by_key(self) -> dict[str, str]:
        return {get_label_key(label): label for label in self.dataset.labels}

    @cached_property
    def dataset(self) -> Dataset:
        """The validated result of `load_dataset`, with at most `limit` conversations."""
        path = self.locate_data()
        dataset = self.load_dataset(path)
        candidates = [conversation for conversation in dataset.conversations if conversation.instances]
        strata = [_find_majority_label(conversation) if dataset.labels else "" for conversation in candidates]
        conversations = self.select_items(candidates, _get_sampling_keys(candidates), strata)
        if not conversations:
            raise EndowError(f"{path} has no questions or labels; set task.path to this task's data")
        for conversation in conversations:
            if not conversation.utterances:
                raise EndowError(f"{path}: conversation {conversation.id} has no utterances; add some or remove it")
            for utterance in conversation.utterances:
                check_utterance_length(utterance.text, f"{path}, conversation {conversation.id}")
        return Dataset(
            conversations, dataset.labels, frozenset(conversation.id for conversation in dataset.conversations)
        )


def group_answers(answers: Iterable[Answer], transcripts: Sequence[ConversationTranscript]) -> list[list[Answer]]:
    """Group `answers`, one for each instance of each of `transcripts`, into the result of `predict_answers`."""
    remaining_answers = iter(answers)
    return [[next(remaining_answers) for _ in transcript.conversation.instances] for transcript in transcripts]


def check_utterance_length(text: str, origin: str) -> None:
    if len(text) > MAX_UTTERANCE_CHARACTERS:
        raise EndowError(f"{origin}: an utterance has over {MAX_UTTERANCE_CHARACTERS:,} characters; split it")


def _get_sampling_keys(conversations: Sequence[Conversation]) -> list[str]:
    """Return the ids, or the texts if the ids are row numbers, which change when a file is sorted."""
    ids = [conversation.id for conversation in conversations]
    if set(ids) != {str(row_number) for row_number in range(1, len(ids) + 1)}:
        return ids
    return ["\n".join(utterance.text for utterance in conversation.utterances) for conversation in conversations]


def _find_majority_label(conversation: Conversation) -> str:
    """Return the most frequent label. A tie goes to the first in sort order."""
    counts = Counter(label for instance in conversation.instances for label in instance.references)
    return max(sorted(counts), key=lambda label: counts[label], default="")
