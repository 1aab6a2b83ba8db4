"""The interface of execution backends, and the backend that runs in the job's process."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

from endow_exp.core.component import Component
from endow_exp.execution.stage import Stage

_PREFETCH_BATCH_COUNT = 1


class Batch(NamedTuple):
    keys: list[str]
    items: list[Any]


type BatchOutputs = Generator[tuple[Batch, Iterable[Any]]]


class ExecutionBackend(Component, ABC):
    @abstractmethod
    def run_batches(self, stage: Stage[Any, Any], batches: Iterator[Batch]) -> BatchOutputs:
        """Yield each batch with its outputs, in any order.

        Advancing `batches` locks the keys of the next batch, so a backend advances it only when it has capacity.
        """

    def close(self) -> None:
        """Release the workers."""


@dataclass
class LocalBackend(ExecutionBackend):
    def run_batches(self, stage: Stage[Any, Any], batches: Iterator[Batch]) -> BatchOutputs:
        compute, preprocess = stage.get_batch_functions()
        if preprocess is None:
            for batch in batches:
                yield batch, compute(stage.load_inputs(batch.items))
            return

        def prepare_inputs(batch: Batch) -> Any:
            return preprocess(stage.load_inputs(batch.items))

        queue: deque[tuple[Batch, Future[Any]]] = deque()
        # Nothing is prefetched during the first batch: it imports libraries, and a concurrent import on the
        # prefetch thread could see a partially initialized module.
        prefetch_count = 0
        with ThreadPoolExecutor(1, thread_name_prefix=f"{stage.name}-prefetch") as thread_pool:
            while True:
                while len(queue) <= prefetch_count and (next_batch := next(batches, None)):
                    queue.append((next_batch, thread_pool.submit(prepare_inputs, next_batch)))
                if not queue:
                    return
                batch, inputs = queue.popleft()
                yield batch, compute(inputs.result())
                prefetch_count = _PREFETCH_BATCH_COUNT
