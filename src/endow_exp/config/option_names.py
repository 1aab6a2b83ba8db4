"""Readable names for the options that a job uses."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from endow_exp.config.hydra_overrides import parse_override
from endow_exp.core.redaction import flatten_config, redact_name

_NAMING_KEYS = ("model.name", "asr.name", "cleaner.like")
_UNCLEANED_NAME = "none"


def get_option_names(
    config: dict[str, Any], choices: Mapping[str, str | None], overrides: Sequence[str], swept_keys: Sequence[str]
) -> dict[str, str]:
    """Return the name for each group: Hydra's choice, qualified by the overrides that distinguish the job."""
    selected_options = {group.rpartition("@")[2]: option for group, option in choices.items() if option}
    names = {group: option for group, option in selected_options.items() if group in config}
    overridden_settings = _flatten_overrides(overrides)
    is_target_overridden = "cleaner._target_" in overridden_settings
    names["cleaner"] = _get_cleaner_name(
        config.get("cleaner"), names.get("cleaner", _UNCLEANED_NAME), is_target_overridden
    )
    values = dict(flatten_config(config))
    for key in overridden_settings:
        group, _, setting = key.partition(".")
        if group not in names or key not in values or key == "cleaner._target_":
            continue
        if key in _NAMING_KEYS:
            names[group] += f" ({Path(str(values[key])).name})"
        elif key in swept_keys and group in ("model", "cleaner") and setting:
            names[group] += redact_name(f" {setting}={values[key]}")
    return names


def get_swept_keys(overrides_by_job: list[list[str]]) -> tuple[str, ...]:
    """Return the dotted keys whose values differ between the jobs."""
    settings_by_job = [_flatten_overrides(overrides) for overrides in overrides_by_job]
    keys = dict.fromkeys(key for settings in settings_by_job for key in settings)
    return tuple(
        key for key in keys if any(settings.get(key) != settings_by_job[0].get(key) for settings in settings_by_job)
    )


def _get_cleaner_name(cleaner_config: object, option: str, is_target_overridden: bool) -> str:
    """A cleaner that no option defines is named after its class, and never gets the name of the uncleaned curve."""
    if not isinstance(cleaner_config, dict) or "_target_" not in cleaner_config:
        return option
    if option != _UNCLEANED_NAME and not is_target_overridden:
        return option
    target = str(cleaner_config["_target_"])
    class_name = target.rpartition(".")[2]
    return target if class_name == _UNCLEANED_NAME else class_name


def _flatten_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    """`a={b: 1}` and `a.b=1` both give {"a.b": 1}."""
    parsed_overrides = map(parse_override, overrides)
    values = {override.key_or_group: override.value() for override in parsed_overrides if not override.is_delete()}
    return dict(flatten_config(values))
