"""Finds the settings of a stored config that need `--trust`, and recognizes the runs that the user made."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from endow_exp.config.component_loader import resolve_target
from endow_exp.config.plugin_identity import PACKAGE
from endow_exp.core.component import Component
from endow_exp.core.hashing import compute_digest
from endow_exp.core.paths import get_user_cache_directory
from endow_exp.core.redaction import redact_secrets
from endow_exp.records.schema import RunRecord

_BUILT_IN_VARIABLE_PAIRS = {
    ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
    ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"),
    ("LLM_SERVER_URL", "LLM_SERVER_KEY"),
}
"""The values of `base_url_env` and `api_key_env` in the built-in options."""
_BUILT_IN_DATA_URL_PREFIX = "https://raw.githubusercontent.com/"


class UntrustedSetting(NamedTuple):
    key: str
    """The dotted key whose override removes the risk."""
    description: str


def find_untrusted_settings(node: dict[str, Any], key_prefix: str = "") -> Iterator[UntrustedSetting]:
    """Yield each setting that could run external code, or send an API key or a request to another host."""
    if "_target_" in node and not _is_built_in_component(node["_target_"]):
        yield UntrustedSetting(f"{key_prefix}_target_", f"uses code from outside endow ({node['_target_']})")
    if node.get("base_url"):
        base_url = redact_secrets(str(node["base_url"]))
        yield UntrustedSetting(f"{key_prefix}base_url", f"sends its requests to {base_url}")
    url_variable, key_variable = node.get("base_url_env", "OPENAI_BASE_URL"), node.get("api_key_env", "OPENAI_API_KEY")
    if (url_variable, key_variable) not in _BUILT_IN_VARIABLE_PAIRS:
        yield UntrustedSetting(f"{key_prefix}api_key_env", f"sends ${key_variable} to ${url_variable}")
    if isinstance(node.get("source"), dict) and not node.get("path"):
        data_url = str(node["source"].get("url"))
        if not data_url.startswith(_BUILT_IN_DATA_URL_PREFIX):
            yield UntrustedSetting(f"{key_prefix}path", f"downloads its data from {data_url}")
    for key, child in node.items():
        if isinstance(child, dict):
            yield from find_untrusted_settings(child, f"{key_prefix}{key}.")


def mark_own_record(record: RunRecord) -> None:
    """Remember that the user has run this config, if it would need `--trust`. Without the marker it still does."""
    if any(find_untrusted_settings(record.config)):
        with contextlib.suppress(OSError):
            marker_path = _get_marker_path(record)
            marker_path.parent.mkdir(parents=True, exist_ok=True)
            marker_path.touch()


def is_own_record(record: RunRecord) -> bool:
    return _get_marker_path(record).is_file()


def _get_marker_path(record: RunRecord) -> Path:
    """It is outside the tracking store and `cache.dir`, both of which can come from someone else."""
    digest = compute_digest(record.config, record.imports, record.working_directory)
    return get_user_cache_directory() / "own-runs" / digest


def _is_built_in_component(target: object) -> bool:
    if not (isinstance(target, str) and target.startswith(PACKAGE)):
        return False
    target_class = resolve_target(target)
    return isinstance(target_class, type) and issubclass(target_class, Component)
