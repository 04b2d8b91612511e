"""Score and continue token sequences, evaluating each distinct prefix once.

What is batched together depends only on the requests, never on timing.
"""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import llama_cpp
import numpy as np

from puzzlebox.models.base.errors import CancelledError, PuzzleboxError
from puzzlebox.models.local.cache import Cache, TokenPath
from puzzlebox.models.local.logits import Logits, log_sum_exp
from puzzlebox.models.local.model import SEQUENCES, Model
from puzzlebox.models.local.placement import BATCH
from puzzlebox.models.local.prefix_tree import FIRST_TILE, Node, shared_length
from puzzlebox.models.local.writing import Reply, Writing

if TYPE_CHECKING:  # importing it loads mtmd, which a build of llama.cpp may lack
    from puzzlebox.models.local.projector import Projector

END = -1  # as the last token of a continuation: any token that ends the turn
MOST_TILES = 8  # that a batch adds to its first path. They are slow, and a pause loses the batch


@dataclass(frozen=True)
class Continuation:
    """Asks for the log-probability of tokens[start:] after tokens[:start]."""

    tokens: list[int]
    start: int
    lane: int = 0
    checkpoints: tuple[int, ...] = ()

    @property
    def path(self) -> TokenPath:
        return TokenPath(self.tokens[:-1], self.start - 1, self.lane, self.checkpoints)


class Score(NamedTuple):
    logprob: float
    seconds: float  # an equal share of the time that its batch took


