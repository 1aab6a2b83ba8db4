"""Reads the user's files, with errors that name the file."""

import io
import json
from pathlib import Path
from typing import Any

from endow_exp.core.errors import EndowError

MAX_FILE_BYTES = 500_000_000


def check_file(path: Path) -> None:
    if not path.is_file():
        raise EndowError(f"there is no file {path}; correct the path")
    check_file_size(path, path.stat().st_size)


def check_file_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise EndowError(f"{path} holds more than {MAX_FILE_BYTES // 10**6} MB; use a sample of it")


def read_text(path: Path, encoding: str | None = None) -> str:
    """Return the text with "\\n" line endings and no byte order mark. If `encoding` is None, it is detected."""
    check_file(path)
    content = path.read_bytes()
    encoding = encoding or _detect_encoding(content)
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise EndowError(
            f"{path} is not {encoding} text; save it as UTF-8, or for a table set task.encoding"
        ) from error


def _detect_encoding(content: bytes) -> str:
    import chardet

    detection = chardet.detect(
        content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1, prefer_superset=True
    )
    return detection["encoding"] or "utf-8"


def parse_json(text: str, origin: object) -> Any:
    try:
        return json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise EndowError(f"{origin} is not valid JSON ({error}); repair it, or export it again") from error


def list_files(path: Path, *suffixes: str) -> list[Path]:
    """Return the files with one of `suffixes` in the directory `path`, or `path` itself if it is no directory."""
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in suffixes)
    if not files:
        raise EndowError(f"{path} has no {' or '.join(suffixes)} file; set task.path to the directory that has them")
    return files
