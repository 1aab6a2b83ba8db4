"""NIST CTM: `recording channel start duration word [confidence [type speaker]]` on each line."""

from collections import defaultdict

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import FormatError, parse_seconds, split_records
from endow_exp.transcript_formats.turns import group_channel_turns, group_turns, sort_by_start

_NON_WORDS = {"<eps>", "<sil>", "<s>", "</s>"}


def parse_ctm(text: str) -> dict[str, list[Segment]]:
    """Without a speaker field, the channels of a recording that has several are its speakers."""
    recordings: dict[str, list[tuple[str, Segment]]] = defaultdict(list)
    for line_number, fields in split_records(text):
        if not 5 <= len(fields) <= 8:
            raise FormatError(
                f"line {line_number} has {len(fields)} fields; expected recording, channel, start, duration, word"
            )
        recording, channel, start_field, duration_field, word = fields[:5]
        start, duration = parse_seconds(start_field, line_number), parse_seconds(duration_field, line_number)
        speaker = fields[7] if len(fields) == 8 else ""
        segment = Segment(speaker, "" if word in _NON_WORDS else word, start, round(start + duration, 6))
        recordings[recording].append((channel, segment))
    return {recording: _group_words(words) for recording, words in recordings.items()}


def _group_words(words: list[tuple[str, Segment]]) -> list[Segment]:
    if len({channel for channel, _ in words}) == 1:
        return group_turns(sort_by_start(word for _, word in words if word.text))
    return group_channel_turns(word._replace(speaker=word.speaker or channel) for channel, word in words if word.text)