class Engine:
    replies_at_once = 48

    def __init__(self, model: Model, ends: Collection[int]) -> None:
        self.model = model
        self.ends = sorted(ends)
        self.tokens_evaluated = 0
        self.projector: Projector | None = None
        self._vocabulary_size = llama_cpp.llama_vocab_n_tokens(model.vocabulary)
        self._batch = llama_cpp.llama_batch_init(BATCH, 0, SEQUENCES)
        self.start_afresh(lanes=1)

    def start_afresh(self, lanes: int) -> None:
        """With an empty cache, since what it holds decides the shape of the next batch."""
        self._width = SEQUENCES - lanes + 1
        self._cache = Cache(self.model)
        self._forget()

    def _forget(self) -> None:
        self._cache.clear()

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)

    def score(
        self, continuations: Sequence[Continuation], stop: threading.Event
    ) -> Iterator[Score]:
        """In order."""
        waiting = deque(range(len(continuations)))
        while waiting:
            started = time.perf_counter()
            group = self._take(waiting, continuations, self._width)
            totals = self._score_together([continuations[n] for n in group], stop)
            seconds = (time.perf_counter() - started) / len(group)
            yield from (Score(total, seconds) for total in totals)

    def _score_together(self, group: list[Continuation], stop: threading.Event) -> list[float]:
        totals = [0.0] * len(group)

        def add(node: Node, logits: Logits, numbers: list[int]) -> None:
            whole = log_sum_exp(logits)
            for n in numbers:
                token = group[n].tokens[node.position + 1]
                logit = log_sum_exp(logits[self.ends]) if token == END else logits[token]
                totals[n] += float(logit) - whole

        self._read([one.path for one in group], add, stop)
        return totals

    def write(self, replies: Sequence[Reply], stop: threading.Event) -> Iterator[int]:
        """Fill in the replies, several at a time, and yield the index of each as it finishes."""
        waiting = deque(range(len(replies)))
        while waiting:
            group = self._take(waiting, replies, min(self.replies_at_once, self._width))
            unfinished = list(group)
            for n in self._write_together([replies[n] for n in group], stop):
                unfinished.remove(group[n])
                yield group[n]
            waiting.extendleft(reversed(unfinished))

    def _write_together(self, group: list[Reply], stop: threading.Event) -> Iterator[int]:
        writing = Writing(group, self.ends, self._cache)
        writing.sequences = self._read([reply.path for reply in group], writing.draw, stop)
        while True:
            yield from writing.take_finished()
            if not (step := writing.next_step()):
                return
            self._decode(step, writing.sequences, [True] * len(step), stop)
            writing.note_evaluated()
            for row, node in enumerate(step):
                writing.draw(node, self._logits(row), node.paths)

    def _take(
        self, waiting: deque[int], asked: Sequence[Continuation | Reply], most: int
    ) -> list[int]:
        """As many of the waiting as the cache has sequences and cells for; at least one."""
        group: list[int] = []
        lanes: dict[int, list[list[int]]] = defaultdict(list)
        cells = 0
        tiles: set[int] = set()
        while waiting and len(group) < most:
            path = asked[waiting[0]].path
            others = lanes[path.lane]
            shared = max((shared_length(path.tokens, other) for other in others), default=0)
            cells += len(path.tokens) - shared
            if group and self.projector:
                known = max(shared, shared_length(path.tokens, self._cache.kept.get(path.lane, [])))
                tiles.update(token for token in path.tokens[known:] if token <= FIRST_TILE)
            if group and (cells > self.model.context_size or len(tiles) > MOST_TILES):
                break
            group.append(waiting.popleft())
            others.append(path.tokens)
        return group

    def _read(
        self,
        paths: list[TokenPath],
        use: Callable[[Node, Logits, list[int]], None],
        stop: threading.Event,
    ) -> list[int]:
        """Evaluate the paths, and return their sequences.

        `use` is given each node that has logits, with the numbers of the paths that want them.
        """
        sequences, nodes = self._cache.prepare(paths)
        for part in self._batches(nodes):
            wanting = [
                [n for n in node.paths if node.position >= paths[n].first_output] for node in part
            ]
            self._decode(part, sequences, list(map(bool, wanting)), stop)
            for row, node in enumerate(part):
                if wanting[row]:
                    use(node, self._logits(row), wanting[row])
        self._cache.keep(paths)
        return sequences

    def _batches(self, nodes: list[Node]) -> Iterator[list[Node]]:
        """A tile of a picture is a batch by itself."""
        first = 0
        while first < len(nodes):
            part = nodes[first : first + BATCH]
            if self.projector and part[0].token <= FIRST_TILE:
                part = nodes[first : first + self.projector.tile(part[0].token).cells]
            elif self.projector:
                part = list(takewhile(lambda node: node.token >= 0, part))
            yield part
            first += len(part)

    def _decode(
        self, nodes: list[Node], sequences: list[int], outputs: list[bool], stop: threading.Event
    ) -> None:
        if stop.is_set():
            raise CancelledError
        if nodes[0].token <= FIRST_TILE:
            status = self._decode_tile(nodes[0], sequences)
        else:
            status = self._decode_text(nodes, sequences, outputs)
        if status:
            self._forget()
            raise PuzzleboxError(
                f"llama.cpp could not evaluate the prompt (code {status}). The usual cause is too "
                "little memory: on the Models tab, shorten the context or use fewer layers."
            )
        self.tokens_evaluated += len(nodes)

    def _decode_text(self, nodes: list[Node], sequences: list[int], outputs: list[bool]) -> int:
        batch: Any = self._batch
        batch.n_tokens = len(nodes)
        for row, node in enumerate(nodes):
            batch.token[row], batch.pos[row] = node.token, node.position - node.stacked
            batch.n_seq_id[row], batch.logits[row] = len(node.paths), outputs[row]
            owners = batch.seq_id[row]
            for slot, n in enumerate(node.paths):
                owners[slot] = sequences[n]
        return int(llama_cpp.llama_decode(self.model.context, batch))

    def _decode_tile(self, node: Node, sequences: list[int]) -> int:
        """mtmd takes one sequence, so the others that show the tile then share its cells."""
        assert self.projector is not None
        first, *others = (sequences[n] for n in node.paths)
        position = node.position - node.stacked
        status = self.projector.decode(node.token, position, first)
        for other in others:
            llama_cpp.llama_memory_seq_cp(self.model.memory, first, other, position, -1)
        return status

    def _logits(self, row: int) -> Logits:
        pointer = llama_cpp.llama_get_logits_ith(self.model.context, row)
        return np.ctypeslib.as_array(pointer, shape=(self._vocabulary_size,))
