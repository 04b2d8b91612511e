"""Token sequences merged wherever they start alike, so that each shared token is evaluated once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# In place of tokens, a tile of a picture has its own number, counted down from FIRST_TILE, for each
# position that it takes. Some models give a tile more cells than positions: the rest are STACKED.
STACKED = -2
FIRST_TILE = -3


@dataclass(slots=True)
class Node:
    token: int
    position: int
    paths: list[int] = field(default_factory=list)  # the numbers of those that pass through it
    children: dict[int, "Node"] = field(default_factory=dict)
    stacked: int = 0  # cells before it that took no position

    def followed_by(self, token: int) -> "Node":
        return Node(token, self.position + 1, stacked=self.stacked)


def positions(tokens: Sequence[int], length: int) -> int:
    """How many of llama.cpp's positions the first tokens take."""
    return length - tokens[:length].count(STACKED)


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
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


def build(paths: Mapping[int, list[int]], start: int) -> list[Node]:
    """The nodes from position `start` on, before which all paths agree. Parents come first."""
    roots: dict[int, Node] = {}
    nodes = []
    for number, path in paths.items():
        children = roots
        stacked = start - positions(path, start)
        for position in range(start, len(path)):
            node = children.get(path[position])
            if node is None:
                node = children[path[position]] = Node(path[position], position, stacked=stacked)
                nodes.append(node)
            stacked += node.token == STACKED
            node.paths.append(number)
            children = node.children
    return nodes
