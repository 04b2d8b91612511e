"""Replies written side by side, each with its own seeded draws, within the room of the cache."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse

import numpy as np

from puzzlebox.models.local.cache import Cache, TokenPath
from puzzlebox.models.local.logits import Logits, log_sum_exp, sample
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
    checkpoints: tuple[int, ...] = ()
    suppressed: Sequence[int] = ()  # tokens that are never written
    allowed: Sequence[list[int]] = ()  # if given, the reply is one of these
    until: Callable[[list[int]], bool] | None = None  # ends the reply early
    tokens: list[int] = field(default_factory=list)
    ended: bool = False
    share: float = 1.0  # of the model's probability, that keeping to `allowed` left it
    seconds: float = 0.0

    @property
    def path(self) -> TokenPath:
        return TokenPath(self.prompt, len(self.prompt) - 1, self.lane, self.checkpoints)

    @property
    def finished(self) -> bool:
        return self.ended or len(self.tokens) >= self.limit

    def begin(self) -> None:
        self.tokens = []
        self.ended = False
        self.share = 1.0
        self._draws = np.random.default_rng(self.seed)

    def extend(self, logits: Logits, ends: Collection[int]) -> None:
        """Draw the next token."""
        if self.allowed:
            logits = self._kept_to_allowed(logits, ends)
        elif self.suppressed:
            logits = logits.copy()
            logits[list(self.suppressed)] = -np.inf
        token = sample(logits, self.temperature, self.top_p, self._draws)
        if token in ends:
            self.ended = True
            return
        self.tokens.append(token)
        is_whole = self.tokens in self.allowed and not self._next_allowed()
        self.ended = is_whole or bool(self.until and self.until(self.tokens))

    def _next_allowed(self) -> set[int]:
        done = len(self.tokens)
        return {one[done] for one in self.allowed if one[:done] == self.tokens and one[done:]}

    def _kept_to_allowed(self, logits: Logits, ends: Collection[int]) -> Logits:
        tokens = [*self._next_allowed(), *(ends if self.tokens in self.allowed else ())]
        self.share *= math.exp(log_sum_exp(logits[tokens]) - log_sum_exp(logits))
        kept = np.full_like(logits, -np.inf)
        kept[tokens] = logits[tokens]
        return kept


class Writing:
    """If the cache fills, the last replies are dropped to start again. The first never is."""

    def __init__(self, group: list[Reply], ends: Collection[int], cache: Cache) -> None:
        self.group, self._ends, self._cache = group, ends, cache
        self.sequences: list[int] = []  # of the cache, one for each reply
        self._live = list(range(len(group)))
        self._tips: list[Node] = []  # the latest tokens evaluated, with the replies after each
        self._free = 0  # cells, at the least
        for reply in group:
            reply.begin()
        self._charged_at = time.perf_counter()

    def draw(self, node: Node, logits: Logits, numbers: list[int]) -> None:
        """The next token of each reply that has come as far as this node."""
        self._tips.append(Node(node.token, node.position, numbers, stacked=node.stacked))
        for n in numbers:
            self.group[n].extend(logits, self._ends)

    def take_finished(self) -> list[int]:
        now = time.perf_counter()
        for n in self._live:
            self.group[n].seconds += (now - self._charged_at) / len(self._live)
        self._charged_at = now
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
                tip.children.setdefault(token, tip.followed_by(token)).paths.append(n)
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
