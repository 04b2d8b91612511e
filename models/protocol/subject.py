"""A subject: whatever answers requests."""

import random
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from puzzlebox.models.base.errors import CancelledError
from puzzlebox.models.protocol.content import Picture, PictureFiles
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.response import Response

Key = TypeVar("Key")
OnNotice = Callable[[str], None]


def choose(probabilities: Sequence[float], temperature: float, seed: int) -> int:
    """The likeliest option, or at a temperature a draw. Ties are drawn, so favour no side."""
    best = max(probabilities)
    weights = [
        (p / best) ** (1 / temperature) if temperature else float(p == best) for p in probabilities
    ]
    return random.Random(seed).choices(range(len(weights)), weights)[0]


class Subject(ABC):
    """Answers requests. An answer depends on its request alone; caches only make it faster."""

    sessions_at_once = 1  # how many sessions the runner should advance together

    @abstractmethod
    def answer(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> Iterator[tuple[int, Response]]:
        """Yield (index, response) as each is ready. Raise CancelledError soon after `stop`."""

    def answer_all(self, requests: Sequence[Request], stop: threading.Event) -> list[Response]:
        """In the order of the requests."""
        responses = dict(self.answer(requests, stop))
        return [responses[index] for index in range(len(requests))]

    def serve(
        self, waiting: deque[tuple[Key, Request]], stop: threading.Event
    ) -> Iterator[tuple[Key, Response]]:
        """Empty a queue that the caller may add to after each response.

        What is waiting makes one batch, so that batches depend on the design and not on timing.
        """
        while waiting:
            if stop.is_set():
                raise CancelledError
            keys, requests = zip(*waiting, strict=True)
            waiting.clear()
            yield from ((keys[index], response) for index, response in self.answer(requests, stop))

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """What a Methods section says of the subject. It may not change within a run."""

    def conditions(self) -> dict[str, Any]:
        """How it is running this time: devices, threads and the like."""
        return {}

    def check(self, longest: Request, must_fit: bool, stop: threading.Event) -> None:  # noqa: B027 - optional
        """Before a run: raise PuzzleboxError if requests like this one cannot be answered."""

    def make_room(self, longest: Request, sessions: int, on_notice: OnNotice) -> None:  # noqa: B027 - optional
        """Before a run: size any cache. `on_notice` hears whenever its conditions have to change."""

    def open_eyes(self, files: PictureFiles, sample: Picture, stop: threading.Event) -> None:  # noqa: B027 - optional
        """Before a run that shows pictures: raise PuzzleboxError if it cannot see this one."""

    def start_afresh(self) -> None:  # noqa: B027 - optional
        """Empty any cache."""

    def close(self) -> None:  # noqa: B027 - optional
        """Free memory and connections."""


class StreamingSubject(Subject):
    """Takes up each waiting request as soon as it has room, and not a batch at a time."""

    @abstractmethod
    def serve(
        self, waiting: deque[tuple[Key, Request]], stop: threading.Event
    ) -> Iterator[tuple[Key, Response]]: ...

    def answer(
        self, requests: Sequence[Request], stop: threading.Event
    ) -> Iterator[tuple[int, Response]]:
        return self.serve(deque(enumerate(requests)), stop)
