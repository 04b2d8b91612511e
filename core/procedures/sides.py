"""Counterbalancing: which side the correct option takes, and rounds of every kind of trial."""

from collections.abc import Sequence
from itertools import chain
from random import Random
from typing import TypeVar

from puzzlebox.core.procedures import schedules

T = TypeVar("T")


def on_side(side: int, correct: T, other: T) -> tuple[T, T]:
    """The two in the order shown, with the correct one on `side` (0 is first)."""
    return (other, correct) if side else (correct, other)


def with_sides(order: Sequence[T], draw: Random) -> list[tuple[T, int]]:
    """Each kind of trial as often on one side as the other, and at most three on a side in a row."""
    return list(zip(order, schedules.balanced_sides(order, 3, draw), strict=True))


def cycled(kinds: Sequence[T], count: int, draw: Random) -> list[T]:
    """`count` trials, in shuffled rounds of every kind."""
    rounds = (draw.sample(kinds, len(kinds)) for _ in range(-(-count // len(kinds))))
    return list(chain.from_iterable(rounds))[:count]
