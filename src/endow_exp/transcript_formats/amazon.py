"""The output file of an Amazon Transcribe batch job."""

from typing import Any

from pydantic import Field

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import Schema, Time
from endow_exp.transcript_formats.turns import group_channel_turns, group_turns


class _Alternative(Schema):
    content: str


class _Item(Schema):
    type: str
    alternatives: list[_Alternative] = Field(min_length=1)
    speaker_label: str | None = None
    start_time: Time | None = None
    end_time: Time | None = None


class _SpeakerItem(Schema):
    speaker_label: str
    start_time: Time
    end_time: Time


class _SpeakerSegment(Schema):
    items: list[_SpeakerItem]


class _SpeakerLabels(Schema):
    segments: list[_SpeakerSegment]


class _Channel(Schema):
    channel_label: str
    items: list[_Item]


class _ChannelLabels(Schema):
    channels: list[_Channel]


class _Transcript(Schema):
    transcript: str


class _Results(Schema):
    transcripts: list[_Transcript]
    items: list[_Item] = Field(default_factory=list)
    speaker_labels: _SpeakerLabels | None = None
    channel_labels: _ChannelLabels | None = None


class _Document(Schema):
    results: _Results


def is_amazon(document: dict[str, Any]) -> bool:
    return isinstance(document.get("results"), dict) and "transcripts" in document["results"]


def parse_amazon(document: dict[str, Any]) -> list[Segment]:
    results = _Document.model_validate(document).results
    if results.channel_labels and len(results.channel_labels.channels) > 1:
        return group_channel_turns(
            word._replace(speaker=channel.channel_label)
            for channel in results.channel_labels.channels
            for word in _collect_words(channel.items)
        )
    if not results.items:
        return [Segment("", item.transcript) for item in results.transcripts]

    # Older files give speakers only in `speaker_labels`, where an item is identified by its times.
    speaker_segments = results.speaker_labels.segments if results.speaker_labels else []
    speakers: dict[tuple[float | None, float | None], str] = {
        (item.start_time, item.end_time): item.speaker_label for segment in speaker_segments for item in segment.items
    }
    return group_turns(
        word._replace(speaker=word.speaker or speakers.get((word.start, word.end), ""))
        for word in _collect_words(results.items)
    )


def _collect_words(items: list[_Item]) -> list[Segment]:
    """Punctuation is a separate item, and joins the word before it."""
    words: list[Segment] = []
    for item in items:
        content = item.alternatives[0].content
        if item.type == "punctuation" and words:
            words[-1] = words[-1]._replace(text=words[-1].text + content)
        else:
            words.append(Segment(item.speaker_label or "", content, item.start_time, item.end_time))
    return words
