"""Rebuilds the job of a logged run from its record."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from endow_exp.config.component_loader import ComponentPool, resolve_target
from endow_exp.config.job import Job
from endow_exp.config.job_builder import build_job
from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError
from endow_exp.core.redaction import expand_secrets, reject_inline_secrets
from endow_exp.records.reader import Run
from endow_exp.sweep.trust import find_untrusted_settings


def rebuild_job(
    run: Run,
    overrides: Sequence[str],
    cache_directory: str | None,
    trust: bool,
    pool: ComponentPool,
    keep_cleaner: bool = True,
) -> Job:
    """Return the job of `run`, on the local backend. Values in the record are never interpolated.

    Args:
        run: The run to reproduce.
        overrides: `KEY=VALUE` strings that replace settings of the stored config.
        cache_directory: Replaces `cache.dir`.
        trust: Whether the record may name external code, hosts and environment variables.
        pool: Shares components between jobs.
        keep_cleaner: If False, the job has no cleaner.
    """
    config = deepcopy(run.record.config) | {"cache": {"dir": cache_directory}, "workers": {}}
    if not keep_cleaner:
        config |= {"cleaner": {}, "corrector": None}
    _pin_revisions(config, run.record.identities)
    override_values = dict(map(_split_override, overrides))
    if trust:
        config = expand_secrets(config)
    else:
        for setting in find_untrusted_settings(config):
            if setting.key not in override_values:
                raise EndowError(f"run {run.id} {setting.description}; if you trust its source, add --trust")
    for key, value in override_values.items():
        _apply_override(config, key, value, run.id)
    _add_implicit_settings(config)
    return build_job(config, run.record.names, pool)


def _pin_revisions(config: dict[str, Any], identities: dict[str, dict[str, Any]]) -> None:
    """Replace each `revision: null` of a Hub checkpoint with the revision that the run resolved it to."""
    for group, identity in identities.items():
        settings = config.get(group, {})
        is_unpinned = "revision" in settings and settings["revision"] is None
        if is_unpinned and "revision" in identity and not Path(settings["name"]).is_dir():
            settings["revision"] = identity["revision"]


def _split_override(override: str) -> tuple[str, str]:
    key, _, value = override.lstrip("+").partition("=")
    return key, value


def _apply_override(config: dict[str, Any], key: str, value: str, run_id: str) -> None:
    override: Any = OmegaConf.to_container(OmegaConf.from_dotlist([f"{key}={value}"]))
    reject_inline_secrets(override)
    override = expand_secrets(override)
    *parent_names, leaf_name = key.split(".")
    node = config
    for name in parent_names:
        if not isinstance(node.get(name), dict):
            raise EndowError(f"unknown setting {key}; see config.yaml of run {run_id}")
        node, override = node[name], override[name]
    node[leaf_name] = override[leaf_name]


def _add_implicit_settings(node: dict[str, Any]) -> None:
    """Give each component the settings that the stored config lacks, at the values that preserve its behavior."""
    for child in node.values():
        if isinstance(child, dict):
            _add_implicit_settings(child)
    if "_target_" not in node:
        return
    target_class = resolve_target(node["_target_"])
    if isinstance(target_class, type) and issubclass(target_class, Component):
        for name, value in target_class.implicit_settings.items():
            node.setdefault(name, value)
