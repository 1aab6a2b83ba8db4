"""Checkpoints on the Hugging Face Hub or in a local directory. Downloaded files are used without a request."""

import gc
import json
import logging
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from endow_exp.core.errors import EndowError, format_error
from endow_exp.core.hashing import compute_digest, compute_file_digest
from endow_exp.inference.device import create_out_of_memory_error

logger = logging.getLogger(__name__)

_WEIGHT_SUFFIXES = (".safetensors", ".bin", ".pt", ".pth", ".onnx")
_CONFIG_SUFFIXES = (".json", ".jinja", ".model", ".txt")


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str | None = None
    config_filename: str = "config.json"
    """The path of the JSON config, relative to the checkpoint."""

    @cached_property
    def is_local(self) -> bool:
        return Path(self.name).expanduser().is_dir()

    @cached_property
    def directory(self) -> Path:
        """The local or snapshot directory. It has the config; other Hub files are downloaded on demand."""
        if self.is_local:
            directory = Path(self.name).expanduser().resolve()
            if not (directory / self.config_filename).is_file():
                raise EndowError(f"{self.name} has no {self.config_filename}; specify the checkpoint's directory")
            return directory
        if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", self.name):
            raise EndowError(f"{self.name} is neither a directory nor a Hugging Face id; correct the name")
        return self._download_file(self.config_filename, self.revision).parents[self.config_filename.count("/")]

    @cached_property
    def version(self) -> str:
        """The Hub commit hash, or a digest of the files of a local directory."""
        if not self.is_local:
            return self.directory.name
        files = sorted(path for path in self.directory.iterdir() if path.suffix in _WEIGHT_SUFFIXES + _CONFIG_SUFFIXES)
        return compute_digest([(path.name, compute_file_digest(path)) for path in files])

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(json.loads((self.directory / self.config_filename).read_bytes()))

    def get_file(self, filename: str) -> Path:
        return self.directory / filename if self.is_local else self._download_file(filename, self.version)

    def load_model(self, loader: Callable[..., Any], **options: Any) -> Any:
        """Call `loader`, which has the signature of transformers' `from_pretrained`, on exactly this version."""
        import torch

        gc.collect()  # the weights of a previous job may still occupy the GPU
        logger.debug("loading the weights of %s with %s", self.name, options)
        try:
            return self._call_loader(loader, **options)
        except torch.OutOfMemoryError as error:
            raise create_out_of_memory_error(f"the weights of {self.name}") from error

    def _call_loader(self, loader: Callable[..., Any], **options: Any) -> Any:
        from huggingface_hub.utils.tqdm import enable_progress_bars
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        if sys.stderr.isatty():
            enable_progress_bars()  # for downloads only
        if self.is_local:
            return loader(self.directory, **options)
        self._download_config_files()
        if any(path.suffix in _WEIGHT_SUFFIXES for path in self.directory.iterdir()):
            try:
                return loader(self.name, revision=self.version, local_files_only=True, **options)
            except OSError as error:
                logger.debug("resuming the download of %s after %s", self.name, type(error).__name__)
        return loader(self.name, revision=self.version, **options)

    def load_tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        self._download_config_files()
        tokenizer = AutoTokenizer.from_pretrained(self.directory)
        # Without its vocabulary files a tokenizer still loads, with special tokens only.
        filenames = sorted({"tokenizer.json", *tokenizer.vocab_files_names.values()})
        if tokenizer.vocab_files_names and not any((self.directory / name).is_file() for name in filenames):
            raise EndowError(f"{self.name} has no tokenizer files ({', '.join(filenames)}); add them to the checkpoint")
        return tokenizer

    def read_model_card(self) -> dict[str, Any]:
        """Return the metadata of README.md; empty if it is absent, unreachable or malformed."""
        from huggingface_hub import metadata_load
        from yaml import YAMLError

        try:
            return metadata_load(self.get_file("README.md")) or {}
        except (EndowError, OSError, ValueError, YAMLError) as error:
            logger.debug("ignoring the model card of %s after %s", self.name, type(error).__name__)
            return {}

    def _download_config_files(self) -> None:
        """Complete an interrupted download: transformers silently omits a missing chat template or config.

        The Hub client caches the file listing of a commit, so a complete snapshot needs no request.
        """
        from huggingface_hub import errors, snapshot_download

        if self.is_local:
            return
        patterns = [f"*{suffix}" for suffix in (*_CONFIG_SUFFIXES, ".tiktoken")]
        try:
            snapshot_download(self.name, revision=self.version, allow_patterns=patterns, ignore_patterns="*/*")
        except (OSError, errors.EntryNotFoundError) as error:
            raise EndowError(
                f"the download of {self.name} is incomplete ({format_error(error)[:120]}); run again with network access"
            ) from error

    def _download_file(self, filename: str, revision: str | None) -> Path:
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        cached_path = try_to_load_from_cache(self.name, filename, revision=revision)
        if isinstance(cached_path, str):
            return Path(cached_path)
        logger.debug("downloading %s of %s", filename, self.name)
        try:
            return Path(hf_hub_download(self.name, filename, revision=revision))
        except errors.GatedRepoError as error:
            raise EndowError(
                f"{self.name} is gated; accept its terms at https://huggingface.co/{self.name} and set HF_TOKEN"
            ) from error
        except (OSError, ValueError, errors.EntryNotFoundError) as error:
            cause = format_error(error.__cause__ or error).split(". ")[0][:80]
            raise EndowError(
                f"cannot download {filename} of {self.name} from Hugging Face ({cause}); "
                "check the name, HF_TOKEN and the network, or specify a local directory"
            ) from error
