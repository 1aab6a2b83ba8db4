"""The state of one call of `Executor.imap`: cache keys, locks, failures and results that are ready."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from endow_exp.cache.store import Store
from endow_exp.core.errors import EndowError, Failure
from endow_exp.core.hashing import compute_digest
from endow_exp.execution.backend import Batch
from endow_exp.execution.stage import Stage

_MAX_CONSECUTIVE_FAILURES = 32


class StageRun[Item, Result]:
    def __init__(self, stage: Stage[Item, Result], items: Iterable[Item], store: Store) -> None:
        self.stage = stage
        self.store = store
        salt = compute_digest(stage.name, stage.identity)
        self.items_by_key: dict[str, list[Item]] = {}
        """Different items may have the same key, and then share one result."""
        for item in dict.fromkeys(items):
            self.items_by_key.setdefault(compute_digest(salt, stage.get_key(item)), []).append(item)
        self.pending_keys = dict.fromkeys(self.items_by_key)
        """An ordered set of the keys that have neither a result nor a failure."""
        self.failures: list[Failure] = []
        self._consecutive_failure_count = 0
        self._locked_keys: set[str] = set()
        self._ready: deque[tuple[str, bytes]] = deque()

    def get_items(self, keys: Iterable[str]) -> list[Item]:
        """Return one item for each key."""
        return [self.items_by_key[key][0] for key in keys]

    def resolve(self, key: str, result: Result) -> Iterator[tuple[Item, Result]]:
        """Mark `key` as finished, and yield each of its items with `result`."""
        self.pending_keys.pop(key, None)
        for item in self.items_by_key[key]:
            yield item, result

    def read_cached_results(self) -> Iterator[tuple[Item, Result]]:
        for key, data in self.store.get(list(self.pending_keys)):
            yield from self.resolve(key, self.stage.codec.decode(data))

    def pop_ready_results(self) -> Iterator[tuple[Item, Result]]:
        # New results pass through the codec too, so that the first run sees exactly what a cached run does.
        while self._ready:
            key, data = self._ready.popleft()
            yield from self.resolve(key, self.stage.codec.decode(data))

    def make_key_batches(self) -> list[list[str]]:
        keys_by_item = dict(zip(self.get_items(self.pending_keys), self.pending_keys, strict=True))
        return [[keys_by_item[item] for item in batch] for batch in self.stage.make_batches(list(keys_by_item))]

    def acquire_batches(self, key_batches: Iterable[list[str]]) -> Iterator[Batch]:
        """Yield the pending part of each batch that no other job has locked or computed."""
        for key_batch in key_batches:
            keys = [key for key in key_batch if key in self.pending_keys]
            if keys and self.stage.requires_lock:
                keys = self._lock_uncached_keys(keys)
            if keys:
                yield Batch(keys, self.get_items(keys))

    def commit(self, keys: Sequence[str], outputs: Iterable[Result | Failure]) -> int:
        """Store the results of one batch, and return their number."""
        encoded_results: dict[str, bytes] = {}
        output_count = 0
        try:
            for output_count, output in enumerate(outputs, 1):
                if output_count > len(keys):
                    break
                key = keys[output_count - 1]
                if isinstance(output, Failure):
                    self._record_failure(key, output)
                else:
                    encoded_results[key] = self.stage.codec.encode(output)
                    self.stage.on_computed(output)
                    self._consecutive_failure_count = 0
            if output_count != len(keys):
                encoded_results.clear()  # the results cannot be matched to their items
                raise EndowError(f"the {self.stage.name} stage must give exactly one result for each input")
        finally:
            # Also on KeyboardInterrupt, because the replies that have arrived are paid for.
            self.store.put(self.stage.name, encoded_results)
        self._release_locks(keys)
        self._ready.extend(encoded_results.items())
        return len(encoded_results)

    @property
    def must_abort(self) -> bool:
        has_fatal_failure = any(failure.fatal for failure in self.failures)
        return has_fatal_failure or self._consecutive_failure_count >= _MAX_CONSECUTIVE_FAILURES

    def create_error(self) -> EndowError:
        for failure in self.failures:
            if failure.fatal:
                return EndowError(failure.cause)
        return EndowError(
            f"{len(self.failures)} calls of the {self.stage.name} stage failed ({self.failures[0].cause}); "
            "run the same command again to make only the missing calls"
        )

    def release_all_locks(self) -> None:
        self._release_locks(list(self._locked_keys))

    def _lock_uncached_keys(self, keys: list[str]) -> list[str]:
        acquired_keys = self.store.locks.try_acquire(keys)
        self._locked_keys.update(acquired_keys)
        # Another job may have stored a result between the first lookup and the lock.
        cached_results = dict(self.store.get(acquired_keys))
        self._ready.extend(cached_results.items())
        self._release_locks(list(cached_results))
        return [key for key in acquired_keys if key not in cached_results]

    def _release_locks(self, keys: Sequence[str]) -> None:
        if locked_keys := [key for key in keys if key in self._locked_keys]:
            self._locked_keys.difference_update(locked_keys)
            self.store.locks.release(locked_keys)

    def _record_failure(self, key: str, failure: Failure) -> None:
        del self.pending_keys[key]
        self.failures.append(failure)
        self._consecutive_failure_count += 1
