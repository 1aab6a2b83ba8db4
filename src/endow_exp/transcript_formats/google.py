"""The response of Google Cloud Speech-to-Text, versions 1 and 2, with keys in camel case or snake case."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.alias_generators import to_camel

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import Schema, Time
from endow_exp.transcript_formats.turns import group_turns, merge_segments, sort_by_start


class _DurationMessage(Schema):
    seconds: Time = 0
    nanos: Time = 0


def _parse_duration(value: Any) -> Any:
    """A protobuf Duration is serialized as "1.5s" or as its two fields."""
    if isinstance(value, dict):
        message = _DurationMessage.model_validate(value)
        return message.seconds + message.nanos / 1e9
    return value.removesuffix("s") if isinstance(value, str) else value


type _Duration = Annotated[Time | None, BeforeValidator(_parse_duration)]


class _Message(Schema, alias_generator=to_camel, validate_by_name=True):
    pass


class _Word(_Message):
    word: str
    speaker_tag: int = 0
    speaker_label: str = ""
    start_time: _Duration = None
    end_time: _Duration = None
    start_offset: _Duration = None
    end_offset: _Duration = None

    def to_segment(self) -> Segment:
        speaker = str(self.speaker_tag) if self.speaker_tag else self.speaker_label
        start = self.start_offset if self.start_time is None else self.start_time
        end = self.end_offset if self.end_time is None else self.end_time
        if start is None and end is not None:
            start = 0.0  # protobuf omits a zero
        return Segment(speaker, self.word, start, end)


class _Alternative(_Message):
    transcript: str = ""
    words: list[_Word] = Field(default_factory=list)


class _Result(_Message):
    alternatives: list[_Alternative] = Field(default_factory=list)
    channel_tag: int = 0


class _Document(_Message):
    results: list[_Result] = Field(default_factory=list)


def is_google(document: dict[str, Any]) -> bool:
    response = _get_response(document)
    results = response.get("results")
    if not isinstance(results, list):
        return results is None and "totalBilledTime" in response  # no speech was found
    return not results or any(isinstance(result, dict) and "alternatives" in result for result in results)


def parse_google(document: dict[str, Any]) -> list[Segment]:
    results = [result for result in _Document.model_validate(_get_response(document)).results if result.alternatives]
    result_words = [[word.to_segment() for word in result.alternatives[0].words] for result in results]
    if _ends_with_diarization_summary(result_words):
        return group_turns(result_words[-1])

    is_multichannel = len({result.channel_tag for result in results}) > 1
    segments = []
    for result, words in zip(results, result_words, strict=True):
        if any(word.speaker for word in words) and not is_multichannel:
            segments.extend(group_turns(words))
            continue
        timed = merge_segments(words) if words else Segment("", "")
        speaker = str(result.channel_tag) if is_multichannel else ""
        segments.append(timed._replace(speaker=speaker, text=result.alternatives[0].transcript or timed.text))
    return sort_by_start(segments) if is_multichannel else segments


def _get_response(document: dict[str, Any]) -> dict[str, Any]:
    """A long-running operation wraps its response."""
    response = document.get("response")
    return response if isinstance(response, dict) else document


def _ends_with_diarization_summary(result_words: list[list[Segment]]) -> bool:
    """Version 1 repeats all words of the recording, with their speakers, in the last result."""
    if not result_words or not any(word.speaker for word in result_words[-1]):
        return False
    *earlier_results, last_result = result_words
    labeled_words = [word for words in earlier_results for word in words if word.speaker]
    if not labeled_words:
        return True
    return last_result[0].start is not None and last_result[0].start == labeled_words[0].start
