"""The pieces stage: the time ranges in which a long recording is transcribed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from endow_exp.cache.codecs import create_json_codec
from endow_exp.core.audio.pieces import TimeRange, find_pieces
from endow_exp.execution.executor import Executor
from endow_exp.execution.stage import BatchFunctions, Stage
from endow_exp.tts.recorded import Track, resolve_time_range


def split_tracks(tracks: Sequence[Track], executor: Executor) -> list[Track]:
    """Return the pieces of `tracks`. Those of different speakers are interleaved by their start."""
    pieces = [
        track._replace(recording=replace(track.recording, start=start, end=end))
        for track, time_ranges in zip(tracks, executor.map(_PieceStage(), tracks), strict=True)
        for start, end in time_ranges
    ]
    if any(track.speaker for track in tracks):
        pieces.sort(key=lambda piece: piece.recording.start or 0.0)
    return pieces


class _PieceStage(Stage[Track, list[TimeRange]]):
    name = "pieces"
    identity = 1
    codec = create_json_codec()
    batch_size = 1

    def get_key(self, item: Track) -> object:
        return item.recording.compute_digest(), bool(item.speaker)

    def get_batch_functions(self) -> BatchFunctions[list[TimeRange]]:
        return BatchFunctions(_find_track_pieces)


def _find_track_pieces(tracks: Sequence[Track]) -> Iterator[list[TimeRange]]:
    # One speaker's track is silent while the others speak, and recognizers hallucinate on silence.
    for recording, speaker in tracks:
        yield find_pieces(recording.path, resolve_time_range(recording), recording.channel, skips_pauses=bool(speaker))
