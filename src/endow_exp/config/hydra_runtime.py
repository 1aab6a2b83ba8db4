"""With hydra_loader.py, the only user of Hydra's private API, which pyproject.toml pins to one minor version.

The public entry point, `hydra.main`, cannot list the jobs of a sweep before launching them, and Python 3.14's argparse
rejects its argument parser.
"""

import argparse
from collections.abc import Callable, Sequence

from hydra import version
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig

from endow_exp.config.hydra_loader import MemoizingConfigLoader
from endow_exp.config.options import CONFIG_DIRECTORY


class HydraRuntime:
    """Replaces the process's global Hydra instance with one that searches endow's configs and `config_directories`."""

    def __init__(self, config_name: str, config_directories: Sequence[str]) -> None:
        search_path = create_config_search_path(str(CONFIG_DIRECTORY))
        for directory in config_directories:
            search_path.prepend("command-line", f"file://{directory}", SearchPathQuery(provider="schema"))
        version.setbase("1.3")
        GlobalHydra.instance().clear()
        self._hydra = Hydra("endow", MemoizingConfigLoader(search_path))
        GlobalHydra.instance().initialize(self._hydra)
        self._config_name = config_name

    def load_config(self, overrides: list[str], mode: RunMode) -> DictConfig:
        return self._hydra.config_loader.load_configuration(self._config_name, overrides, mode)

    def parse_overrides(self, overrides: list[str]) -> list[Override]:
        return OverridesParser.create(self._hydra.config_loader).parse_overrides(overrides)

    def expand_grid(self, overrides: list[Override]) -> list[list[str]]:
        """Return the overrides of each job of the Cartesian product, in launch order."""
        return BasicSweeper.split_arguments(overrides, max_batch_size=None)[0]

    def launch_jobs(self, run_job: Callable[[DictConfig], None], overrides: list[str], is_multirun: bool) -> None:
        if is_multirun:
            self._hydra.multirun(self._config_name, run_job, overrides)
        else:
            self._hydra.run(self._config_name, run_job, overrides)

    def print_config(self, overrides: list[str], config_type: str, package: str | None, resolve: bool) -> None:
        self._hydra.show_cfg(self._config_name, overrides, config_type, package, resolve)

    def print_diagnostics(self, overrides: list[str], topic: str) -> None:
        self._hydra.show_info(topic, self._config_name, overrides)

    def print_help(self, parser: argparse.ArgumentParser) -> None:
        self._hydra.hydra_help(self._config_name, parser, argparse.Namespace(overrides=[]))
