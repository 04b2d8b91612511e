"""Where the right option stands, in an order that gives nothing away.

Balance and a limit on runs are not enough. With at most three in a row, a shuffled order changes
side on 62% of trials, so a subject that reads no word beats chance by leaving the side that has just
won. Here the side stays as often as it would by chance: on half of the trials with two options.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from random import Random

from puzzlebox.models.base.errors import PuzzleboxError

LEAST_LIMIT = 3  # with runs of at most two, only the fixed pattern LLRR stays half of the time
TRIES = 40  # for each trial, at staying often enough. Some orders, balanced in twos, never can
Kind = tuple[Hashable, ...]  # from general to particular, such as (trial type, row of its table)


def fair_sides(
    kinds: Sequence[Kind],
    options: int,
    limit: int,
    stays: float,
    before: Sequence[int],
    draw: Random,
) -> list[int]:
    """Each trial's side, from 0. Every kind takes every side equally often, as far as it divides.

    At most `limit` in a row are alike (0: no limit), counting those `before`, and about `stays` of
    the trials have the side of the one before them.
    """
    order = _Order(before, len(kinds), limit)
    groups = [[len(before) + n for n in group] for group in _groups(kinds, options, draw)]
    group_of = {trial: group for group in groups for trial in group}
    for group in groups:
        order.put(group, draw.sample(range(options), len(group)))
    for _ in range(100 * TRIES * len(kinds)):
        if not order.overruns:
            break
        last = next(reversed(order.overruns))
        group = group_of[draw.randint(max(last - limit, len(before)), last)]
        order.put(group, draw.sample(range(options), len(group)))
    if order.overruns:
        raise PuzzleboxError(f"The sides cannot be balanced with at most {limit} in a row.")
    wanted = stays + draw.uniform(-0.5, 0.5)  # or the search would always stop on the near side
    for _ in range(TRIES * len(kinds)):
        gap = abs(order.stays - wanted)
        if gap <= 1:
            break
        group = draw.choice(groups)
        previous = order.put(group, draw.sample(range(options), len(group)))
        if order.overruns or abs(order.stays - wanted) > gap:
            order.put(group, previous)
    return order.sides[len(before) :]


def _groups(kinds: Sequence[Kind], size: int, draw: Random) -> list[list[int]]:
    """Trials that take different sides. Those left over in a kind join their nearest relatives."""
    groups = []
    left = draw.sample(range(len(kinds)), len(kinds))
    for depth in range(max(map(len, kinds), default=0), -1, -1):
        filling: dict[Kind, list[int]] = defaultdict(list)
        for trial in left:
            kind = kinds[trial][:depth]
            filling[kind].append(trial)
            if len(filling[kind]) == size:
                groups.append(filling.pop(kind))
        left = [trial for group in filling.values() for trial in group]
    return [*groups, left] if left else groups


class _Order:
    """Sides that can be changed, with a running count of their stays and their overlong runs."""

    def __init__(self, before: Sequence[int], count: int, limit: int) -> None:
        self.sides = [*before, *range(-1, -1 - count, -1)]  # all different until they are put
        self.stays = 0
        self.overruns: dict[int, None] = {}  # the trials that take a run past the limit
        self._limit = limit

    def put(self, trials: Sequence[int], sides: Sequence[int]) -> list[int]:
        """Returns the sides that they had."""
        previous = [self.sides[trial] for trial in trials]
        for trial, side in zip(trials, sides, strict=True):
            self.stays -= self._neighbours_alike(trial)
            self.sides[trial] = side
            self.stays += self._neighbours_alike(trial)
            if self._limit:
                self._find_overruns(trial)
        return previous

    def _neighbours_alike(self, trial: int) -> int:
        return self.sides[max(trial - 1, 0) : trial + 2].count(self.sides[trial]) - 1

    def _find_overruns(self, changed: int) -> None:
        limit = self._limit
        for last in range(max(changed, limit), min(changed + limit + 1, len(self.sides))):
            if self.sides[last - limit : last].count(self.sides[last]) == limit:
                self.overruns[last] = None
            else:
                self.overruns.pop(last, None)
