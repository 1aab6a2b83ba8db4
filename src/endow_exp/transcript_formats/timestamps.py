"""Timestamps in plain text, in the layouts that transcription and meeting services export."""

import re
from collections.abc import Sequence

from endow_exp.core.transcript import Segment

_TIME = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
_TIMES = rf"(?P<start>{_TIME})(?: *(?:-->|-|–) *(?P<end>{_TIME}))?"
_SPEAKER = r"(?P<speaker>\w[^:\t\[\]]{0,60}?)"
_COLUMN_SEPARATOR = r"(?:\s{2,}|\t)"

_BRACKETED_TIMESTAMP = re.compile(rf"[\[(]{_TIMES}[\])]\s*(?P<text>.*)")
_SPEAKER_LAYOUTS = (
    re.compile(rf"{_SPEAKER}{_COLUMN_SEPARATOR}{_TIMES}(?:{_COLUMN_SEPARATOR}(?P<text>.*))?"),  # Ann  0:05
    re.compile(rf"{_SPEAKER}:\s*[\[(]{_TIMES}[\])]\s*(?P<text>.*)"),  # Ann: (00:05) Hello
    re.compile(rf"\[{_SPEAKER}\]\s+{_TIMES}"),  # [Ann] 14:02:11
)
_BARE_LAYOUTS = (re.compile(_TIMES), re.compile(rf"{_TIMES}\s+(?:[-–|]\s+)?(?P<text>.*)"))
_UNAMBIGUOUS_TIME = re.compile(r"0+:|\d+:\d+:")
"""Within the first minute, or with three fields: not a spoken time of day."""


def split_timestamps(lines: Sequence[str]) -> list[Segment]:
    """Return the times and the text of each line. A speaker label stays in the text, as a `[Name]: ` prefix.

    A line that holds only a timestamp gives its times to the next line.
    """
    layout = _detect_layout(lines)
    segments: list[Segment] = []
    for line in lines:
        segment = _parse_line(line, layout)
        if segments and not segments[-1].text:
            timestamp = segments.pop()
            if segment.start is None:
                segment = timestamp._replace(text=segment.text)
        segments.append(segment)
    return segments


def _detect_layout(lines: Sequence[str]) -> re.Pattern[str]:
    """Times also occur in speech, so only the layout of the most lines counts, if it recurs or starts the file."""
    match_counts = {}
    for layout in (*_SPEAKER_LAYOUTS, *_BARE_LAYOUTS):
        matches = [match for line in lines if (match := layout.fullmatch(line))]
        if not matches or (len(matches) == 1 and not layout.fullmatch(lines[0])):
            continue
        if layout in _SPEAKER_LAYOUTS or _UNAMBIGUOUS_TIME.match(matches[0]["start"]):
            match_counts[layout] = len(matches)
    return max(match_counts, key=match_counts.__getitem__, default=_BRACKETED_TIMESTAMP)


def _parse_line(line: str, layout: re.Pattern[str]) -> Segment:
    match = _BRACKETED_TIMESTAMP.fullmatch(line) or layout.fullmatch(line)
    if not match:
        return Segment("", line)
    groups = match.groupdict(default="")
    text = groups.get("text", "")
    if "speaker" in groups:
        text = f"[{groups['speaker'].strip()}]: {text}"
    end = _parse_clock_time(match["end"]) if match["end"] else None
    return Segment("", text, _parse_clock_time(match["start"]), end)


def _parse_clock_time(value: str) -> float:
    seconds = 0.0
    for part in value.replace(",", ".").split(":"):
        seconds = 60 * seconds + float(part)
    return seconds
