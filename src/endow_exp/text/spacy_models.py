"""Locates spaCy pipelines, and downloads one from conda-forge if it is not installed."""

import asyncio
import logging
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.paths import get_download_directory

logger = logging.getLogger(__name__)


def resolve_pipeline_directory(name: str) -> Path:
    """Return the directory with the `config.cfg` of a pipeline, given as a path or a package name."""
    if (Path(name) / "config.cfg").is_file():
        return Path(name).resolve()
    if not name.isidentifier():
        raise EndowError(
            f"language.spacy_model={name} is neither a package name nor a directory with config.cfg; "
            "set it to a spaCy pipeline such as en_core_web_sm"
        )
    spec = find_spec(name)
    package_directory = Path(spec.origin).parent if spec and spec.origin else _fetch_package(name)
    return next(package_directory.glob("*/config.cfg")).parent


def _fetch_package(name: str) -> Path:
    """Return the directory of the package, which is downloaded once."""
    package_directory = get_download_directory() / "spacy" / name
    package_directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{package_directory}.lock"):
        if package_directory.exists():
            return package_directory
        logger.debug("Downloading the spaCy pipeline %s to %s", name, package_directory)
        # A separate thread, because a notebook already runs an event loop on the main thread.
        with (
            tempfile.TemporaryDirectory(dir=package_directory.parent) as temporary_directory,
            ThreadPoolExecutor(1) as thread_pool,
        ):
            try:
                thread_pool.submit(asyncio.run, _download_package(name, Path(temporary_directory))).result()
            except Exception as error:
                raise EndowError(
                    f"cannot download language.spacy_model={name} from conda-forge ({format_error(error)[:80]}); "
                    f"run: python -m spacy download {name}"
                ) from error
            Path(temporary_directory, "site-packages", name).rename(package_directory)
    return package_directory


async def _download_package(name: str, output_directory: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    requirement = f"spacy-model-{name} ==3.8.0"
    records_by_channel = await Gateway().query(["conda-forge"], ["noarch"], [requirement], recursive=False)
    records = [record for channel_records in records_by_channel for record in channel_records]
    if not records:
        raise LookupError("no such package")
    await download_and_extract(Client(), records[0].url, output_directory, records[0].sha256)
