"""The JSON of Whisper, WhisperX, whisper.cpp and OpenAI's transcription API."""

from typing import Any

from pydantic import Field

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import Schema, Time

_TEXT_RESPONSE_KEYS = {"text", "task", "language", "duration", "usage", "logprobs", "words", "chunks"}


class _Segment(Schema):
    text: str
    speaker: str | None = None
    start: Time | None = None
    end: Time | None = None


class _Offsets(Schema):
    start_ms: Time = Field(alias="from")
    end_ms: Time = Field(alias="to")


class _WhisperCppSegment(Schema):
    text: str
    speaker: str = ""
    offsets: _Offsets


class _Document(Schema):
    text: str = ""
    segments: list[_Segment] | None = None
    transcription: list[_WhisperCppSegment] = Field(default_factory=list)


def is_whisper(document: dict[str, Any]) -> bool:
    is_text_response = "text" in document and document.keys() <= _TEXT_RESPONSE_KEYS
    return is_text_response or "segments" in document or isinstance(document.get("transcription"), list)


def parse_whisper(document: dict[str, Any]) -> list[Segment]:
    response = _Document.model_validate(document)
    if response.segments:
        return [Segment(item.speaker or "", item.text, item.start, item.end) for item in response.segments]
    if response.transcription:
        return [
            Segment(item.speaker, item.text, item.offsets.start_ms / 1000, item.offsets.end_ms / 1000)
            for item in response.transcription
        ]
    return [Segment("", response.text)]
