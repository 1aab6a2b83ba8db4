"""NIST STM: `recording channel speaker start end [<labels>] words` on each line."""

import re
from collections import defaultdict

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.parsing import FormatError, parse_seconds, split_records
from endow_exp.transcript_formats.turns import sort_by_start

_LABELS = re.compile(r"<(\S*,\S*|\w?|NA)>")
_ALTERNATION = re.compile(r"\{([^{}/]*)/[^{}]*\}")


def parse_stm(text: str) -> dict[str, list[Segment]]:
    """Of an alternation such as `{ okay / ok }`, the first is read; `@` there stands for no word."""
    recordings: dict[str, list[Segment]] = defaultdict(list)
    for line_number, fields in split_records(text):
        if len(fields) < 5:
            raise FormatError(
                f"line {line_number} has {len(fields)} fields; expected recording, channel, speaker, start, end, words"
            )
        recording, _, speaker, start, end, *words = fields
        if words and _LABELS.fullmatch(words[0]):
            del words[0]
        transcript = _ALTERNATION.sub(lambda match: match[1].replace("@", ""), " ".join(words))
        if transcript.casefold() == "ignore_time_segment_in_scoring":
            transcript = ""
        times = parse_seconds(start, line_number), parse_seconds(end, line_number)
        recordings[recording].append(Segment(speaker, transcript, *times))
    return {recording: sort_by_start(segments) for recording, segments in recordings.items()}
