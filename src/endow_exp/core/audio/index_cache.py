"""Caches each file's `AudioIndex`, so that a long recording is scanned once and not in every run."""

import json
import logging
from functools import cache
from importlib.metadata import version
from pathlib import Path

from endow_exp.core.audio.decoding import AudioIndex, SeekPoint, build_index
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_digest, compute_file_digest
from endow_exp.core.paths import get_user_cache_directory

logger = logging.getLogger(__name__)

_INDEX_VERSION = 1
_MIN_STORED_SECONDS = 30


def load_index(path: Path) -> AudioIndex:
    if not path.is_file():
        raise EndowError(f"there is no audio file {path}; correct the path")
    return _load_index(path, compute_file_digest(path))


@cache
def _load_index(path: Path, content_digest: str) -> AudioIndex:
    index_path = _get_index_directory() / compute_digest(_INDEX_VERSION, _get_decoder_version(), content_digest)
    try:
        sampling_rate, sample_count, inverted_channels, seek_points = json.loads(index_path.read_bytes())
        return AudioIndex(sampling_rate, sample_count, inverted_channels, [SeekPoint(*point) for point in seek_points])
    except (OSError, ValueError) as error:  # absent, or partly written
        logger.debug("Indexing %s, which has no stored index: %s", path, error)
    index = build_index(path)
    if index.sample_count >= _MIN_STORED_SECONDS * index.sampling_rate:
        try:
            index_path.parent.mkdir(parents=True, exist_ok=True)
            index_path.write_text(json.dumps(index))
        except OSError as error:  # a read-only home directory costs only time
            logger.debug("Cannot store the index of %s: %s", path, error)
    return index


def _get_index_directory() -> Path:
    return get_user_cache_directory() / "audio_indexes"


@cache
def _get_decoder_version() -> str:
    return version("av")
