"""Counterbalancing: which side the correct option takes, and rounds of every kind of trial."""

from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random
from typing import TypeVar

from puzzlebox.core.procedures import schedules
from puzzlebox.core.procedures.fair_sides import Kind, fair_sides

T = TypeVar("T")
MOST_OWED = 2  # stays that one stretch makes up for the ones before it


def on_side(side: int, correct: T, other: T) -> tuple[T, T]:
    """The two in the order shown, with the correct one on `side` (0 is first)."""
    return (other, correct) if side else (correct, other)


class SideSeries:
    """A session's sides. It knows those really given, so a stretch may be cut short at any trial."""

    def __init__(self, options: int = 2, earlier: bool = False) -> None:
        """`earlier` deals them as format 1 did, for the experiments and runs that it saved."""
        self._options = options
        self._earlier = earlier
        self._given: list[int] = []
        self._stays_owed = 0.0

    def plan(self, kinds: Sequence[Kind], limit: int, draw: Random) -> list[int]:
        """The next trials' sides. Tell `give` of each as its trial is given."""
        transitions = len(kinds) - (not self._given)
        stays = transitions / self._options + max(min(self._stays_owed, MOST_OWED), -MOST_OWED)
        return fair_sides(kinds, self._options, limit, stays, self._given[-max(limit, 1) :], draw)

    def give(self, side: int) -> None:
        if self._given:
            self._stays_owed += 1 / self._options - (side == self._given[-1])
        self._given.append(side)

    def deal(self, order: Sequence[T], draw: Random, limit: int = 3) -> Iterator[tuple[T, int]]:
        """Each kind of trial with its side, which it takes as often as any other."""
        if self._earlier:
            sides = schedules.balanced_sides(order, limit, draw)
        else:
            sides = self.plan([(kind,) for kind in order], limit, draw)
        for kind, side in zip(order, sides, strict=True):
            self.give(side)
            yield kind, side


def cycled(kinds: Sequence[T], count: int, draw: Random) -> list[T]:
    """`count` trials, in shuffled rounds of every kind."""
    rounds = (draw.sample(kinds, len(kinds)) for _ in range(-(-count // len(kinds))))
    return list(chain.from_iterable(rounds))[:count]
