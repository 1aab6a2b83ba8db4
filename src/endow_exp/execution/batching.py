"""Grouping of items into batches."""

from collections.abc import Callable, Iterable
from itertools import batched


def batch_by_length[Item](
    items: Iterable[Item], get_length: Callable[[Item], float], get_batch_size: Callable[[float], float]
) -> list[list[Item]]:
    """Group items of similar length. `get_batch_size` gives the batch size for the length of the longest item."""
    batches: list[list[Item]] = []
    for item in sorted(items, key=get_length):
        if not batches or len(batches[-1]) >= get_batch_size(get_length(item)):
            batches.append([])
        batches[-1].append(item)
    return batches


def batch_by_group[Item](groups: Iterable[list[Item]], batch_size: int) -> list[list[Item]]:
    """Pack groups into batches. A group is split only if it is larger than `batch_size`."""
    batches: list[list[Item]] = []
    for group in groups:
        for chunk in batched(group, batch_size, strict=False):
            if not batches or len(batches[-1]) + len(chunk) > batch_size:
                batches.append([])
            batches[-1].extend(chunk)
    return batches
