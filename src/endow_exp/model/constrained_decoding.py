"""Restricts greedy decoding to `Prompt.choices` with a token trie."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from endow_exp.core.errors import EndowError

if TYPE_CHECKING:
    from torch import Tensor


@dataclass
class TrieNode:
    children: dict[int, TrieNode] = field(default_factory=dict)
    choices: set[str] = field(default_factory=set)
    """The choices that are reachable from this node."""
    completed_choice: str | None = None
    height: int = 0
    """The number of tokens on the longest path to a choice."""


def build_trie(choices: Sequence[str], tokenize: Callable[[str], list[int]]) -> TrieNode:
    """Index each choice as written and capitalized, since chat models tend to capitalize a completion."""
    root = TrieNode()
    for choice in choices:
        leaf = _insert_choice(root, tokenize(choice), choice)
        if leaf.completed_choice != choice:
            raise EndowError(
                f"the model's tokenizer cannot distinguish the labels '{leaf.completed_choice}' and '{choice}'; "
                "rename them with task.labels, or use a model for their language"
            )
    for choice in choices:
        capitalized = choice[:1].upper() + choice[1:]
        if capitalized not in choices:
            _insert_choice(root, tokenize(capitalized), choice)
    return root


def _insert_choice(root: TrieNode, token_ids: list[int], choice: str) -> TrieNode:
    path = [root]
    for token_id in token_ids:
        path.append(path[-1].children.setdefault(token_id, TrieNode()))
    if path[-1].completed_choice is None:
        path[-1].completed_choice = choice
        for height, node in enumerate(reversed(path)):
            node.choices.add(choice)
            node.height = max(node.height, height)
    return path[-1]


class ChoiceConstraint:
    """A logits processor for one batch. A row stops as soon as its tokens identify a choice."""

    def __init__(self, tries: Sequence[TrieNode | None], eos_token_id: int, terminator_ids: Sequence[int]) -> None:
        """`tries` has None for an unconstrained row. `terminator_ids` end a choice that is a prefix of another."""
        self._nodes = {row_index: trie for row_index, trie in enumerate(tries) if trie is not None}
        self._eos_token_id = eos_token_id
        self._terminator_ids = terminator_ids
        self.selected_choices: dict[int, str] = {}

    def constrain_logits(self, row_indices: Sequence[int], logits: Tensor) -> Tensor:
        indices = [index for index, row_index in enumerate(row_indices) if row_index in self._nodes]
        if not indices:
            return logits
        candidate_lists = [self._list_candidates(row_indices[index]) for index in indices]
        # One gather serves all rows. `argmax` returns the first maximum, and so never a repeated candidate.
        width = max(map(len, candidate_lists))
        candidate_ids = [candidates + [candidates[0]] * (width - len(candidates)) for candidates in candidate_lists]
        best_indices = logits[[[index] for index in indices], candidate_ids].argmax(-1).tolist()
        token_ids = [
            self._advance_row(row_indices[index], candidates[best_index])
            for index, candidates, best_index in zip(indices, candidate_lists, best_indices, strict=True)
        ]
        logits[indices, :] = -float("inf")
        logits[indices, token_ids] = 0
        return logits

    def _list_candidates(self, row_index: int) -> list[int]:
        node = self._nodes[row_index]
        terminator_ids = [] if node.completed_choice is None else self._terminator_ids
        return [*node.children, *terminator_ids]

    def _advance_row(self, row_index: int, token_id: int) -> int:
        """Return `token_id`, or the EOS token if it identifies a choice."""
        node = self._nodes.pop(row_index)
        child = node.children.get(token_id)
        if child is None:
            self.selected_choices[row_index] = str(node.completed_choice)
        elif len(child.choices) == 1:
            (self.selected_choices[row_index],) = child.choices
        else:
            self._nodes[row_index] = child
            return token_id
        return self._eos_token_id
