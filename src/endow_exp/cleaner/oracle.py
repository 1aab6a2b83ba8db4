"""Oracle cleaners: the paper's repair by word type, and a control that repairs as many random edits."""

from collections.abc import Sequence
from dataclasses import dataclass

from endow_exp.cleaner.base import OracleCleaner
from endow_exp.core.hashing import create_rng
from endow_exp.text.alignment import Edit
from endow_exp.text.tagging import parse_word_type


@dataclass
class WordTypeCleaner(OracleCleaner):
    component_id = "WordTypeCleaner"

    word_type: str

    def check(self) -> None:
        parse_word_type(self.word_type)

    def choose(self, errors: Sequence[list[Edit]], level: str) -> list[set[Edit]]:
        target_types = parse_word_type(self.word_type)
        return [{edit for edit in edits if edit.types & target_types} for edits in errors]


@dataclass
class RandomCleaner(OracleCleaner):
    component_id = "RandomCleaner"

    like: str
    """The word type whose error count sets the number of repairs."""
    seed: int = 0

    def check(self) -> None:
        parse_word_type(self.like)

    def choose(self, errors: Sequence[list[Edit]], level: str) -> list[set[Edit]]:
        target_types = parse_word_type(self.like)
        rng = create_rng("random cleaner", self.seed, level)
        repairs: list[set[Edit]] = [set() for _ in errors]
        # Sampled separately, so that a punctuation repair does not count against the budget of word repairs.
        for is_cosmetic in (False, True):
            candidates = [
                (utterance_index, edit)
                for utterance_index, edits in enumerate(errors)
                for edit in edits
                if edit.cosmetic == is_cosmetic
            ]
            repair_count = sum(1 for _, edit in candidates if edit.types & target_types)
            for candidate_index in rng.permutation(len(candidates))[:repair_count]:
                utterance_index, edit = candidates[candidate_index]
                repairs[utterance_index].add(edit)
        return repairs
