"""The location of the built-in configs, and the options of each config group."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# The configs are inside the package in a wheel, and at the repository root in a checkout.
CONFIG_DIRECTORY = (
    _PACKAGE_DIRECTORY / "conf" if (_PACKAGE_DIRECTORY / "conf").is_dir() else _PACKAGE_DIRECTORY.parents[1] / "conf"
)
CONFIG_GROUPS = (
    "task",
    "tts",
    "noise",
    "asr",
    "cleaner",
    "model",
    "metric",
    "language",
    "workers",
    "launcher",
    "experiment",
)


def list_options(group: str, directories: list[Path]) -> dict[str, str]:
    """Return the description of each option of `group`, by name."""
    files = sorted(file for directory in directories for file in (directory / group).glob("*.yaml"))
    return {file.stem: _read_description(file) for file in files}


def _read_description(option_file: Path) -> str:
    """Return the comment on the first line after any `@package` directive, or an empty string."""
    for line in option_file.read_text(encoding="utf-8").splitlines():
        if "@package" not in line:
            return line.removeprefix("# ") if line.startswith("#") else ""
    return ""
