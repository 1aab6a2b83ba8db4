"""Deepgram's response for prerecorded audio."""

from typing import Any

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import Schema, Time
from endow_exp.transcript_formats.turns import group_channel_turns, group_turns


class _Word(Schema):
    word: str
    punctuated_word: str | None = None
    speaker: str | None = None
    start: Time
    end: Time


class _Alternative(Schema):
    transcript: str = ""
    words: list[_Word]


class _Channel(Schema):
    alternatives: list[_Alternative]


class _Results(Schema):
    channels: list[_Channel]


class _Document(Schema):
    results: _Results


def is_deepgram(document: dict[str, Any]) -> bool:
    return isinstance(document.get("results"), dict) and "channels" in document["results"]


def parse_deepgram(document: dict[str, Any]) -> list[Segment]:
    """With several channels, a speaker is the channel index, followed by `-` and the diarized speaker if any."""
    channels = _Document.model_validate(document).results.channels
    words = []
    for channel_index, channel in enumerate(channels):
        channel_label = str(channel_index) if len(channels) > 1 else None
        for alternative in channel.alternatives[:1]:
            if not alternative.words and alternative.transcript:
                words.append(Segment(channel_label or "", alternative.transcript))
            for word in alternative.words:
                speaker = "-".join(label for label in (channel_label, word.speaker) if label)
                words.append(Segment(speaker, word.punctuated_word or word.word, word.start, word.end))
    return group_channel_turns(words) if len(channels) > 1 else group_turns(words)
