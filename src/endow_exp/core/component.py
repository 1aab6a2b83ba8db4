"""The base class of every option of every config group."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from importlib.util import find_spec
from typing import Any, ClassVar

from endow_exp.core.dataset import Dataset
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import get_library_identity


@dataclass
class Component:
    """A dataclass whose fields are its settings. Construction is cheap: load weights in a `cached_property`."""

    component_id: ClassVar[str]
    """The name in cache keys and records, which survives a rename of the class. Not inherited; by default the class name."""

    version: ClassVar[int] = 1
    """Increment it when the same settings start to give different results."""

    cache_excluded_fields: ClassVar[tuple[str, ...]] = ()
    """Settings that cannot change a result, or that `provenance` replaces."""

    implicit_settings: ClassVar[Mapping[str, object]] = {}
    """Settings added after the component's first release, each with the value that gives the earlier behavior.

    At that value a setting is omitted from the cache identity, and a stored config that lacks it receives that value.
    """

    result_libraries: ClassVar[tuple[str, ...]] = ()
    """Distributions whose version determines the results. Upgrading one changes the cache identity."""

    is_remote_api: ClassVar[bool] = False
    """Whether it calls a server. Its calls then count toward `max_dollars`, and are not sent to Ray workers."""

    def check(self) -> None:
        """Raise `EndowError` for invalid settings. Runs before any job starts, also in `endow plan`."""

    def check_access(self) -> None:
        """Raise `EndowError` if a key is missing or a server is unreachable. Ignored if every result is cached."""

    def check_dataset(self, dataset: Dataset) -> None:
        """Raise `EndowError` if the component cannot process `dataset`."""

    def get_supported_languages(self) -> set[str] | None:
        """Return the supported language codes, or None if there is no restriction."""
        return None

    def get_environment_variables(self) -> list[str]:
        """Return the names of the variables that a job on a running Ray cluster needs from the driver."""
        return []

    def get_listed_terms(self) -> list[str]:
        """Return the terms that it biases transcripts toward. A run counts their misses and false insertions."""
        return []

    def provenance(self) -> dict[str, Any]:
        """Return what determines the results besides the settings: revisions, file digests, precision."""
        return {}

    def get_cache_identity(self) -> dict[str, Any]:
        """Return the id, the version, the settings that affect results, the library versions and the provenance."""
        identity = {"component": vars(type(self)).get("component_id", type(self).__name__), "version": self.version}
        for name, value in self._get_settings().items():
            is_implicit = name in self.implicit_settings and value == self.implicit_settings[name]
            if name not in self.cache_excluded_fields and not is_implicit:
                identity[name] = value
        return {**identity, **get_library_identity(*self.result_libraries), **self.provenance()}

    @cached_property
    def cache_identity(self) -> dict[str, Any]:
        """The identity that results are cached under. The loader sets it, without secrets and with a plug-in's code."""
        return self.get_cache_identity()

    def unload(self) -> None:
        """Free the weights, by clearing every `cached_property` of a subclass."""
        for base in type(self).__mro__:
            for name, attribute in vars(base).items():
                if isinstance(attribute, cached_property) and base is not Component:
                    vars(self).pop(name, None)

    def __getstate__(self) -> dict[str, Any]:
        # Only the settings are pickled. Each worker loads its own weights.
        return self._get_settings()

    def _get_settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def require_extra(module: str, extra: str, option: str) -> None:
    """Raise `EndowError` if `module` is not installed. The config `option` needs it, and `extra` provides it."""
    try:
        is_installed = find_spec(module) is not None
    except ModuleNotFoundError:
        is_installed = False
    if not is_installed:
        raise EndowError(f'{option} needs the "{extra}" extra; in the checkout, run: pip install ".[{extra}]"')
