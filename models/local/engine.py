"""Continuous batching: jobs join and leave a context's batches from one round to the next.

In a round every reply under way gains a token, and waiting jobs begin wherever there is room. What
is batched together depends only on the jobs and the layout, never on timing.
"""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import takewhile
from typing import TYPE_CHECKING

from puzzlebox.models.local.cache import Cache, Strand
from puzzlebox.models.local.context import Context
from puzzlebox.models.local.jobs import Job, Reply
from puzzlebox.models.local.layout import SEQUENCES
from puzzlebox.models.local.logits import Logits, Values
from puzzlebox.models.local.prefix_tree import FIRST_TILE, Node

if TYPE_CHECKING:  # importing it loads mtmd, which a build of llama.cpp may lack
    from puzzlebox.models.local.projector import Projector

Batches = Iterator[list[Node]]
Row = tuple[Node, Values]
FEWEST_ROWS = 2  # that are worth a thread
MOST_HELPERS = 3  # more would wait for Python's lock
HELPERS = ThreadPoolExecutor(MOST_HELPERS, "sampling")
GROWTH = 256  # cells that each reply must have to grow into before another may begin


def _read_rows(rows: Iterable[Row]) -> None:
    for node, values in rows:
        logits = Logits(values)
        for job in node.readers:
            job.read(logits)


class Engine(ABC):
    def __init__(self, context: Context, projector: "Projector | None") -> None:
        self.context = context
        self.projector = projector
        self.tokens_evaluated = 0
        self.start_afresh()

    def start_afresh(self) -> None:
        """With no jobs and an empty cache, since what it holds decides the shape of the next batch."""
        self.context.wait()
        self.waiting: deque[Job] = deque()
        self.at_work: list[Job] = []  # in the present round
        self._cache = Cache(self.context)
        self._writing: dict[Reply, Strand] = {}  # in the order in which they began
        self._round: Batches = iter(())
        self._batch: list[Node] = []
        self._evaluation: Future[Values] = Future()

    @property
    def has_jobs(self) -> bool:
        return bool(self._batch or self.waiting or self._writing)

    @property
    def is_evaluating(self) -> bool:
        """Whether it is in the middle of a round."""
        return bool(self._batch)

    @property
    def wants_jobs(self) -> bool:
        """Whether the next round might begin more than are waiting."""
        if self.waiting and not isinstance(self.waiting[-1], Reply):
            return len(self.waiting) < SEQUENCES
        return len(self.waiting) + len(self._writing) < self.context.layout.replies

    def launch(self) -> None:
        """Hand llama.cpp the next batch, if there is work, and return without waiting for it."""
        if self.has_jobs and not self.is_evaluating:
            self.at_work = []
            self._round = self._play_round()
            self._batch = next(self._round)
        if self.projector and self._batch and self._batch[0].token <= FIRST_TILE:
            self._evaluation = self.context.evaluate_tile(self.projector, self._batch[0])
        elif self._batch:
            self._evaluation = self.context.evaluate(self._batch)

    def collect(self) -> list[Job]:
        """Wait for the batch that was launched. If it ends a round, return the finished jobs."""
        wanted = [node for node in self._batch if node.readers]
        self._hand_out(list(zip(wanted, self._evaluation.result(), strict=True)))
        self.tokens_evaluated += len(self._batch)
        self._cache.note_evaluated(len(self._batch))
        self._batch = next(self._round, [])
        return [] if self._batch else [job for job in self.at_work if job.finished]

    def _hand_out(self, rows: list[Row]) -> None:
        """llama.cpp waits while tokens are drawn, so they are drawn on several cores.

        A reply has one row and its own stream, so the order does not matter. A continuation's does.
        """
        shares = min(self.context.model.threads, len(rows) // FEWEST_ROWS, MOST_HELPERS + 1)
        if shares < 2 or not all(isinstance(job, Reply) for job in self.at_work):
            _read_rows(rows)
            return
        unread = iter(rows)  # each thread takes the next, so that a slow one holds nothing up
        helping = [HELPERS.submit(_read_rows, unread) for _ in range(1, shares)]
        try:
            _read_rows(unread)
        finally:
            wait(helping)  # since the logits may be freed after an error
        for helper in helping:
            helper.result()

    @abstractmethod
    def _play_round(self) -> Batches:
        """Each batch has been evaluated and read by the time that the next is asked for."""

    @abstractmethod
    def _give_up_something_idle(self) -> bool:
        """Release tokens that were kept only for later jobs. False if there are none."""

    def _make_room_to_write(self) -> None:
        """If the cache is full, the latest replies wait. They lose their cells, but not their text.

        The first always fits, since no conversation may be longer than the cache.
        """
        while not self._cache.has_room(len(self._writing)):
            if not self._give_up_something_idle():
                reply, strand = self._writing.popitem()
                self._cache.release(strand)
                self.waiting.appendleft(reply)

    def _may_begin(self, job: Job, cells: int) -> bool:
        """Beside the jobs at work, if that takes so many more cells before any reply grows."""
        replies = [*self._writing, job] if isinstance(job, Reply) else list(self._writing)
        growth = sum(min(reply.limit - len(reply.tokens), GROWTH) for reply in replies)
        return len(replies) <= self.context.layout.replies and self._cache.has_room(cells + growth)

    def _batches(self, nodes: list[Node]) -> Batches:
        """Of even sizes, so that engines that take turns wait little. A tile is a batch by itself."""
        first, most = 0, self.context.layout.batch
        while left := len(nodes) - first:
            batch = nodes[first : first + math.ceil(left / math.ceil(left / most))]
            if self.projector and batch[0].token <= FIRST_TILE:
                batch = nodes[first : first + self.projector.tile(batch[0].token).cells]
            elif self.projector:
                batch = list(takewhile(lambda node: node.token >= 0, batch))
            yield batch
            first += len(batch)
