"""The annotations of a disfluency dataset as arrays with one entry per token."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from endow_exp.analysis.bootstrap import BoolArray, IndexArray
from endow_exp.task.disfluency.turns import FLAGS
from endow_exp.text.spoken_text import has_word

_OTHER_CATEGORY = "other dependents"
_RELATIONS_BY_CATEGORY = {
    "core arguments": ("ccomp", "csubj", "iobj", "nsubj", "obj", "xcomp"),
    "non-core dependents": ("advcl", "advmod", "discourse", "dislocated", "expl", "obl", "vocative"),
    "nominal dependents": ("acl", "amod", "appos", "nmod", "nummod"),
    "function words": ("aux", "case", "clf", "cop", "det", "mark"),
    _OTHER_CATEGORY: (),
}
"""The categories of Universal Dependencies relations."""
_CATEGORY_BY_RELATION = {
    relation: category for category, relations in _RELATIONS_BY_CATEGORY.items() for relation in relations
}


@dataclass(frozen=True)
class TokenMasks:
    turn_indices: IndexArray
    is_word: BoolArray
    is_fluent: BoolArray
    """Whether the token has no disfluency flag, and so must be retained."""
    by_flag: dict[str, BoolArray]
    by_category: dict[str, BoolArray]
    """The fluent tokens, by the category of their dependency relation."""

    @classmethod
    def from_turns(cls, turns: list[dict[str, Any]]) -> Self:
        """`turns` are the rows of turns.jsonl, whose tokens are triples of form, relation and flags."""
        tokens = [token for turn in turns for token in turn["tokens"]]
        by_flag = {flag: np.array([flag in flags for _, _, flags in tokens]) for flag in FLAGS}
        is_fluent = ~np.any(list(by_flag.values()), axis=0)
        categories = np.array([_get_category(relation) for _, relation, _ in tokens])
        return cls(
            turn_indices=np.repeat(np.arange(len(turns)), [len(turn["tokens"]) for turn in turns]),
            is_word=np.array([has_word(form) for form, _, _ in tokens]),
            is_fluent=is_fluent,
            by_flag=by_flag,
            by_category={category: is_fluent & (categories == category) for category in _RELATIONS_BY_CATEGORY},
        )


def _get_category(relation: str) -> str:
    universal_relation, _, _ = relation.partition(":")
    return _CATEGORY_BY_RELATION.get(universal_relation, _OTHER_CATEGORY)
