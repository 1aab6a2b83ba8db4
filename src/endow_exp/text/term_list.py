"""Reads a text file with one term on each line."""

from pathlib import Path

from endow_exp.core.errors import EndowError
from endow_exp.core.files import read_text


def read_terms(path: str, setting: str) -> list[str]:
    """Return the distinct non-empty lines, in order. `setting` is the config key that holds `path`."""
    file_path = Path(path).expanduser()
    if not file_path.is_file():
        raise EndowError(f"there is no file {file_path}; set {setting} to a text file with one term on each line")
    terms = map(str.strip, read_text(file_path).splitlines())
    return list(dict.fromkeys(term for term in terms if term))
