"""Content digests, and random number generators that are seeded from them."""

import hashlib
import json
import logging
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from endow_exp.core.paths import get_user_cache_directory

logger = logging.getLogger(__name__)

_DIGEST_LENGTH = 32
_MAX_REHASHED_BYTES = 50_000_000
"""The digest of a larger file, such as model weights, is stored between runs."""

_encode_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode

_FORMAT_1_VERSIONS = {
    "jiwer": "4.0.0",
    "nltk": "3.10.4",
    "num2words": "0.5.14",
    "piper-tts": "1.9.4",
    "rapidfuzz": "4.1.0",
    "rir-generator": "0.3.0",
    "rouge-score": "0.1.2",
    "spacy": "3.8.21",
    "text2num": "3.1.0",
    "whisper-normalizer": "1.1.1",
}
"""The library versions that a key without versions implies. Editing a value invalidates users' caches."""


def compute_digest(*values: object) -> str:
    """Return a 128-bit digest of JSON-serializable `values`."""
    return hashlib.sha256(_encode_json(values).encode()).hexdigest()[:_DIGEST_LENGTH]


def create_rng(*seed_values: object) -> np.random.Generator:
    """Return a generator whose stream depends only on `seed_values`, not on the order of calls."""
    return np.random.default_rng(int(compute_digest(*seed_values), 16))


@cache
def get_library_identity(*distributions: str) -> dict[str, dict[str, str]]:
    """Return the installed versions of `distributions`, to merge into a cache identity.

    A library at its format-1 version is omitted, so that format-1 keys stay valid until it is upgraded.
    """
    installed = {name: version(name) for name in distributions}
    changed = {name: number for name, number in installed.items() if number != _FORMAT_1_VERSIONS.get(name)}
    return {"libraries": changed} if changed else {}


def compute_file_digest(path: Path) -> str:
    """Return the 128-bit digest of the file's content, memoized by its path, size and timestamps."""
    stat = path.stat()
    return _load_file_digest(path.resolve(), stat.st_size, (stat.st_mtime_ns, stat.st_ctime_ns))


@cache
def _load_file_digest(path: Path, size: int, timestamps: tuple[int, int]) -> str:
    if size <= _MAX_REHASHED_BYTES:
        return _hash_file(path)
    digest_path = get_user_cache_directory() / "digests" / compute_digest(str(path), size, timestamps)
    stored_digest = digest_path.read_text() if digest_path.exists() else ""
    if len(stored_digest) == _DIGEST_LENGTH:
        return stored_digest
    digest = _hash_file(path)
    try:
        digest_path.parent.mkdir(parents=True, exist_ok=True)
        digest_path.write_text(digest)
    except OSError as error:  # a read-only home directory costs only time
        logger.debug("Cannot store the digest of %s: %s", path, error)
    return digest


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]
