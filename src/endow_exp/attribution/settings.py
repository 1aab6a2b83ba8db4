"""The settings of an explanation, and the seeded split of the conversations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from endow_exp.attribution.cases import Case
from endow_exp.core.errors import EndowError
from endow_exp.core.hashing import compute_digest


@dataclass(frozen=True, kw_only=True)
class AttributionSettings:
    max_calls: int = 40
    """The search budget for one case."""
    min_recovery: float = 0.9
    """The fraction of a graded loss that a set of repairs must win back."""
    list_lengths: tuple[int, ...] = (1, 2, 5, 10, 20)
    """The points of the held-out curve. The longest list holds the hotword candidates."""
    held_out_fraction: float = 0.5
    stop_words: frozenset[str] = frozenset()
    """Left out of the frequency baseline only."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.max_calls < 1:
            raise EndowError(f"max_calls is {self.max_calls}; set it to 1 or more")
        if not 0 < self.min_recovery <= 1:
            raise EndowError(f"min_recovery is {self.min_recovery}; set it above 0 and at most 1")
        if not self.list_lengths or min(self.list_lengths) < 1:
            raise EndowError(f"list_lengths is {list(self.list_lengths)}; give at least one length, each 1 or more")
        if not 0 < self.held_out_fraction < 1:
            raise EndowError(f"held_out_fraction is {self.held_out_fraction}; set it between 0 and 1")


def split_cases(cases: Sequence[Case], settings: AttributionSettings) -> tuple[list[int], list[int]]:
    """The case indices of the selection part and the held-out part. The order of `cases` has no effect."""
    conversation_ids = sorted(
        {case.conversation_id for case in cases},
        key=lambda conversation_id: compute_digest("attribution", settings.seed, conversation_id),
    )
    held_out_ids = set(conversation_ids[: math.floor(len(conversation_ids) * settings.held_out_fraction)])
    selection = [index for index, case in enumerate(cases) if case.conversation_id not in held_out_ids]
    held_out = [index for index, case in enumerate(cases) if case.conversation_id in held_out_ids]
    return selection, held_out
