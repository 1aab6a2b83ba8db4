"""Executors: each distinct item of a stage is computed once, by whichever job requests it first."""

import logging
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from typing import Any

from endow_exp.cache.store import Store
from endow_exp.execution.backend import ExecutionBackend, LocalBackend
from endow_exp.execution.stage import Stage
from endow_exp.execution.stage_run import StageRun

type ProgressFactory = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]
"""Takes a stage name and an item count. The context manager yields a function that advances the progress bar."""

logger = logging.getLogger(__name__)

_LOCK_POLL_SECONDS = 0.2


@dataclass
class StageStatistics:
    requested_keys: set[str] = field(default_factory=set)
    uncached_count: int = 0
    computed_count: int = 0
    """Lower than `uncached_count` if parallel jobs computed some of the items."""
    seconds: float = 0.0


class Executor(ABC):
    """Reads cached results. A subclass decides what happens to the items that are not cached."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.statistics: defaultdict[str, StageStatistics] = defaultdict(StageStatistics)

    def imap[Item, Result](self, stage: Stage[Item, Result], items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
        """Yield each distinct item with its result: cached results first, then the others as their batches finish.

        No result is retained, so memory does not grow with the number of results.
        """
        run = StageRun(stage, items, self.store)
        self.statistics[stage.name].requested_keys.update(run.items_by_key)
        yield from run.read_cached_results()
        if run.pending_keys:
            self.statistics[stage.name].uncached_count += len(run.pending_keys)
            logger.debug(
                "stage %s: %d of %d items are not cached", stage.name, len(run.pending_keys), len(run.items_by_key)
            )
            yield from self._resolve_pending(run)

    def map[Item, Result](self, stage: Stage[Item, Result], items: Iterable[Item]) -> list[Result]:
        """Return the result of each item, in order."""
        item_list = list(items)
        results = dict(self.imap(stage, item_list))
        return [results[item] for item in item_list]

    def populate_cache[Item, Result](self, stage: Stage[Item, Result], items: Iterable[Item]) -> None:
        for _ in self.imap(stage, items):
            pass

    @abstractmethod
    def _resolve_pending[Item, Result](self, run: StageRun[Item, Result]) -> Iterator[tuple[Item, Result]]: ...


class CachingExecutor(Executor):
    """Computes the uncached items in batches, and stores their results."""

    def __init__(
        self, store: Store, backend: ExecutionBackend | None = None, open_progress: ProgressFactory | None = None
    ) -> None:
        super().__init__(store)
        self._backend = backend or LocalBackend()
        self._open_progress = open_progress or _open_no_progress

    def _resolve_pending[Item, Result](self, run: StageRun[Item, Result]) -> Iterator[tuple[Item, Result]]:
        run.stage.run_upstream(run.get_items(run.pending_keys))
        key_batches = run.make_key_batches()
        start_time = time.perf_counter()
        try:
            with self._open_progress(run.stage.name, len(run.pending_keys)) as advance_progress:
                while True:
                    yield from self._compute_unlocked_batches(run, key_batches, advance_progress)
                    if not run.pending_keys:
                        break
                    # Other jobs hold the remaining locks until they store a result or exit.
                    time.sleep(_LOCK_POLL_SECONDS)
        finally:
            run.release_all_locks()
            self.statistics[run.stage.name].seconds += time.perf_counter() - start_time
        if run.failures:
            raise run.create_error()

    def _compute_unlocked_batches[Item, Result](
        self, run: StageRun[Item, Result], key_batches: list[list[str]], advance_progress: Callable[[int], None]
    ) -> Iterator[tuple[Item, Result]]:
        backend = self._backend if run.stage.is_distributable else LocalBackend()
        pending_count = len(run.pending_keys)
        with closing(backend.run_batches(run.stage, run.acquire_batches(key_batches))) as finished_batches:
            for batch, outputs in finished_batches:
                self.statistics[run.stage.name].computed_count += run.commit(batch.keys, outputs)
                if run.must_abort:
                    raise run.create_error()
                yield from run.pop_ready_results()
                advance_progress(pending_count - len(run.pending_keys))
                pending_count = len(run.pending_keys)
        yield from run.pop_ready_results()
        advance_progress(pending_count - len(run.pending_keys))


class DryRunExecutor(Executor):
    """Counts the uncached items, and continues with estimates in place of their results."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._estimates: dict[str, Any] = {}

    def _resolve_pending[Item, Result](self, run: StageRun[Item, Result]) -> Iterator[tuple[Item, Result]]:
        stage = run.stage
        if new_keys := [key for key in run.pending_keys if key not in self._estimates]:
            items = run.get_items(new_keys)
            stage.run_upstream(items)
            self._estimates.update(zip(new_keys, stage.estimate_results(items), strict=True))
            for key in new_keys:
                stage.on_computed(self._estimates[key])
            self.statistics[stage.name].computed_count += len(new_keys)
        for key in list(run.pending_keys):
            yield from run.resolve(key, self._estimates[key])


def _open_no_progress(stage_name: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda count: None)
