"""What a simulated subject carries from one trial to the next."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from puzzlebox.models.protocol.subject import Exchange, Request, Shown

Value = Any  # a number; or when fitting, an array with one number for each candidate setting


class Observer:
    """Takes in earlier trials and stated premises one at a time."""

    def experience(self, past: Exchange) -> None:
        raise NotImplementedError

    def read(self, shown: Shown) -> None:
        """A stated premise counts as one rewarded trial."""
        for premise in shown.premises:
            self.experience(Exchange("", "", options=premise, choice=premise[0], rewarded=True))


M = TypeVar("M", bound=Observer)


class Follower(Generic[M]):
    """Keeps an observer in step with a stream of requests, starting afresh only when it has to."""

    def __init__(self, new_observer: Callable[[], M]) -> None:
        self._new_observer, self._observer = new_observer, new_observer()
        self._history: tuple[Exchange, ...] = ()
        self._read: Shown | None = None

    def observer_for(self, request: Request) -> M:
        history, known = request.history, len(self._history)
        stated = request.shown if request.shown.premises else None
        same_history = history is self._history or history == self._history
        if same_history and (stated and stated.premises) == (self._read and self._read.premises):
            return self._observer
        if self._read or history[:known] != self._history:
            self._observer, known = self._new_observer(), 0
        for past in history[known:]:
            self._observer.read(past.shown)
            self._observer.experience(past)
        self._observer.read(request.shown)
        self._history, self._read = history, stated
        return self._observer
