"""Replies written side by side, each with its own seeded draws, within the room of the cache."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import filterfalse

import numpy as np

from puzzlebox.models.local.cache import Cache, TokenPath
from puzzlebox.models.local.logits import Logits, sample
from puzzlebox.models.local.prefix_tree import Node, distinct_prefixes


@dataclass
class Reply:
    """Asks for up to `limit` tokens after `prompt`, and collects them."""

    prompt: list[int]
    limit: int
    temperature: float
    top_p: float
    seed: int
    lane: int = 0
    tokens: list[int] = field(default_factory=list)
    ended: bool = False

    @property
    def path(self) -> TokenPath:
        return TokenPath(self.prompt, len(self.prompt) - 1, self.lane)

    @property
    def finished(self) -> bool:
        return self.ended or len(self.tokens) >= self.limit


class Writing:
    """If the cache fills, the last replies are dropped to start again. The first never is."""

    def __init__(self, group: list[Reply], ends: Collection[int], cache: Cache) -> None:
        self.group, self._ends, self._cache = group, ends, cache
        self.sequences: list[int] = []  # of the cache, one for each reply
        self._draws = [np.random.default_rng(reply.seed) for reply in group]
        self._live = list(range(len(group)))
        self._tips: list[
            Node
        ] = []  # the latest tokens evaluated, with the replies that follow each
        self._free = 0  # cells, at the least
        for reply in group:
            reply.tokens, reply.ended = [], False

    def draw(self, node: Node, logits: Logits, numbers: list[int]) -> None:
        """The next token of each reply that has come as far as this node."""
        self._tips.append(Node(node.token, node.position, numbers))
        for n in numbers:
            reply = self.group[n]
            token = sample(logits, reply.temperature, reply.top_p, self._draws[n])
            reply.ended = token in self._ends
            if not reply.ended:
                reply.tokens.append(token)

    def take_finished(self) -> list[int]:
        finished = [n for n in self._live if self.group[n].finished]
        for n in finished:
            self._live.remove(n)
            if self._is_branch(n):
                self._cache.release(self.sequences[n])
        return finished

    def next_step(self) -> list[Node]:
        """Replies that are the same so far, as attempts at one task often are, share a node."""
        if self._free < len(self._live):  # counting the cells takes too long to do at every step
            self._make_room()
        tips, self._tips = self._tips, []
        for tip in tips:
            for n in filter(self._live.__contains__, tip.paths):
                token = self.group[n].tokens[-1]
                tip.children.setdefault(token, Node(token, tip.position + 1)).paths.append(n)
        return [node for tip in tips for node in tip.children.values()]

    def note_evaluated(self) -> None:
        self._free -= len(self._live)
        for n in filterfalse(self._is_branch, self._live):
            self._cache.kept[self.group[n].lane].append(self.group[n].tokens[-1])

    def _is_branch(self, n: int) -> bool:
        return self.sequences[n] != self.group[n].lane

    def _make_room(self) -> None:
        """For one more token of each live reply."""
        while True:
            self._free = self._count_free()
            if self._free >= len(self._live):
                return
            if not self._cache.give_up_a_lane({self.group[n].lane for n in self._live}):
                if self._live == [0]:
                    return  # alone in the cache, and its limit was set so that it fits
                self._cache.release(self.sequences[self._live.pop()])

    def _count_free(self) -> int:
        """A branch shares cells with its lane's prompt, but never with what was written after it."""
        free = self._cache.free_cells()
        for lane in self._cache.kept.keys() & self.sequences:
            own = self.group[self.sequences.index(lane)].prompt
            branches = [
                self.group[n]
                for n in filter(self._is_branch, self._live)
                if self.group[n].lane == lane
            ]
            free -= distinct_prefixes([own, *(reply.prompt for reply in branches)]) - len(own)
            free -= sum(len(reply.tokens) - 1 for reply in branches)
        return free
