"""The transcript files of the Gridspace-Stanford Harper Valley corpus, with a human and a machine text for each turn."""

from typing import Any

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import Schema, Time


class _Turn(Schema):
    speaker_role: str
    human_transcript: str
    transcript: str
    offset_ms: Time
    duration_ms: Time


class _Document(Schema):
    turns: list[_Turn]


def is_harper_valley(document: Any) -> bool:
    return isinstance(document, list) and any(
        isinstance(turn, dict) and "human_transcript" in turn for turn in document
    )


def parse_harper_valley(document: Any, use_machine_text: bool) -> list[Segment]:
    """Times locate a turn in its speaker's audio file."""
    return [
        Segment(
            turn.speaker_role,
            turn.transcript if use_machine_text else turn.human_transcript,
            turn.offset_ms / 1000,
            (turn.offset_ms + turn.duration_ms) / 1000,
        )
        for turn in _Document(turns=document).turns
    ]
