"""The clips stage: short MP3 files of degraded utterances, for the report."""

from collections.abc import Sequence

import numpy as np

from endow_exp.cache.codecs import BYTES_CODEC
from endow_exp.core.audio import Audio
from endow_exp.execution.stage import BatchFunctions, Stage
from endow_exp.pipeline.degradation import DegradedClip

type UtteranceClips = tuple[DegradedClip, ...]

_MAX_EXCERPT_SECONDS = 20
_PEAK_AMPLITUDE = 0.9


class ExcerptStage(Stage[UtteranceClips, bytes]):
    """The result is empty for an utterance that has no clips."""

    name = "clips"
    identity = _MAX_EXCERPT_SECONDS
    codec = BYTES_CODEC
    batch_size = 8

    def get_key(self, item: UtteranceClips) -> object:
        return [clip.key for clip in item]

    def get_batch_functions(self) -> BatchFunctions[bytes]:
        return BatchFunctions(_encode_excerpts)


def _encode_excerpts(batch: Sequence[UtteranceClips]) -> list[bytes]:
    return [_encode_excerpt([clip.load_audio() for clip in clips]) if clips else b"" for clips in batch]


def _encode_excerpt(pieces: list[Audio]) -> bytes:
    sampling_rate = pieces[0].sampling_rate
    samples = np.concatenate([piece.samples for piece in pieces])[: _MAX_EXCERPT_SECONDS * sampling_rate]
    samples *= _PEAK_AMPLITUDE / (np.abs(samples).max() or 1)
    return Audio(samples, sampling_rate).encode("MP3")
