"""Trial orders and sides under the usual constraints of an animal lab."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby
from random import Random
from typing import TypeVar

from puzzlebox.models.base.errors import PuzzleboxError

T = TypeVar("T", bound=Hashable)
SHUFFLES = 100  # plain shuffles are unbiased, so they are tried before anything cleverer


def longest_run(sequence: Sequence[Hashable]) -> int:
    return max((len(list(run)) for _, run in groupby(sequence)), default=0)


def mixed_order(trials: Sequence[T], limit: int, draw: Random, before: Sequence[T] = ()) -> list[T]:
    """The trials shuffled, with at most `limit` alike in a row (0: no limit), counting those `before`."""
    order, left = list(trials), Counter(trials)
    if limit and not _can_finish(left, None, 0, limit):
        raise PuzzleboxError(
            f"{max(left.values())} trials of one pair cannot be ordered with at most {limit} in a "
            "row. Add other pairs, present them in blocks, or lift the limit."
        )
    for _ in range(SHUFFLES):
        draw.shuffle(order)
        if not limit or longest_run([*before, *order]) <= limit:
            return order
    order = list(before)
    run = len(list(next(groupby(reversed(before)), (None, ()))[1]))
    while left.total():
        weights = {kind: count for kind, count in left.items() if count}
        while True:
            kind = draw.choices(list(weights), list(weights.values()))[0]
            length = run + 1 if order and order[-1] == kind else 1
            if length <= limit and _can_finish(left - Counter([kind]), kind, length, limit):
                break
            del weights[kind]
        order.append(kind)
        left[kind] -= 1
        run = length
    return order[len(before) :]


def _can_finish(left: Counter[T], last: T | None, run: int, limit: int) -> bool:
    """Whether the other trials are enough to break up each kind's runs."""
    total = left.total()
    return all(
        count <= limit * (total - count + 1) - (run if kind == last else 0)
        for kind, count in left.items()
    )


def balanced_sides(order: Sequence[T], limit: int, draw: Random) -> list[int]:
    """The correct side (0 or 1) of each trial, equally often for each kind of trial and overall.

    At most `limit` trials in a row have the same side; it must be 0 (no limit) or at least 2.
    """
    positions: dict[T, list[int]] = defaultdict(list)
    for position, kind in enumerate(order):
        positions[kind].append(position)
    couples = _couples(list(positions.values()), draw)
    sides = _opposite_sides(len(order), [couples], draw)
    if not limit or _break_runs(sides, couples, limit, draw):
        return sides
    # Giving trials 1 and 2, 3 and 4... opposite sides as well allows no run over two. It always
    # works, since two ways of coupling the same trials never form a ring of odd length.
    neighbours = [(n, n + 1) for n in range(0, len(order) - 1, 2)]
    return _opposite_sides(len(order), [couples, neighbours], draw)


def _break_runs(sides: list[int], couples: list[tuple[int, int]], limit: int, draw: Random) -> bool:
    """Flip a random trial of each long run, and its partner. False if that does not settle."""
    partners = dict(couples) | {other: one for one, other in couples}
    suspects = list(range(len(sides)))
    for _ in range(SHUFFLES * len(sides) + 1):
        if not suspects:
            return True
        start = suspects.pop()
        if (
            sum(window := sides[start : start + limit + 1]) in (0, limit + 1)
            and len(window) > limit
        ):
            flipped = start + draw.randrange(limit + 1)
            for position in {flipped, partners.get(flipped, flipped)}:
                sides[position] ^= 1
                suspects += range(max(position - limit, 0), position + 1)
    return False


def _couples(groups: list[list[int]], draw: Random) -> list[tuple[int, int]]:
    """Each group's members coupled at random, and the odd ones out coupled with each other."""
    paired, odd = [], []
    for group in groups:
        members = draw.sample(group, len(group))
        if len(members) % 2:
            odd.append(members.pop())
        paired += members
    paired += draw.sample(odd, len(odd))
    return list(zip(paired[::2], paired[1::2], strict=False))


def _opposite_sides(count: int, couplings: list[list[tuple[int, int]]], draw: Random) -> list[int]:
    partners: list[list[int]] = [[] for _ in range(count)]
    for one, other in (couple for couples in couplings for couple in couples):
        partners[one].append(other)
        partners[other].append(one)
    sides: dict[int, int] = {}
    for start in range(count):
        waiting = [] if start in sides else [(start, draw.getrandbits(1))]
        while waiting:
            position, side = waiting.pop()
            sides[position] = side
            waiting += [
                (partner, 1 - side) for partner in partners[position] if partner not in sides
            ]
    return [sides[position] for position in range(count)]
