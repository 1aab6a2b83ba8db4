"""Datasets: conversations, their utterances, and the instances that a task answers."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from endow_exp.core.hashing import compute_digest, compute_file_digest
from endow_exp.core.transcript import Entity, Segment

REFERENCE = "reference"
"""The level name of the reference transcripts."""
DRY = "dry"
"""The level name of audio without added noise or reverberation."""
UNCLEANED = "none"
"""The cleaner name of transcripts that no cleaner has processed."""
UNANSWERABLE = "unanswerable"
"""The answer to a question that the conversation does not answer."""


@dataclass(frozen=True, slots=True)
class Recording:
    """The segment of an audio file that holds one utterance."""

    path: Path
    start: float | None
    """In seconds. None is the start of the file."""
    end: float | None
    """In seconds. None is the end of the file."""
    channel: int | None = None
    """The zero-based channel. None is the mean of all channels."""

    def compute_digest(self) -> str:
        digest = compute_digest(compute_file_digest(self.path), self.start, self.end)
        return digest if self.channel is None else compute_digest(digest, self.channel)


@dataclass(frozen=True, slots=True)
class Utterance:
    """One speaker turn: the unit of synthesis, transcription and cleaning."""

    index: int
    """The zero-based index in the source conversation, also if the task loads only some utterances. It seeds the noise."""
    speaker: str
    """The speaker label, or "" if it is unknown."""
    text: str
    """The reference transcript."""
    recording: Recording | None = None
    """The audio for `tts=recorded`."""
    precomputed_transcripts: dict[str, str] = field(default_factory=dict)
    """The hypotheses for `asr=given`, by ASR system name."""
    origin: str = ""
    """The source file and row, for error messages."""
    metadata: dict[str, str] = field(default_factory=dict)
    """The other columns of its row, for slices."""
    start: float | None = None
    """In seconds, if a transcript file gives it. With `end`, it shows which turns overlap."""
    end: float | None = None
    entities: tuple[Entity, ...] = ()
    """The entities that a transcript file annotates."""


@dataclass(frozen=True, slots=True)
class Instance:
    """One scored item of a conversation: a question, a summary request or an utterance to label."""

    id: str
    """Unique in the dataset."""
    references: tuple[str, ...]
    """The gold answers, which are alternatives. Empty for an unanswerable question."""
    query: str = ""
    """The question or summary request. Empty for a label."""
    utterance: int | None = None
    """For a label, the index of the labeled utterance in `Conversation.utterances`."""


@dataclass(frozen=True, slots=True)
class Conversation:
    """The unit that `task.limit` counts and that the bootstrap resamples."""

    id: str
    """Unique in the dataset. It seeds the noise."""
    utterances: tuple[Utterance, ...]
    """In chronological order."""
    instances: tuple[Instance, ...]
    """A conversation with no instances is dropped."""
    metadata: dict[str, str] = field(default_factory=dict)
    """Columns that describe the whole conversation, for slices."""
    omitted_instances: tuple[Instance, ...] = ()
    """Instances that are not answered, but whose queries still determine the chunk boundaries."""

    @property
    def reference_segments(self) -> tuple[Segment, ...]:
        return tuple(Segment(item.speaker, item.text, item.start, item.end) for item in self.utterances)


type UtteranceTexts = list[str]
"""One text for each of `Dataset.utterances`."""


class ConversationTranscript(NamedTuple):
    """The transcript of a conversation in one condition."""

    conversation: Conversation
    texts: list[str]
    """The reference or hypothesis text of each of `conversation.utterances`."""
    system_segments: tuple[Segment, ...] | None = None
    """The same words in an ASR system's own turns and speaker labels, if it does not share the reference's."""

    @property
    def segments(self) -> tuple[Segment, ...]:
        """The turns that a task reads when it reads the whole conversation."""
        if self.system_segments is not None:
            return self.system_segments
        pairs = zip(self.conversation.utterances, self.texts, strict=True)
        return tuple(Segment(utterance.speaker, text) for utterance, text in pairs)


@dataclass(frozen=True)
class Dataset:
    """The conversations of a task."""

    conversations: tuple[Conversation, ...]
    labels: tuple[str, ...] = ()
    """The label set of a classification task. Empty for other tasks."""
    source_ids: frozenset[str] = frozenset()
    """The id of every conversation in the task's data, also of those that `task.limit` leaves out."""

    @cached_property
    def utterances(self) -> list[Utterance]:
        """The utterances of all conversations, in order."""
        return [utterance for conversation in self.conversations for utterance in conversation.utterances]

    @cached_property
    def instances(self) -> list[Instance]:
        """The instances of all conversations, in order."""
        return [instance for conversation in self.conversations for instance in conversation.instances]

    @cached_property
    def reference(self) -> UtteranceTexts:
        """The reference transcript of each of `utterances`."""
        return [utterance.text for utterance in self.utterances]

    @cached_property
    def spans(self) -> list[slice]:
        """For each conversation, its slice of `utterances`."""
        spans = []
        start = 0
        for conversation in self.conversations:
            end = start + len(conversation.utterances)
            spans.append(slice(start, end))
            start = end
        return spans

    def split_by_conversation(self, transcript: UtteranceTexts) -> list[ConversationTranscript]:
        """Group utterance texts by conversation.

        Args:
            transcript: One text for each of `utterances`.

        Returns:
            One transcript for each of `conversations`, in order.
        """
        return [
            ConversationTranscript(conversation, transcript[span])
            for conversation, span in zip(self.conversations, self.spans, strict=True)
        ]

    @cached_property
    def digest(self) -> str:
        """The digest of the labels, texts and instances. It covers neither recordings nor origins."""
        return compute_digest(self.labels, [_get_digested_fields(conversation) for conversation in self.conversations])


class Condition(NamedTuple):
    """The noise level and the cleaner that produced a transcript, by name."""

    level: str
    cleaner: str = UNCLEANED


def _get_digested_fields(conversation: Conversation) -> tuple[object, ...]:
    utterances = [
        (utterance.index, utterance.speaker, utterance.text, utterance.precomputed_transcripts)
        for utterance in conversation.utterances
    ]
    instances = [
        (instance.id, instance.references, instance.query, instance.utterance) for instance in conversation.instances
    ]
    annotations = [(utterance.start, utterance.end, utterance.entities) for utterance in conversation.utterances]
    if any(start is not None or entities for start, _, entities in annotations):
        return conversation.id, utterances, instances, annotations
    return conversation.id, utterances, instances
