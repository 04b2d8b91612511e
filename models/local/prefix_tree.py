"""Token sequences merged wherever they start alike, so that each shared token is evaluated once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import count

from puzzlebox.models.local.jobs import Job

# In place of tokens, a tile of a picture has its own number, counted down from FIRST_TILE, for each
# position that it takes. Some models give a tile more cells than positions: the rest are STACKED.
STACKED = -2
FIRST_TILE = -3


@dataclass(slots=True, eq=False)
class Node:
    token: int
    position: int
    cell: int = field(default_factory=count().__next__)  # tells it from every other in the cache
    sequences: list[int] = field(default_factory=list)  # those of the cache that pass through it
    readers: list[Job] = field(default_factory=list)  # those that want its logits
    children: dict[int, "Node"] = field(default_factory=dict)


class Tree:
    """Tokens that are yet to be evaluated. Paths with the same origin follow the same tokens."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []  # parents come first
        self._roots: dict[Hashable, dict[int, Node]] = {}

    def find(self, origin: Hashable, tokens: list[int]) -> list[Node]:
        """The nodes of as much of a path as the tree has."""
        children = self._roots.get(origin, {})
        path = []
        for token in tokens:
            if token not in children:
                break
            path.append(node := children[token])
            children = node.children
        return path

    def add(self, origin: Hashable, position: int, tokens: list[int]) -> list[Node]:
        """Returns the path's nodes, of which the first is at `position`."""
        children = self._roots.setdefault(origin, {})
        path = []
        for token in tokens:
            node = children.get(token)
            if node is None:
                node = children[token] = Node(token, position)
                self.nodes.append(node)
            path.append(node)
            position += token != STACKED
            children = node.children
        return path


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:  # comparing slices is far quicker in Python than comparing tokens
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def distinct_prefixes(paths: Sequence[list[int]]) -> int:
    """How many nodes the tree of these paths has."""
    ordered = sorted(paths)
    return sum(len(b) - shared_length(a, b) for a, b in zip([[], *ordered], ordered, strict=False))
