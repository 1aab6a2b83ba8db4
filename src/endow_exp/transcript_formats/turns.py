"""Grouping of words, each given as a one-word segment, into speaker turns."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from endow_exp.core.transcript import Segment
from endow_exp.text.surface_tokens import join_words

MAX_PAUSE_SECONDS = 0.5
"""A channel's turn continues through another channel's speech if it pauses for less than this."""


def merge_segments(segments: Sequence[Segment]) -> Segment:
    starts = [segment.start for segment in segments if segment.start is not None]
    ends = [segment.end for segment in segments if segment.end is not None]
    text = join_words(segment.text for segment in segments)
    return Segment(segments[0].speaker, text, min(starts, default=None), max(ends, default=None))


def group_turns(words: Iterable[Segment]) -> list[Segment]:
    """For a single stream of words: a turn ends where the speaker changes."""
    return [merge_segments(list(turn)) for _, turn in groupby(words, key=lambda word: word.speaker)]


def group_channel_turns(words: Iterable[Segment]) -> list[Segment]:
    """For timed words of separate channels: simultaneous speech gives overlapping turns, not alternating words."""
    turns: list[list[Segment]] = []
    latest_turns: dict[str, list[Segment]] = {}
    for word in sort_by_start(words):
        turn = latest_turns.get(word.speaker)
        if turn is None or (turn is not turns[-1] and not _is_talked_over(turn[-1], word, turns[-1])):
            turn = latest_turns[word.speaker] = []
            turns.append(turn)
        turn.append(word)
    return [merge_segments(turn) for turn in turns]


def _is_talked_over(previous_word: Segment, word: Segment, other_turn: Sequence[Segment]) -> bool:
    """Whether the pause between a speaker's two words is short, and `other_turn` does not fit within it."""
    pause_start, pause_end = previous_word.end or 0, word.start or 0
    fits_in_pause = pause_start <= (other_turn[0].start or 0) and (other_turn[-1].end or 0) <= pause_end
    return pause_end - pause_start < MAX_PAUSE_SECONDS and not fits_in_pause


def sort_by_start(segments: Iterable[Segment]) -> list[Segment]:
    """Stable. The order is kept if any segment has no start time."""
    result = list(segments)
    if all(segment.start is not None for segment in result):
        result.sort(key=lambda segment: segment.start or 0)
    return result
