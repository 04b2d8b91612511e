"""The engine for hybrid and recurrent models, such as Qwen3.5 and LFM2.

They keep a running state and not a cell for each token, so they cannot be cut back to an earlier
token. The state is copied instead, wherever a later path is likely to leave the present one.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

import llama_cpp

from puzzlebox.models.local import prefix_tree
from puzzlebox.models.local.cache import TokenPath
from puzzlebox.models.local.engine import Engine
from puzzlebox.models.local.logits import Logits
from puzzlebox.models.local.placement import STATES
from puzzlebox.models.local.prefix_tree import STACKED, Node, shared_length
from puzzlebox.models.local.writing import Reply

WORKING = 0  # the sequence that is evaluated. The others are checkpoints
Use = Callable[[Node, Logits, list[int]], None]


class RecurrentEngine(Engine):
    replies_at_once = 1  # each would need a state of its own

    def _forget(self) -> None:
        super()._forget()
        self._held: list[int] = []  # the latest path
        self._checkpoints: dict[int, int] = {}  # a length of it -> the sequence that stopped there

    def write(self, replies: Sequence[Reply], stop: threading.Event) -> Iterator[int]:
        for number, reply in enumerate(replies):
            self._write_one(reply, stop)
            yield number

    def _write_one(self, reply: Reply, stop: threading.Event) -> None:
        started = time.perf_counter()
        reply.begin()
        self._read([reply.path], lambda node, logits, _: reply.extend(logits, self.ends), stop)
        stacked = reply.prompt.count(STACKED)
        while not reply.finished:
            position = len(reply.prompt) + len(reply.tokens) - 1
            node = Node(reply.tokens[-1], position, [0], stacked=stacked)
            self._decode([node], [WORKING], [True], stop)
            reply.extend(self._logits(0), self.ends)
        reply.seconds = time.perf_counter() - started

    def _read(self, paths: list[TokenPath], use: Use, stop: threading.Event) -> list[int]:
        """Depth first, so that all the checkpoints lie on one path."""
        known = self._begin(paths)
        tree = prefix_tree.build({n: path.tokens for n, path in enumerate(paths)}, known)
        nodes: dict[int, list[Node]] = {n: [] for n in range(len(paths))}
        for node in tree:
            for n in node.paths:
                nodes[n].append(node)
        forks = {id(node) for node in tree if len(node.children) > 1}
        before: list[int] = []  # the path read last, whose outputs have been used
        for n in sorted(nodes, key=lambda n: paths[n].tokens):
            path = paths[n]
            read = max(shared_length(before, path.tokens), known)
            unread = nodes[n][read - known :]
            if unread:
                self._restore(path.tokens, read, stop)
                ends = {
                    *path.checkpoints,
                    *(one.position + 1 for one in unread if id(one) in forks),
                }
                self._read_nodes(unread, ends, paths, use, stop)
            before = path.tokens
        return []

    def _begin(self, paths: list[TokenPath]) -> int:
        """Keep the checkpoints that are still of use. Returns how much every path has had read."""
        shared = min(min(p.first_output, shared_length(self._held, p.tokens)) for p in paths)
        self._drop([length for length in self._checkpoints if length > shared])
        history = min(min(path.checkpoints, default=0) for path in paths)
        behind = sorted(length for length in self._checkpoints if length <= history)
        self._drop(behind[:-1])
        return max(self._checkpoints, default=0)

    def _restore(self, tokens: list[int], length: int, stop: threading.Event) -> None:
        """Put the working sequence at this length of a path, from the nearest checkpoint."""
        self._drop([later for later in self._checkpoints if later > length])
        self._held = tokens
        nearest = max(self._checkpoints, default=0)
        llama_cpp.llama_memory_seq_rm(self.model.memory, WORKING, -1, -1)
        if nearest:
            llama_cpp.llama_memory_seq_cp(
                self.model.memory, self._checkpoints[nearest], WORKING, -1, -1
            )
        for again in self._batches(prefix_tree.build({0: tokens[:length]}, nearest)):
            self._decode(again, [WORKING], [False] * len(again), stop)

    def _read_nodes(
        self,
        nodes: list[Node],
        checkpoints: set[int],
        paths: list[TokenPath],
        use: Use,
        stop: threading.Event,
    ) -> None:
        start = nodes[0].position
        inside = (length - start for length in checkpoints if 0 < length - start < len(nodes))
        ends = accumulate(map(len, self._batches(nodes)))
        for first, last in pairwise(sorted({0, *ends, *inside})):
            part = nodes[first:last]
            wanting = [
                [n for n in one.paths if one.position >= paths[n].first_output] for one in part
            ]
            alone = [Node(one.token, one.position, [0], stacked=one.stacked) for one in part]
            self._decode(alone, [WORKING], list(map(bool, wanting)), stop)
            for row, node in enumerate(part):
                if wanting[row]:
                    use(node, self._logits(row), wanting[row])
            if start + last in checkpoints:
                self._save(start + last)

    def _save(self, length: int) -> None:
        if len(self._checkpoints) == STATES - 1:  # give up the one that is quickest to read again
            gaps = {b: b - a for a, b in pairwise([0, *sorted(self._checkpoints)])}
            self._drop([min(gaps, key=gaps.__getitem__)])
        sequence = min(set(range(1, STATES)).difference(self._checkpoints.values()))
        llama_cpp.llama_memory_seq_cp(self.model.memory, WORKING, sequence, -1, -1)
        self._checkpoints[length] = sequence

    def _drop(self, lengths: Sequence[int]) -> None:
        for length in lengths:
            llama_cpp.llama_memory_seq_rm(self.model.memory, self._checkpoints.pop(length), -1, -1)
