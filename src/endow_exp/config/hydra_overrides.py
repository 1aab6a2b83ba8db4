"""The syntax of Hydra's command-line overrides."""

from functools import cache

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException


@cache
def parse_override(override: str) -> Override:
    """The jobs of a sweep repeat the same overrides, and Hydra's parser is slow. Do not modify the result."""
    return OverridesParser.create().parse_overrides([override])[0]


def quote_override(override: str) -> str:
    """Quote the values that Hydra's grammar rejects, such as file names with accents or brackets."""
    key, _, values = override.partition("=")
    if not values or values.startswith(("[", "{", "'", '"')):
        return override
    try:
        OverridesParser.create().parse_override(override)
    except HydraException:
        return f"{key}=" + ",".join(QuotedString(value, Quote.single).with_quotes() for value in values.split(","))
    return override


def get_override_key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def get_override_group(override: str) -> str:
    """Return the top-level key that `override` writes to: "judge" for both `model@judge=gpt` and `judge.name=x`."""
    return get_override_key(override).rpartition("@")[2].partition(".")[0]


def find_setting_overrides(overrides: list[str], key: str) -> list[str]:
    """Return the overrides of the setting `key` and of the settings nested in it."""
    return [override for override in overrides if f"{get_override_key(override)}.".startswith(f"{key}.")]


def find_option_overrides(overrides: list[str], group: str, option: str) -> list[str]:
    """Return the overrides that select `option` of `group`, and those that change the settings of that option."""
    target_groups = {
        get_override_group(override)
        for override in overrides
        if get_override_key(override).partition("@")[0] == group and override.partition("=")[2] == option
    }
    return [override for override in overrides if get_override_group(override) in target_groups]
