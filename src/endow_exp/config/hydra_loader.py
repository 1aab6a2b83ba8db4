"""A Hydra config loader that composes each combination of options once. It uses Hydra's private API."""

import pickle
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl, get_overrides_dirname
from hydra._internal.config_repository import CachingConfigRepository, IConfigRepository
from hydra._internal.defaults_list import Overrides
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.default_element import ResultDefault
from hydra.core.override_parser.types import Override
from hydra.plugins.config_source import ConfigResult
from hydra.types import RunMode
from omegaconf import DictConfig

from endow_exp.config.hydra_overrides import get_override_group, get_override_key, parse_override


class MemoizingConfigLoader(ConfigLoaderImpl):
    """Hydra applies the overrides of settings last, so jobs that select the same options can share what precedes."""

    def __init__(self, config_search_path: ConfigSearchPath) -> None:
        super().__init__(config_search_path)
        self._pickled_configs: dict[tuple[str | None, ...], bytes] = {}
        """Unpickling is several times faster than OmegaConf's deep copy."""
        self._pickled_files: dict[tuple[object, ...], bytes] = {}
        self._repositories: dict[tuple[str | None, ...], CachingConfigRepository] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickle as Hydra's own loader, since a launcher's process composes only one job.

        The constructor must not run there: it needs Hydra's plug-ins, which the launcher restores later.
        """
        state = {"config_search_path": self.config_search_path, "repository": self.repository}
        return object.__new__, (ConfigLoaderImpl,), state

    def _load_configuration_impl(
        self,
        config_name: str | None,
        overrides: list[str],
        run_mode: RunMode,
        from_shell: bool = True,
        validate_sweep_overrides: bool = True,
    ) -> DictConfig:
        parsed_overrides, repository = self._parse_overrides_and_create_caching_repo(config_name, overrides)
        if run_mode == RunMode.MULTIRUN:
            return self._load_multirun_configuration(config_name, overrides, from_shell, validate_sweep_overrides)
        if any(override.is_sweep_override() for override in parsed_overrides):
            return super()._load_configuration_impl(
                config_name, overrides, run_mode, from_shell, validate_sweep_overrides
            )
        task_overrides = [override for override in parsed_overrides if not override.is_hydra_override()]
        setting_overrides = Overrides(repository, task_overrides).config_overrides
        setting_lines = {override.input_line for override in setting_overrides}
        option_lines = [line for line in overrides if line not in setting_lines]
        key = config_name, *option_lines
        if key not in self._pickled_configs:
            self._pickled_configs[key] = pickle.dumps(
                super()._load_configuration_impl(config_name, option_lines, run_mode)
            )
        config: DictConfig = pickle.loads(self._pickled_configs[key])
        self._apply_overrides_to_config(setting_overrides, config)
        config.hydra.overrides.task = [override.input_line for override in task_overrides]
        job = config.hydra.job
        job.override_dirname = get_overrides_dirname(task_overrides, **job.config.override_dirname)
        return config

    def _load_multirun_configuration(
        self, config_name: str | None, overrides: list[str], from_shell: bool, validate_sweep_overrides: bool
    ) -> DictConfig:
        """Leave the settings of a swept group to the jobs. Hydra would apply them to the group's default option."""
        task_overrides = [line for line in overrides if not parse_override(line).is_hydra_override()]
        swept_overrides = [line for line in task_overrides if parse_override(line).is_sweep_override()]
        swept_groups = {get_override_group(line) for line in swept_overrides if "." not in get_override_key(line)}
        deferred_overrides = {
            line
            for line in task_overrides
            if "." in get_override_key(line) and get_override_group(line) in swept_groups
        }
        shared_overrides = [line for line in overrides if line not in deferred_overrides]
        config = super()._load_configuration_impl(
            config_name, shared_overrides, RunMode.MULTIRUN, from_shell, validate_sweep_overrides
        )
        config.hydra.overrides.task = task_overrides
        return config

    def _parse_overrides_and_create_caching_repo(
        self, config_name: str | None, overrides: list[str]
    ) -> tuple[list[Override], CachingConfigRepository]:
        """Parse each override once, and read each file once."""
        parsed_overrides = list(map(parse_override, overrides))
        key = config_name, *(override.input_line for override in parsed_overrides if override.is_hydra_override())
        if key not in self._repositories:
            _, self._repositories[key] = super()._parse_overrides_and_create_caching_repo(config_name, overrides)
        return parsed_overrides, self._repositories[key]

    def _load_single_config(self, default: ResultDefault, repo: IConfigRepository) -> ConfigResult:
        """Return a copy, because merging takes over the nodes of its operand."""
        key = repo, default.config_path, default.package, default.primary
        if key not in self._pickled_files:
            self._pickled_files[key] = pickle.dumps(super()._load_single_config(default, repo))
        result: ConfigResult = pickle.loads(self._pickled_files[key])
        return result
