"""Mono audio in memory, and the functions that read it from files."""

from endow_exp.core.audio.decoding import count_channels
from endow_exp.core.audio.files import (
    AUDIO_SUFFIXES,
    find_audio_files,
    get_duration,
    index_audio_files,
    qualify_digest,
    read_audio,
)
from endow_exp.core.audio.waveform import Audio, Samples

__all__ = [
    "AUDIO_SUFFIXES",
    "Audio",
    "Samples",
    "count_channels",
    "find_audio_files",
    "get_duration",
    "index_audio_files",
    "qualify_digest",
    "read_audio",
]
