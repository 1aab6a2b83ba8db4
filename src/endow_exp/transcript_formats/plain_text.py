"""Plain text, with or without `Speaker: ` prefixes."""

from endow_exp.core.transcript import Segment
from endow_exp.transcript_formats.speaker_prefixes import split_speaker_prefixes
from endow_exp.transcript_formats.timestamps import split_timestamps
from endow_exp.transcript_formats.turns import merge_segments

_EXPORT_FOOTER = "Transcribed by https://otter.ai"


def parse_plain_text(text: str) -> list[Segment]:
    """A segment for each line, except that a line with no label continues the labeled turn above it."""
    lines = split_timestamps([line for line in map(str.strip, text.splitlines()) if line not in ("", _EXPORT_FOOTER)])
    turns: list[list[Segment]] = []
    for line, (speaker, words) in zip(lines, split_speaker_prefixes([line.text for line in lines]), strict=True):
        if speaker is None and turns and turns[-1][0].speaker:
            turns[-1].append(line)
        else:
            turns.append([line._replace(speaker=speaker or "", text=words)])
    return [merge_segments(turn) for turn in turns]
