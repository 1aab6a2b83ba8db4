"""SubRip (SRT) and WebVTT. Speakers come from voice tags or from prefixes of the cue text."""

import html
import re
from collections.abc import Iterator

from pysubs2.formats.subrip import SubripFormat
from pysubs2.formats.webvtt import WebVTTFormat

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import FormatError
from endow_exp.transcript_formats.speaker_prefixes import split_speaker_prefixes
from endow_exp.transcript_formats.turns import group_turns

_TIMING_LINE = re.compile(r"\d[\d:.,]*\s*-->|\d+:\d\d:\d\d[.,]\d*\s*-*$")
_METADATA_BLOCK = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_VOICE_TAG = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(
    r"</?(?:[bciusv]|font|lang|ruby|span)(?:[\s.][^<>]*)?>|<rt>[^<]*</rt>|<\d[\d:.]*>|\{\\[^{}]*\}", re.IGNORECASE
)


def parse_srt(text: str) -> list[Segment]:
    return _parse_cues(text, SubripFormat)


def parse_webvtt(text: str) -> list[Segment]:
    return _parse_cues(text, WebVTTFormat)


def _parse_cues(text: str, subtitle_format: type[SubripFormat]) -> list[Segment]:
    cues = []
    for line_number, timing, lines in _split_cues(text, subtitle_format is WebVTTFormat):
        timestamps = subtitle_format.TIMESTAMP.findall(timing)
        if len(timestamps) != 2:
            raise FormatError(f"line {line_number} lacks a start or an end time")
        start, end = (subtitle_format.timestamp_to_ms(timestamp) / 1000 for timestamp in timestamps)
        cues.append(list(_split_voices(lines, start, end)))

    lines_with_text = [line for cue in cues for line in cue]
    if any(line.speaker for line in lines_with_text):
        return [turn for cue in cues for turn in group_turns(cue)]

    prefixes = iter(split_speaker_prefixes([line.text for line in lines_with_text]))
    segments = []
    speaker = ""
    for cue in cues:
        labeled_lines = []
        for line in cue:
            label, words = next(prefixes)
            speaker = label or speaker
            labeled_lines.append(line._replace(speaker=speaker, text=words))
        segments.extend(group_turns(labeled_lines))
    return segments


def _split_cues(text: str, is_webvtt: bool) -> list[tuple[int, str, list[str]]]:
    """The line number, timing line and text lines of each cue.

    pysubs2's own reader is not used for this: it appends WebVTT cue identifiers and comments to the previous cue.
    """
    lines = [line.strip() for line in text.splitlines()]
    cues: list[tuple[int, str, list[str]]] = []
    in_metadata = False
    for index, line in enumerate(lines):
        starts_block = index == 0 or not lines[index - 1]
        precedes_timing = index + 1 < len(lines) and _TIMING_LINE.match(lines[index + 1])
        if _TIMING_LINE.match(line):
            cues.append((index + 1, line, []))
            in_metadata = False
        elif starts_block and is_webvtt and _METADATA_BLOCK.match(line):
            in_metadata = True
        elif not line:
            in_metadata = False
        elif in_metadata or (precedes_timing and (line.isdigit() or (starts_block and is_webvtt))):
            continue
        elif not cues or (starts_block and cues[-1][2] and re.fullmatch(r"[\d:.,]+", line)):
            raise FormatError(f"line {index + 1} belongs to no cue with a start and an end time")
        else:
            cues[-1][2].append(line)
    return cues


def _split_voices(lines: list[str], start: float, end: float) -> Iterator[Segment]:
    """Each nonempty run of text within a line, without markup, with the voice that is in effect."""
    speaker = ""
    for line in lines:
        untagged_text, *tagged_parts = _VOICE_TAG.split(line)
        runs = [(speaker, untagged_text), *zip(tagged_parts[::2], tagged_parts[1::2], strict=True)]
        for speaker, marked_text in runs:
            if words := html.unescape(_MARKUP.sub("", marked_text)).strip():
                yield Segment(html.unescape(speaker).strip(), words, start, end)
