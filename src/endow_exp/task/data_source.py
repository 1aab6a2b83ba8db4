"""The settings that locate and subsample a dataset, which every option of the `task` group has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from endow_exp.core.component import Component
from endow_exp.core.errors import EndowError
from endow_exp.task.downloads import download_dataset
from endow_exp.task.sampling import sample_indices


@dataclass(kw_only=True)
class DataSource(Component):
    path: str | None = None
    """The file or directory of the dataset."""
    source: dict[str, Any] | None = None
    """The arguments of `download_dataset`, used if `path` is not set."""
    limit: int | None = None
    """The maximum number of conversations. None selects all."""
    sampling: Literal["random", "first"] = "random"
    """Which conversations `limit` selects."""
    seed: int = 0
    """The seed of the random sample."""

    cache_excluded_fields: ClassVar[tuple[str, ...]] = ("path", "source", "limit", "sampling", "seed")
    implicit_settings: ClassVar[Mapping[str, object]] = {"sampling": "first"}

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise EndowError(f"task.limit is {self.limit}; make it 1 or more, or null for all conversations")
        if self.sampling not in ("random", "first"):
            raise EndowError(f"task.sampling is '{self.sampling}'; set it to random or first")

    def select_items[T](self, items: Sequence[T], keys: Sequence[str], strata: Sequence[str]) -> tuple[T, ...]:
        """Return at most `limit` of `items`, in their order. `sample_indices` describes `keys` and `strata`."""
        if self.limit is None or self.sampling == "first":
            return tuple(items[: self.limit])
        return tuple(items[index] for index in sample_indices(keys, strata, self.limit, self.seed))

    def locate_data(self) -> Path:
        """Get the location of the dataset. Override it for a task that ships its data.

        Returns:
            `path` if it is set, otherwise the directory that `source` is downloaded to.

        Raises:
            EndowError: If neither is set, or the download fails.
        """
        if self.path:
            return Path(self.path).expanduser()
        if self.source:
            return download_dataset(**self.source)
        raise EndowError("task.path is not set, and this task has no built-in dataset; set task.path to your data")
