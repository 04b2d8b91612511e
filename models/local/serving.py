"""Keep a model's engines supplied with requests.

The engines take turns in a fixed order. While Python reads one's logits and makes up its next
batch, llama.cpp evaluates the others'. So the batches never depend on which was quicker.
"""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic

from puzzlebox.models.base.errors import CancelledError
from puzzlebox.models.local.answering import Answer, Steps
from puzzlebox.models.local.chat import Chat
from puzzlebox.models.local.engine import Engine
from puzzlebox.models.local.jobs import Job
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response
from puzzlebox.models.protocol.subject import Key


@dataclass(eq=False)
class Underway(Generic[Key]):
    key: Key
    request: Request
    steps: Steps
    jobs: int = 0  # of its present step, that have not finished


class Serving(Generic[Key]):
    def __init__(
        self, chat: Chat, engines: Sequence[Engine], waiting: deque[tuple[Key, Request]]
    ) -> None:
        self._chat = chat
        self._engines = engines
        self._waiting = waiting
        self._queues: dict[Engine, deque[tuple[Key, Request]]] = {one: deque() for one in engines}
        self._owners: dict[Job, Underway[Key]] = {}
        self._charged_until = time.perf_counter()  # so that the jobs' seconds add up to the clock's
        for engine in engines:
            if engine.has_jobs:  # from a call that was interrupted
                engine.start_afresh()

    def responses(self, stop: threading.Event) -> Iterator[tuple[Key, Response]]:
        """The caller may add to the waiting requests after each response."""
        while self._waiting or self._owners or any(self._queues.values()):
            for engine in self._engines:
                if stop.is_set():
                    raise CancelledError
                yield from self._collect(engine)
                yield from self._feed(engine)
                engine.launch()

    def give_back(self) -> None:
        """After a failure, put the unanswered requests back among the waiting."""
        begun = [(one.key, one.request) for one in dict.fromkeys(self._owners.values())]
        queued = [asked for queue in self._queues.values() for asked in queue]
        self._waiting.extendleft(reversed(begun + queued))

    def _collect(self, engine: Engine) -> Iterator[tuple[Key, Response]]:
        if not engine.is_evaluating:
            return
        finished = engine.collect()
        now = time.perf_counter()
        for job in engine.at_work:
            job.seconds += (now - self._charged_until) / len(engine.at_work)
        self._charged_until = now
        for job in finished:
            owner = self._owners.pop(job)
            owner.jobs -= 1
            if not owner.jobs:  # an answer goes first, while its thought is still in the cache
                jobs = yield from self._take_step(owner)
                engine.waiting.extendleft(reversed(jobs))

    def _feed(self, engine: Engine) -> Iterator[tuple[Key, Response]]:
        """A lane keeps to one engine, which has its history."""
        while self._waiting:
            key, request = self._waiting.popleft()
            self._queues[self._engines[request.lane % len(self._engines)]].append((key, request))
        own = self._queues[engine]
        offered = (own.popleft() for _ in range(len(own))) if own else self._spare_requests()
        while engine.wants_jobs and (asked := next(offered, None)):
            key, request = asked
            owner = Underway(key, request, Answer(self._chat, request).steps())
            engine.waiting.extend((yield from self._take_step(owner)))

    def _spare_requests(self) -> Iterator[tuple[Key, Request]]:
        """For an engine with none of its own: the last of the longest queue, if they have no history."""
        queue = max(self._queues.values(), key=len)
        while len(queue) > 1 and not queue[-1][1].history:
            yield queue.pop()

    def _take_step(
        self, owner: Underway[Key]
    ) -> Generator[tuple[Key, Response], None, Sequence[Job]]:
        """Yields its response if it has come to one, and otherwise returns its next jobs."""
        try:
            jobs = next(owner.steps)
        except StopIteration as end:
            response = end.value
        else:
            owner.jobs = len(jobs)
            self._owners.update(dict.fromkeys(jobs, owner))
            return jobs
        yield owner.key, response
        return ()
