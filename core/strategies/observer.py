"""What a simulated subject carries from one trial to the next."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

from puzzlebox.core.trials.formats import choice_among
from puzzlebox.models.protocol.display import Display, Pairing, Statement
from puzzlebox.models.protocol.history import NO_HISTORY, Exchange
from puzzlebox.models.protocol.request import Request

Quantity = Any  # a number; or when fitting, an array with one number for each candidate setting


class Observer:
    """Takes in earlier trials and stated premises one at a time."""

    def experience(self, past: Exchange) -> None:
        raise NotImplementedError

    def read(self, display: Display) -> None:
        """A stated premise counts as one rewarded trial."""
        for greater, lesser, _ in display.statements:
            self.be_told(_as_trial(greater, lesser))
        for pairing in display.pairings:
            self.watch(pairing)

    def watch(self, pairing: Pairing) -> None:
        """Most learn nothing from what needs no choice."""

    def be_told(self, premise: Exchange) -> None:
        self.experience(premise)


@lru_cache(maxsize=1024)
def _as_trial(greater: str, lesser: str) -> Exchange:
    return Exchange(
        (), "", answer_format=choice_among(greater, lesser), choice=greater, reinforced=True
    )


Kept = TypeVar("Kept", bound=Observer)


class Follower(Generic[Kept]):
    """Keeps an observer in step with a stream of requests, starting afresh only when it has to."""

    def __init__(self, new_observer: Callable[[], Kept]) -> None:
        self._new_observer = new_observer
        self._observer = new_observer()
        self._history = NO_HISTORY
        self._told: tuple[Statement | Pairing, ...] = ()  # read since the end of that history

    def observer_for(self, request: Request) -> Kept:
        told = request.display.told
        if request.history is self._history and told == self._told:
            return self._observer
        unseen = request.history.since(self._history)
        if unseen is None or (self._told and not self._was_kept(unseen)):
            self._observer = self._new_observer()
            self._told = ()
            unseen = list(request.history)
        for past in unseen:
            if not self._told:
                self._observer.read(past.display)
            self._told = ()
            self._observer.experience(past)
        self._observer.read(request.display)
        self._history = request.history
        self._told = told
        return self._observer

    def _was_kept(self, unseen: Sequence[Exchange]) -> bool:
        """Whether what was last read belongs to the next trial of the history."""
        return bool(unseen) and unseen[0].display.told == self._told
