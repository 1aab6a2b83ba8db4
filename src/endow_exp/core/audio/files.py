"""Finds, reads and identifies audio files."""

import logging
from functools import cache
from pathlib import Path

from endow_exp.core.audio.decoding import decode_range
from endow_exp.core.audio.index_cache import load_index
from endow_exp.core.audio.waveform import Audio
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_digest, compute_file_digest

logger = logging.getLogger(__name__)

AUDIO_SUFFIXES = (
    *(".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".au", ".caf", ".flac", ".g722", ".gsm", ".m4a", ".m4b"),
    *(".mka", ".mkv", ".mov", ".mp2", ".mp3", ".mp4", ".oga", ".ogg", ".opus", ".sph", ".w64", ".wav", ".webm", ".wma"),
)
"""The suffixes that select audio files in a directory. A file that is named directly may have any suffix."""
_HEADER_TOLERANCE_SECONDS = 0.1


def find_audio_files(paths: str | list[str], setting: str) -> list[Path]:
    """Return the audio files in `paths`, the value of `setting`: a file, a directory or a list of either."""
    files = []
    for name in [paths] if isinstance(paths, str) else paths:
        path = Path(name).expanduser()
        if not path.exists():
            raise EndowError(f"{setting}: {path} does not exist; give an audio file or a directory of audio files")
        if path.is_dir():
            files += sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() in AUDIO_SUFFIXES)
        else:
            files.append(path)
    if not files:
        raise EndowError(f"{setting}: no audio file in {paths}; give a directory that contains at least one")
    return files


def index_audio_files(directory: Path) -> dict[str, Path]:
    """Return the audio files directly in `directory`, by stem. Of several with one stem, the largest is returned."""
    files = [file for file in sorted(directory.glob("[!.]*")) if file.suffix.lower() in AUDIO_SUFFIXES]
    return {file.stem: file for file in sorted(files, key=lambda file: file.stat().st_size)}


def get_duration(path: Path) -> float:
    """Return the decoded duration in seconds, regardless of the duration in the header."""
    index = load_index(path)
    return index.sample_count / index.sampling_rate


def read_audio(path: Path, start: float | None = None, end: float | None = None, channel: int | None = None) -> Audio:
    """Return the audio from `start` to `end` seconds: one channel, or with `channel=None` the mean of all."""
    index = load_index(path)
    start_sample = round((start or 0) * index.sampling_rate)
    end_sample = index.sample_count if end is None else min(round(end * index.sampling_rate), index.sample_count)
    if start_sample >= end_sample:
        raise EndowError(f"{path} has no samples between start={start} and end={end}; correct them")
    return Audio(decode_range(path, index, start_sample, end_sample, channel), index.sampling_rate)


def qualify_digest(content_digest: str, path: Path, end: float | None = None) -> str:
    """Return the cache identity of the audio in `path` up to `end` seconds, given the digest of its bytes.

    In a format-1 cache, `content_digest` identifies the plain mean of the channels over the duration in the header.
    Audio that differs from that gets another digest.
    """
    if inverted_channels := load_index(path).inverted_channels:
        return compute_digest(content_digest, "inverted channels", inverted_channels)
    duration = get_duration(path)
    decoded_end = duration if end is None else min(end, duration)
    if decoded_end > _read_header_duration(path, compute_file_digest(path)) + _HEADER_TOLERANCE_SECONDS:
        return compute_digest(content_digest, "decoded length")
    return content_digest


@cache
def _read_header_duration(path: Path, content_digest: str) -> float:
    """Return 0 for a format that libsndfile cannot open. `content_digest` only keys the memoization."""
    import soundfile

    try:
        return float(soundfile.info(path).duration)
    except soundfile.LibsndfileError as error:
        logger.debug("libsndfile cannot read the header of %s: %s", path, error)
        return 0.0
