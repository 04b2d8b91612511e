"""What llama.cpp's cache holds.

Each lane has the sequence of its own number, which outlives a call, so that a session's history is
never read twice. Any other path of a call is a branch of its lane, on a spare sequence.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import llama_cpp

from puzzlebox.models.local import prefix_tree
from puzzlebox.models.local.model import Model
from puzzlebox.models.local.prefix_tree import Node, distinct_prefixes, positions, shared_length


@dataclass(frozen=True)
class TokenPath:
    tokens: list[int]
    first_output: int  # logits are wanted from this position on
    lane: int
    checkpoints: tuple[int, ...] = ()  # lengths that later paths are likely to share


class Cache:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.kept: dict[int, list[int]] = {}  # lane -> what its sequence holds
        self._used: set[int] = set()

    def clear(self) -> None:
        llama_cpp.llama_memory_clear(self.model.memory, False)
        self.kept, self._used = {}, set()

    def release(self, sequence: int) -> None:
        llama_cpp.llama_memory_seq_rm(self.model.memory, sequence, -1, -1)
        self.kept.pop(sequence, None)
        self._used.discard(sequence)

    def free_cells(self, branches: Iterable[TokenPath] = ()) -> int:
        """With the lanes as they are, and these branches of them."""
        trees = defaultdict(list, {lane: [tokens] for lane, tokens in self.kept.items()})
        for path in branches:
            trees[path.lane].append(path.tokens)
        return self.model.context_size - sum(map(distinct_prefixes, trees.values()))

    def give_up_a_lane(self, needed: Collection[int]) -> bool:
        """Its history will have to be read again. False if every lane is needed."""
        idle = self.kept.keys() - set(needed)
        if idle:
            self.release(max(idle))
        return bool(idle)

    def prepare(self, paths: Sequence[TokenPath]) -> tuple[list[int], list[Node]]:
        """Give each path a sequence that holds what is known of it. Returns those, and the rest.

        The lanes of these paths count as empty until `keep` is called, in case of an interruption.
        """
        for sequence in self._used - self.kept.keys():
            self.release(sequence)
        by_lane = defaultdict(list)
        for number, path in enumerate(paths):
            by_lane[path.lane].append(number)
        before = {lane: self.kept.pop(lane, []) for lane in by_lane}
        while self.free_cells(paths) < 0 and self.give_up_a_lane(()):
            pass
        spare = (n for n in count() if n not in by_lane and n not in self.kept)
        sequences, nodes, unread = [0] * len(paths), [], {}
        for lane, numbers in by_lane.items():
            known = self._rewind(lane, before[lane], [paths[n] for n in numbers])
            sequences[numbers[0]] = lane
            end = positions(before[lane], known)
            for number in numbers[1:]:
                sequences[number] = next(spare)
                llama_cpp.llama_memory_seq_cp(self.model.memory, lane, sequences[number], 0, end)
            tokens = {n: paths[n].tokens for n in numbers}
            if known:
                nodes += prefix_tree.build(tokens, known)
            else:  # lanes that start from nothing read their instructions together
                unread.update(tokens)
        self._used.update(sequences)
        return sequences, nodes + prefix_tree.build(unread, 0)

    def keep(self, paths: Sequence[TokenPath]) -> None:
        """Note that the prepared paths have been evaluated."""
        for path in paths:
            if path.lane not in self.kept:
                self.kept[path.lane] = list(path.tokens)

    def _rewind(self, lane: int, held: list[int], paths: list[TokenPath]) -> int:
        """Cut a lane back to the tokens that all the paths start with. Returns how many."""
        known = min(min(p.first_output, shared_length(held, p.tokens)) for p in paths)
        end = positions(held, known)
        if known and llama_cpp.llama_memory_seq_rm(self.model.memory, lane, end, -1):
            return known
        self.release(lane)
        return 0
