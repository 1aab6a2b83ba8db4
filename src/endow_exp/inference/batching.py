"""Batch sizes that adapt to the available GPU memory."""

import logging
from collections.abc import Callable, Sequence

from endow_exp.inference.device import create_out_of_memory_error

logger = logging.getLogger(__name__)


class AdaptiveBatcher:
    """Processes items in batches, and permanently halves `batch_size` after each out-of-memory error."""

    def __init__(self, batch_size: int) -> None:
        self.batch_size = batch_size

    def run_batches[Item, Result](
        self, process_batch: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
    ) -> list[Result]:
        import torch

        results: list[Result] = []
        while len(results) < len(items):
            batch = items[len(results) : len(results) + self.batch_size]
            try:
                results += process_batch(batch)
                continue
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise create_out_of_memory_error("a batch of one input") from error
            # Outside the handler, whose traceback keeps the tensors of the failed batch alive.
            self.batch_size = len(batch) // 2
            logger.debug("out of GPU memory with %d items; retrying with batch_size=%d", len(batch), self.batch_size)
            torch.cuda.empty_cache()
        return results
