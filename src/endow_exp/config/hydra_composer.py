"""Composes the config of each job from Hydra's command-line arguments, as plain dictionaries."""

import argparse
import logging
import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from endow_exp.config.hydra_errors import (
    UnknownOptionError,
    UnknownSettingError,
    describe_missing_value,
    translate_config_errors,
)
from endow_exp.config.hydra_overrides import (
    find_option_overrides,
    find_setting_overrides,
    get_override_group,
    quote_override,
)
from endow_exp.config.hydra_runtime import HydraRuntime
from endow_exp.config.option_names import get_option_names
from endow_exp.core.errors import EndowError, ErrorCollector
from endow_exp.core.redaction import flatten_config, reject_inline_secrets

logger = logging.getLogger(__name__)

_MISSING_VALUE = "???"
_ENVIRONMENT_INTERPOLATION = re.compile(r"\$\{oc\.env:\s*(\w+)")


class Launcher(Enum):
    """The Hydra launchers that need special handling."""

    RAY = auto()
    SUBMITIT_SLURM = auto()
    SUBMITIT_LOCAL = auto()
    OTHER = auto()

    @property
    def uses_submitit(self) -> bool:
        return self in (Launcher.SUBMITIT_SLURM, Launcher.SUBMITIT_LOCAL)


_LAUNCHERS_BY_CLASS_NAME = {
    "RayLauncher": Launcher.RAY,
    "SlurmLauncher": Launcher.SUBMITIT_SLURM,
    "LocalLauncher": Launcher.SUBMITIT_LOCAL,
}


class PartialConfig(NamedTuple):
    config: dict[str, Any]
    option_names: dict[str, str]
    invalid_groups: set[str]
    """Top-level keys that have a missing value, or whose invalid overrides were dropped."""


class HydraComposer:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.overrides = [quote_override(override) for override in arguments.overrides]
        self.config_directories = _resolve_config_directories(arguments.config_dir)
        self.runtime = HydraRuntime(arguments.config_name or "config", self.config_directories)
        self.errors = ErrorCollector()
        """Errors in the overrides that all jobs share."""
        self.referenced_variables: set[str] = set()
        """Environment variables that the configs composed so far interpolate."""
        sweep_config, _ = self._load_config(self.overrides, RunMode.MULTIRUN, self.errors)
        self.hydra_config = sweep_config.hydra
        self.is_multirun = arguments.multirun or self.hydra_config.mode == RunMode.MULTIRUN

    @property
    def launcher(self) -> Launcher:
        if not self.is_multirun:
            return Launcher.OTHER
        class_name = self.hydra_config.launcher._target_.rpartition(".")[2]
        return _LAUNCHERS_BY_CLASS_NAME.get(class_name, Launcher.OTHER)

    def expand_jobs(self) -> list[list[str]]:
        """Return the overrides of each job, in launch order."""
        sweeper = self.hydra_config.sweeper
        if not sweeper._target_.endswith("BasicSweeper"):
            raise EndowError(f"hydra/sweeper is {sweeper._target_}, but only a grid is supported; set it to basic")
        preset_overrides = [f"{key}={values}" for key, values in (sweeper.params or {}).items()]
        with translate_config_errors():
            overrides = self.runtime.parse_overrides(preset_overrides + self.overrides)
            for override in overrides:
                if override.is_sweep_override() and not self.is_multirun:
                    raise EndowError(
                        f"{override.input_line} has several values; add -m to sweep them, or quote the comma"
                    )
            return self.runtime.expand_grid(overrides)

    def compose_config(
        self, overrides: list[str], swept_keys: Sequence[str] = ()
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """Return the resolved config of one job, and the name of the option of each group."""
        errors = ErrorCollector()
        config, option_names, _ = self.compose_partial_config(overrides, swept_keys, errors)
        errors.raise_errors()
        return config, option_names

    def compose_partial_config(
        self, overrides: list[str], swept_keys: Sequence[str], errors: ErrorCollector
    ) -> PartialConfig:
        """Add unknown options, unknown settings and missing values to `errors`, and resolve the remainder."""
        config, invalid_groups = self._load_config(overrides, RunMode.RUN, errors)
        # For ${hydra:...}. `set_config` would make a deep copy. Hydra's annotation of `cfg` is wrong.
        HydraConfig.instance().cfg = config  # type: ignore[assignment]
        unresolved_config = _convert_job_config(config, resolve=False)
        self.referenced_variables.update(_ENVIRONMENT_INTERPOLATION.findall(str(unresolved_config)))
        with translate_config_errors():
            for key, value in flatten_config(unresolved_config):
                if value == _MISSING_VALUE:
                    errors.add_messages([describe_missing_value(key)])
                    invalid_groups.add(get_override_group(key))
                    OmegaConf.update(config, key, None)
            return PartialConfig(*resolve_config(config, swept_keys), invalid_groups)

    def _load_config(self, overrides: list[str], mode: RunMode, errors: ErrorCollector) -> tuple[DictConfig, set[str]]:
        """Hydra stops at the first invalid override, so drop each in turn. Also return the groups of those dropped."""
        invalid_groups: set[str] = set()
        while True:
            try:
                with translate_config_errors():
                    return self.runtime.load_config(overrides, mode), invalid_groups
            except (UnknownOptionError, UnknownSettingError) as error:
                if isinstance(error, UnknownSettingError):
                    invalid_overrides = find_setting_overrides(overrides, error.key)
                else:
                    invalid_overrides = find_option_overrides(overrides, error.group, error.option)
                if not invalid_overrides:
                    raise
                logger.debug("dropping %d invalid overrides", len(invalid_overrides), exc_info=True)
                errors.add_messages([str(error)])
                invalid_groups.update(map(get_override_group, invalid_overrides))
                overrides = [override for override in overrides if override not in invalid_overrides]


def resolve_config(config: DictConfig, swept_keys: Sequence[str]) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the resolved config of the current job, and the name of the option of each group."""
    hydra_config = HydraConfig.get()
    reject_inline_secrets(_convert_job_config(config, resolve=False))
    # Hydra also writes the `hydra` node to disk.
    hydra_nodes = {"launcher": hydra_config.launcher, "env_set": hydra_config.job.env_set}
    reject_inline_secrets({"hydra": {key: OmegaConf.to_container(node) for key, node in hydra_nodes.items()}})
    resolved_config = _convert_job_config(config, resolve=True)
    choices, overrides = hydra_config.runtime.choices, hydra_config.overrides.task
    return resolved_config, get_option_names(resolved_config, choices, overrides, swept_keys)


def _convert_job_config(config: DictConfig, resolve: bool) -> dict[str, Any]:
    """Return `config` as plain values, without the large `hydra` node."""
    values = config.items_ex(resolve, keys=[key for key in config if key != "hydra"])
    return {
        str(key): OmegaConf.to_container(value, resolve=resolve, throw_on_missing=resolve)
        if OmegaConf.is_config(value)
        else value
        for key, value in values
    }


def _resolve_config_directories(config_directory: str | None) -> list[str]:
    if not config_directory:
        return []
    if not Path(config_directory).is_dir():
        raise EndowError(f"--config-dir is {config_directory}, which is not a directory; correct the path")
    return [str(Path(config_directory).resolve())]
