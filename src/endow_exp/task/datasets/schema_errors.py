"""Error reporting for JSON datasets with a fixed schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from endow_exp.core.errors import EndowError


@contextmanager
def translate_schema_errors(dataset_name: str, path: Path) -> Iterator[None]:
    """Convert a failed lookup in the JSON from `path` into an `EndowError` that names the file."""
    try:
        yield
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise EndowError(f"{path} is not in {dataset_name}'s layout ({error!r}); correct task.path") from error
