"""Lists of names in error messages."""

from collections.abc import Sequence

_MAX_LISTED_NAMES = 5


def format_names(names: Sequence[str]) -> str:
    """Return the first names, separated by commas, and the count of the others."""
    listed_names = ", ".join(names[:_MAX_LISTED_NAMES])
    if len(names) <= _MAX_LISTED_NAMES:
        return listed_names
    return f"{listed_names} and {len(names) - _MAX_LISTED_NAMES} more"
