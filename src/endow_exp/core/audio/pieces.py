"""Splits a long recording into pieces for transcription, without loading it whole."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from endow_exp.core.audio.files import read_audio

type TimeRange = tuple[float, float]

_FRAMES_PER_SECOND = 5
_BLOCK_SECONDS = 60
_MIN_SPLIT_FRAMES = 15 * _FRAMES_PER_SECOND
_MAX_SPLIT_FRAMES = 26 * _FRAMES_PER_SECOND
_MAX_PIECE_FRAMES = 28 * _FRAMES_PER_SECOND
"""Below a recognizer's 30 s window, with a margin for reverberation."""
_MIN_PAUSE_FRAMES = 5
_PADDING_FRAMES = 2
_SILENCE_DB = -80.0
_MIN_DYNAMIC_RANGE_DB, _MAX_DYNAMIC_RANGE_DB = 25, 45
"""A frame is speech within the first distance of the channel's peak level, and a pause beyond the second."""
_NOISE_MARGIN_DB = 8


def find_pieces(path: Path, time_range: TimeRange, channel: int | None, skips_pauses: bool) -> list[TimeRange]:
    """Return ranges of at most 28 s, which are split at frames of low energy.

    Args:
        path: The audio file.
        time_range: The part of it to split, in seconds.
        channel: The channel, or None for the mean of all.
        skips_pauses: Whether to omit pauses of over a second. Otherwise the pieces cover all of `time_range`.
    """
    start, end = time_range
    levels = _measure_frame_levels(path, start, end, channel)
    regions = _find_speech_regions(levels) if skips_pauses else [(0, len(levels))]
    return [
        (start + first / _FRAMES_PER_SECOND, min(end, start + stop / _FRAMES_PER_SECOND))
        for region in regions
        for first, stop in _split_region(levels, *region)
    ]


def _measure_frame_levels(path: Path, start: float, end: float, channel: int | None) -> NDArray[np.float64]:
    """Return the level of each frame in dB relative to full scale. The last frame may be shorter."""
    frame_count = math.ceil((end - start) * _FRAMES_PER_SECOND)
    powers = np.zeros(frame_count)
    block_frames = _BLOCK_SECONDS * _FRAMES_PER_SECOND
    # The last frame repeats the level before it, since it may be too short to hold a sample.
    measured_count = max(1, frame_count - 1)
    for first in range(0, measured_count, block_frames):
        stop = min(first + block_frames, measured_count)
        block_end = min(end, start + stop / _FRAMES_PER_SECOND)
        samples = read_audio(path, start + first / _FRAMES_PER_SECOND, block_end, channel).samples
        powers[first:stop] = [frame.var() for frame in np.array_split(samples, stop - first)]
    powers[-1] = powers[measured_count - 1]
    return 10 * np.log10(powers + 1e-12)


def _find_speech_regions(levels: NDArray[np.float64]) -> list[tuple[int, int]]:
    noise_level, peak_level = np.percentile(levels, [10, 99.5])
    threshold = np.clip(
        noise_level + _NOISE_MARGIN_DB, peak_level - _MAX_DYNAMIC_RANGE_DB, peak_level - _MIN_DYNAMIC_RANGE_DB
    )
    speech_frames = np.flatnonzero(levels > max(threshold, _SILENCE_DB))
    runs = np.split(speech_frames, np.flatnonzero(np.diff(speech_frames) > _MIN_PAUSE_FRAMES) + 1)
    return [
        (max(0, int(run[0]) - _PADDING_FRAMES), min(len(levels), int(run[-1]) + 1 + _PADDING_FRAMES))
        for run in runs
        if len(run)
    ]


def _split_region(levels: NDArray[np.float64], first: int, stop: int) -> Iterator[tuple[int, int]]:
    while stop - first > _MAX_PIECE_FRAMES:
        search_start = first + _MIN_SPLIT_FRAMES
        # The boundary between the two adjacent frames whose louder one is quietest.
        window = levels[search_start - 1 : first + _MAX_SPLIT_FRAMES]
        boundary = search_start + int(np.maximum(window[:-1], window[1:]).argmin())
        yield first, boundary
        first = boundary
    yield first, stop
