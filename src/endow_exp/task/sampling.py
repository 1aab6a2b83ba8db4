"""Seeded stratified sampling for `task.limit`."""

from collections import defaultdict
from collections.abc import Sequence

from endow_exp.core.hashing import compute_digest, create_rng


def sample_indices(keys: Sequence[str], strata: Sequence[str], size: int, seed: int) -> list[int]:
    """Return the ascending indices of a proportionally stratified sample.

    The items are ranked once, independently of `size` and of their order, so a larger sample contains every smaller one.

    Args:
        keys: For each item, what identifies it. Items with equal keys are sampled independently.
        strata: For each item, the name of its stratum.
        size: The number of items to select.
        seed: Selects the ranking.
    """
    occurrence_counts: defaultdict[tuple[str, str], int] = defaultdict(int)
    members: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    for index, (key, stratum) in enumerate(zip(keys, strata, strict=True)):
        occurrence_counts[key, stratum] += 1
        members[stratum].append((compute_digest("sample", seed, key, occurrence_counts[key, stratum]), index))
    ranking = []
    for stratum, items in members.items():
        # Each stratum is spread evenly over [0, 1). The random offset gives rare strata their proportion of small samples.
        offset = create_rng("stratum", seed, stratum).random()
        for rank, (_, index) in enumerate(sorted(items)):
            ranking.append(((rank + offset) / len(items), index))
    return sorted(index for _, index in sorted(ranking)[:size])
