"""SegLST, the segment list of CHiME and MeetEval."""

from collections import defaultdict
from typing import Any

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import Schema, Time
from endow_exp.transcript_formats.turns import sort_by_start


class _Entry(Schema):
    session_id: str = ""
    speaker: str | None = None
    words: str
    start_time: Time | None = None
    end_time: Time | None = None


class _Document(Schema):
    segments: list[_Entry]


def is_seglst(document: Any) -> bool:
    return isinstance(document, list) and all(isinstance(entry, dict) and "words" in entry for entry in document[:1])


def parse_seglst(document: Any) -> dict[str, list[Segment]]:
    sessions: dict[str, list[Segment]] = defaultdict(list)
    for entry in _Document(segments=document).segments:
        sessions[entry.session_id].append(Segment(entry.speaker or "", entry.words, entry.start_time, entry.end_time))
    return {session_id: sort_by_start(segments) for session_id, segments in sessions.items()}
