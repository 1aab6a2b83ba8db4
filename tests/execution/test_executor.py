import multiprocessing
import os
import signal
import threading
import time
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from endow_exp.cache.codecs import Codec, create_json_codec
from endow_exp.cache.store import Store
from endow_exp.core.errors import EndowError, Failure
from endow_exp.execution.batching import batch_by_group, batch_by_length
from endow_exp.execution.executor import CachingExecutor, DryRunExecutor
from endow_exp.execution.stage import BatchFunctions, FunctionStage, Stage


def create_stage(compute, identity=1):
    return FunctionStage("square", identity, compute, create_json_codec(), batch_size=4, requires_lock=True)


def create_square_stage(computed_items):
    def square_batch(batch):
        computed_items.extend(batch)
        return [number**2 for number in batch]

    return create_stage(square_batch)


class PrefetchingStage(Stage):
    name = "prefetching"
    identity = 1
    codec = create_json_codec()
    batch_size = 1

    def __init__(self):
        self.events = []
        self.third_batch_ready = threading.Event()

    def run_upstream(self, items):
        self.events.append(("upstream", list(items)))

    def get_batch_functions(self):
        return BatchFunctions(self.compute_batch, self.preprocess_batch)

    def preprocess_batch(self, batch):
        self.events.append(("preprocess", batch[0]))
        if batch == [2]:
            self.third_batch_ready.set()
        return batch

    def compute_batch(self, batch):
        if batch == [1]:
            assert self.third_batch_ready.wait(30), "preprocessing does not overlap computation"
        return batch


@pytest.fixture
def executor(tmp_path):
    store = Store(tmp_path / "cache")
    yield CachingExecutor(store)
    store.close()


@given(st.lists(st.lists(st.integers(0, 20), max_size=12), max_size=4))
def test_each_item_is_computed_once(tmp_path_factory, requests):
    computed_items = []
    store = Store(tmp_path_factory.getbasetemp() / "computed_once")
    store.prune([], -1)
    for items in requests:
        assert CachingExecutor(store).map(create_square_stage(computed_items), items) == [item**2 for item in items]
    store.close()
    assert sorted(computed_items) == sorted({item for items in requests for item in items})


def test_identity_is_part_of_the_key(executor):
    executor.map(create_square_stage([]), [3])
    assert executor.map(create_stage(lambda batch: [-1], identity=2), [3]) == [-1]


def test_items_with_equal_keys_share_one_result(executor):
    computed_items = []
    stage = create_square_stage(computed_items)
    stage.get_key = abs
    assert executor.map(stage, [3, -3]) == [9, 9]
    assert computed_items == [3]


def test_failures_are_not_cached(executor):
    failing_stage = create_stage(lambda batch: [Failure("busy") if item == 2 else item**2 for item in batch])
    with pytest.raises(EndowError, match=r"1 calls of the square stage failed \(busy\)"):
        executor.map(failing_stage, range(9))
    computed_items = []
    executor.map(create_square_stage(computed_items), range(9))
    assert computed_items == [2]


def test_fatal_failure_stops_after_its_batch(executor):
    stage = create_stage(lambda batch: [Failure("no quota", fatal=True) if item == 1 else item for item in batch])
    with pytest.raises(EndowError, match=r"^no quota$"):
        executor.map(stage, range(12))
    assert executor.statistics["square"].computed_count == 3


@pytest.mark.parametrize("results", [[1], [1, 2, 3]])
def test_wrong_result_count_stores_nothing(executor, results):
    with pytest.raises(EndowError, match="exactly one result for each input"):
        executor.map(create_stage(lambda batch: results), [5, 6])
    assert not executor.store.get_stage_sizes()


def test_imap_yields_cached_results_first_and_computes_lazily(executor):
    executor.map(create_square_stage([]), [9])
    computed_items = []
    results = executor.imap(create_square_stage(computed_items), range(12))
    assert (next(results), computed_items) == ((9, 81), [])
    assert (next(results), computed_items) == ((0, 0), [0, 1, 2, 3])


def test_imap_retains_no_results(executor):
    class Result:
        pass

    live_results = weakref.WeakSet()
    stage = FunctionStage("large", 1, list, Codec(lambda item: b"", lambda data: Result()), batch_size=4)
    for _, result in executor.imap(stage, range(40)):
        live_results.add(result)
        assert len(live_results) == 1


def test_preprocessing_runs_one_batch_ahead_after_the_first(executor):
    stage = PrefetchingStage()
    results = executor.imap(stage, range(10))
    assert next(results) == (0, 0)
    assert stage.events == [("upstream", list(range(10))), ("preprocess", 0)]
    assert next(results) == (1, 1)
    assert stage.events[2:] == [("preprocess", 1), ("preprocess", 2)]
    assert list(results) == [(item, item) for item in range(2, 10)]


def test_upstream_runs_only_for_uncached_items(executor):
    executor.map(PrefetchingStage(), range(3))
    stage = PrefetchingStage()
    executor.map(stage, range(4))
    assert stage.events == [("upstream", [3]), ("preprocess", 3)]


def test_exception_releases_the_locks(executor):
    with pytest.raises(ZeroDivisionError):
        executor.map(create_stage(lambda batch: [1 / 0]), [5])
    assert executor.map(create_square_stage([]), [5]) == [25]


def test_dry_run_counts_each_uncached_item_once_and_stores_nothing(executor):
    executor.map(create_square_stage([]), [2])
    computed_items = []
    stage = create_square_stage(computed_items)
    stage.estimate_result = lambda item: -1
    dry_run = DryRunExecutor(executor.store)
    assert [dry_run.map(stage, [2, 3]), dry_run.map(stage, [3, 4])] == [[4, -1], [-1, -1]]
    assert (dry_run.statistics["square"].computed_count, computed_items) == (2, [])
    assert executor.store.get_stage_sizes()[0].entry_count == 1


def run_worker(cache_directory, log_path, is_killed):
    def log_batch(batch):
        if is_killed:
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.05)
        with log_path.open("a") as log:
            log.write("".join(f"{item}\n" for item in batch))
        return batch

    assert CachingExecutor(Store(cache_directory)).map(create_stage(log_batch), range(80)) == list(range(80))


def test_locks_of_killed_process_are_released(tmp_path):
    context = multiprocessing.get_context("fork")
    arguments = tmp_path / "cache", tmp_path / "log"
    killed_process = context.Process(target=run_worker, args=(*arguments, True))
    killed_process.start()
    killed_process.join(60)
    processes = [context.Process(target=run_worker, args=(*arguments, False)) for _ in range(3)]
    for process in processes:
        process.start()
    for process in processes:
        process.join(60)
    assert [process.exitcode for process in (killed_process, *processes)] == [-signal.SIGKILL, 0, 0, 0]
    assert sorted(map(int, (tmp_path / "log").read_text().split())) == list(range(80))


def test_batch_size_follows_the_longest_item():
    assert batch_by_length([5, 1, 1, 1, 5], float, lambda length: 3 if length < 5 else 1) == [[1, 1, 1], [5], [5]]


def test_groups_are_split_only_when_they_exceed_a_batch():
    assert batch_by_group([[1, 2], [3, 4], [5], [6, 7, 8, 9]], 3) == [[1, 2], [3, 4, 5], [6, 7, 8], [9]]
