"""The interface between a computation and the executor."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

from endow_exp.cache.codecs import Codec
from endow_exp.core.errors import Failure


class BatchFunctions[Result](NamedTuple):
    """The part of a stage that a backend runs. For a distributable stage, it is pickled and sent to workers."""

    compute: Callable[[Any], Iterable[Result | Failure]]
    """Returns one result for each item of the batch, in order."""
    preprocess: Callable[[Any], Any] | None = None
    """Transforms the inputs of `compute`. The local backend runs it on a thread while the previous batch computes."""


class Stage[Item, Result](ABC):
    """A function from hashable items to results, each of which is cached under the stage's identity and its key."""

    name: str
    """Part of every cache key and of the logged metrics, so it never changes."""
    identity: object
    """Everything besides the item that determines a result."""
    codec: Codec[Result]
    batch_size: int = 2000
    requires_lock: bool = False
    """Whether an item is expensive enough that parallel jobs lock it, so that only one of them computes it."""
    is_distributable: bool = False
    """Whether the batch functions may run on another machine."""
    can_use_gpu: bool = True

    @abstractmethod
    def get_batch_functions(self) -> BatchFunctions[Result]: ...

    def get_key(self, item: Item) -> object:
        """Return the JSON-serializable part of the cache key that depends on `item`."""
        return item

    def run_upstream(self, items: Sequence[Item]) -> None:
        """Run the stages whose results `load_inputs` reads for `items`. Called only with uncached items."""
        return

    def make_batches(self, items: Sequence[Item]) -> Iterable[Sequence[Item]]:
        return batched(items, self.batch_size, strict=False)

    def load_inputs(self, batch: Sequence[Item]) -> Any:
        """Return the inputs of the batch functions. Runs in the job's process, which alone accesses the cache."""
        return list(batch)

    def estimate_results(self, items: Sequence[Item]) -> Iterable[Result | Failure]:
        """Return the results that a dry run assumes. By default, the stage is cheap enough to compute them."""
        return self.get_batch_functions().compute(self.load_inputs(items))

    def on_computed(self, result: Result) -> None:
        """Observe a result that did not come from the cache."""
        return


@dataclass
class FunctionStage[Item, Result](Stage[Item, Result]):
    """A stage that consists of one function on a batch of items."""

    name: str
    identity: object
    compute: Callable[[Sequence[Item]], Iterable[Result | Failure]]
    codec: Codec[Result]
    batch_size: int = Stage.batch_size
    requires_lock: bool = False
    estimate_result: Callable[[Item], Result] | None = None

    def get_batch_functions(self) -> BatchFunctions[Result]:
        return BatchFunctions(self.compute)

    def estimate_results(self, items: Sequence[Item]) -> Iterable[Result | Failure]:
        if self.estimate_result is None:
            return super().estimate_results(items)
        return map(self.estimate_result, items)
