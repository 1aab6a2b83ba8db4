"""The cache identity of a plug-in: its settings, the data files that they name, and its source code."""

import inspect
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from endow_exp.config.plugin_adapters import PluginAdapter
from endow_exp.core.component import Component
from endow_exp.core.credentials import SettingPath, is_text_setting, map_settings
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_digest, compute_file_digest

PACKAGE = "endow_exp."

_MAX_FILE_NAME_BYTES = 255
_MAX_DIRECTORY_FILES = 100_000
_OUTPUT_SETTING = re.compile(r"(^|_)(cache|out|output|logs?|te?mp|scratch|work|download)(_?(dir\w*|folder|root))?$")
"""Names of directories that a plug-in writes to, whose content must not invalidate its results."""


def get_plugin_identity(component: Component, config: dict[str, Any]) -> dict[str, Any]:
    if isinstance(component, PluginAdapter):
        file_digests = {
            name: compute_file_digest(Path(value)) for name, value in config.items() if _is_short_file_path(value)
        }
        identity = {**config, **file_digests, **component.provenance()}
        settings = {name: value for name, value in config.items() if name not in file_digests}
        excluded_names = component.plugin_excluded_fields
    else:
        identity = component.get_cache_identity()
        settings = _get_plugin_fields(component)
        excluded_names = component.cache_excluded_fields
    keyed_settings = {name: value for name, value in settings.items() if name not in excluded_names}
    data_files = _digest_data_files(keyed_settings, identity)
    identity = map_settings(identity, lambda _, value: str(value) if isinstance(value, Path) else value)
    if data_files:
        identity["data_files"] = data_files
    return {**identity, "code": sorted(map(compute_file_digest, _find_source_files(config)))}


def locate_module(module: str) -> tuple[Path, Path]:
    """Return the file of an imported `module`, and the `sys.path` entry that holds it."""
    file = Path(inspect.getfile(sys.modules[module]))
    package_depth = module.count(".")
    if file.name == "__init__.py":
        package_depth += 1
    return file, file.parents[package_depth]


def _get_plugin_fields(component: Component) -> dict[str, Any]:
    """Return the settings, without the fields of built-in base classes, whose `provenance` covers their files."""
    built_in_bases = [base for base in type(component).__mro__ if base.__module__.startswith(PACKAGE)]
    inherited_names = {field.name for base in built_in_bases if is_dataclass(base) for field in fields(base)}
    return {
        field.name: getattr(component, field.name) for field in fields(component) if field.name not in inherited_names
    }


def _digest_data_files(settings: dict[str, Any], identity: dict[str, Any]) -> dict[str, str]:
    """Return a digest for each setting that names files, unless `identity` has the digests of all of them."""
    files_by_setting: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)

    def collect_files(setting_path: SettingPath, value: object) -> None:
        if isinstance(value, str | Path) and value:
            path = Path(os.path.expanduser(value))  # noqa: PTH111 (Path.expanduser raises for text such as "~5")
            for file in _list_data_files(setting_path, path):
                files_by_setting[setting_path[0]].append((file.relative_to(path).as_posix(), compute_file_digest(file)))

    map_settings(settings, collect_files)
    known_digests = set(re.findall(r"[0-9a-f]{32}", repr(identity)))
    return {
        name: compute_digest(files)
        for name, files in files_by_setting.items()
        if not known_digests.issuperset(content_digest for _, content_digest in files)
    }


def _list_data_files(setting_path: SettingPath, path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and _is_data_directory(setting_path, path):
        file_count = 0
        for directory, subdirectories, file_names in path.walk(follow_symlinks=True):
            subdirectories[:] = sorted(filter(_is_data_name, subdirectories))
            file_count += len(file_names)
            if file_count > _MAX_DIRECTORY_FILES:
                raise EndowError(
                    f"{'.'.join(setting_path)} names {path}, which has over {_MAX_DIRECTORY_FILES:,} files; "
                    "name a smaller directory, or list the setting in the class attribute `cache_excluded_fields`"
                )
            files = (directory / name for name in sorted(filter(_is_data_name, file_names)))
            yield from filter(Path.is_file, files)


def _is_data_directory(setting_path: SettingPath, path: Path) -> bool:
    if _OUTPUT_SETTING.search(setting_path[-1]):
        return False
    # In a word list, a word such as "results" equals a directory's name by chance.
    if len(setting_path) > 1 and is_text_setting(setting_path) and len(path.parts) == 1:
        return False
    # Values such as "." and "/" are usually punctuation, and these directories change with every run.
    return not any(parent.is_relative_to(path.resolve()) for parent in (Path.cwd(), Path.home()))


def _is_data_name(name: str) -> bool:
    return not name.startswith(".") and name != "__pycache__"


def _find_source_files(config: dict[str, Any]) -> set[Path]:
    """Return the modules of a plug-in, and the modules under the same `sys.path` entry that they import."""
    module = config["_target_"].rpartition(".")[0]
    file, root = locate_module(module)
    if root.name in ("site-packages", "dist-packages"):
        files = {file, *(root / module.split(".")[0]).rglob("*.py")}
    else:
        finder = ModuleFinder([str(root)])
        finder.run_script(str(file))
        module_paths = [imported.__file__ for imported in finder.modules.values()]  # type: ignore[attr-defined]
        files = {Path(path) for path in module_paths if path}
        if "." in module:
            files.update(file.parent.glob("*.py"))
    for value in config.values():
        if isinstance(value, dict) and "_target_" in value and not value["_target_"].startswith(PACKAGE):
            files |= _find_source_files(value)
    return files


def _is_short_file_path(value: object) -> bool:
    return isinstance(value, str) and len(value.encode()) < _MAX_FILE_NAME_BYTES and Path(value).is_file()
