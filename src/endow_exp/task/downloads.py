"""Downloads datasets from their pinned upstream commits."""

import logging
import sys
from pathlib import Path

from filelock import FileLock

from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.hashing import compute_digest
from endow_exp.core.paths import get_download_directory

logger = logging.getLogger(__name__)


def download_dataset(url: str, files: dict[str, str | None]) -> Path:
    """Download the files that are not yet present.

    Args:
        url: The base URL.
        files: For each file name under `url`, its SHA-256 checksum, or None if that is unknown.

    Returns:
        The directory that contains the files.
    """
    directory = get_download_directory() / "data" / compute_digest(url, files)
    directory.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{directory}.lock"):
        for name, checksum in files.items():
            if Path(name).name != name:
                raise EndowError(f"task.source.files: {name} is a path; give plain file names")
            if not (directory / name).exists():
                _download_file(f"{url.rstrip('/')}/{name}", checksum, directory / name)
    return directory


def _download_file(url: str, checksum: str | None, destination: Path) -> None:
    import pooch

    logger.debug("Downloading %s", destination)
    pooch.get_logger().setLevel("ERROR")
    try:
        pooch.retrieve(url, checksum, destination.name, destination.parent, progressbar=sys.stderr.isatty())
    except ValueError as error:
        raise EndowError(f"{url} does not match its checksum; try again, or set task.path to your copy") from error
    except OSError as error:
        cause = format_error(error)[:60]
        raise EndowError(
            f"cannot download {url} ({cause}); check the network connection, or set task.path to your copy"
        ) from error
