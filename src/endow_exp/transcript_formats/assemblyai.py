"""AssemblyAI's transcript object. Its times are in milliseconds."""

from typing import Any

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import FormatError, Schema, Time
from endow_exp.transcript_formats.turns import group_turns


class _Span(Schema):
    text: str
    speaker: str | None = None
    start: Time
    end: Time

    def to_segment(self) -> Segment:
        return Segment(self.speaker or "", self.text, self.start / 1000, self.end / 1000)


class _Document(Schema):
    status: str = "completed"
    text: str | None = None
    words: list[_Span] | None = None
    utterances: list[_Span] | None = None


def is_assemblyai(document: dict[str, Any]) -> bool:
    has_transcript = bool(document.keys() & {"text", "words", "utterances", "status"})
    return has_transcript and bool(document.keys() & {"audio_url", "audio_duration", "acoustic_model", "utterances"})


def parse_assemblyai(document: dict[str, Any]) -> list[Segment]:
    response = _Document.model_validate(document)
    if response.status != "completed":
        raise FormatError(f"status is {response.status!r}; expected 'completed'")
    if response.utterances:
        return [utterance.to_segment() for utterance in response.utterances]
    if response.words:
        return group_turns(word.to_segment() for word in response.words)
    return [Segment("", response.text or "")]
