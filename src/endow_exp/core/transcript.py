"""A transcript is a list of segments."""

from typing import NamedTuple


class Segment(NamedTuple):
    """Consecutive words of one speaker. `speaker` is empty if unlabeled; `start` and `end` are in seconds."""

    speaker: str
    text: str
    start: float | None = None
    end: float | None = None


class Entity(NamedTuple):
    """A named entity at `text[start:end]`, where `text` is a reference utterance without its markers."""

    start: int
    end: int
    entity_class: str
