"""Derives each token's disfluency flags from the dependency tree of its sentence."""

from endow_exp.core.errors import EndowError
from endow_exp.task.disfluency.turns import FLAGS

_RESTART_RELATION = "parataxis:restart"


def compute_flags(
    heads: list[int | None], relations: list[str], filler_mask: list[bool], origin: str
) -> list[tuple[str, ...]]:
    """Flag the subtrees of fillers, of reparanda, and of the heads of restarts.

    Args:
        heads: For each word, the id of its head. Ids count from 1, and 0 is the root.
        relations: For each word, its dependency relation.
        filler_mask: For each word, whether it is a filler.
        origin: The file and sentence, for error messages.

    Returns:
        For each word, those of `FLAGS` that apply.
    """
    children = _list_children(heads, origin)
    flags_by_id: dict[int, tuple[str, ...]] = {}
    stack: list[tuple[int, set[str]]] = [(word_id, set()) for word_id in children[0]]
    while stack:
        word_id, inherited_flags = stack.pop()
        flags = set(inherited_flags)
        if filler_mask[word_id - 1]:
            flags.add("discourse")
        if relations[word_id - 1].partition(":")[0] == "reparandum":
            flags.add("reparandum")
        # A restart abandons the subtree of its head, except for the subtree of the restart itself.
        restart_ids = {child_id for child_id in children[word_id] if relations[child_id - 1] == _RESTART_RELATION}
        word_flags = flags | {"restart"} if restart_ids else flags
        flags_by_id[word_id] = tuple(flag for flag in FLAGS if flag in word_flags)
        stack += [(child_id, flags if child_id in restart_ids else word_flags) for child_id in children[word_id]]
    word_ids = range(1, len(heads) + 1)
    for word_id in word_ids:
        if word_id not in flags_by_id:
            raise EndowError(f"{origin}: the heads above token {word_id} form a cycle; repair the tree")
    return [flags_by_id[word_id] for word_id in word_ids]


def _list_children(heads: list[int | None], origin: str) -> list[list[int]]:
    """Return the ids of the dependents of the root, and then of each word."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word_id, head_id in enumerate(heads, 1):
        if head_id is None or not 0 <= head_id <= len(heads):
            raise EndowError(f"{origin}: the head of token {word_id} is missing; repair the tree")
        children[head_id].append(word_id)
    return children
