"""Seeded variants of a task: the same rule in another guise, which recall alone cannot solve."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from puzzlebox.core.stimuli.arc.files import MOST_TASKS
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.arc.variation import REFLECTIONS, SAME_COLOURS, Change, Variation
from puzzlebox.core.trials.grids.grid import LARGEST_SIDE
from puzzlebox.core.trials.grids.objects import BLACK
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress
from puzzlebox.models.base.units import count_text, some_text

USUAL_CHANGES = (Change.COLOURS, Change.ROTATION, Change.REFLECTION, Change.ORDER)
USUAL_SIDE = 30  # ARC's own limit
WIDEST_MARGIN = 2
TRIES = 200  # draws that give nothing new, after which a change is taken to be used up


@dataclass(frozen=True)
class Wanted:
    count: int  # of each task
    seed: int = 1
    changes: Collection[Change] = USUAL_CHANGES
    held: Collection[int] = (BLACK,)  # the colours that recolouring leaves alone
    together: bool = False  # whether each variant has every change, and not one of them

    def check(self, tasks: int) -> None:
        if not self.changes:
            raise PuzzleboxError("Choose at least one change.")
        if Change.COLOURS in self.changes and len(set(self.held)) > 8:
            raise PuzzleboxError("Recolouring needs at least two colours that are not held.")
        if (self.count + 1) * tasks > MOST_TASKS:
            raise PuzzleboxError(
                f"With their originals that would be {(self.count + 1) * tasks:,} tasks, and a set "
                f"can hold {MOST_TASKS:,}."
            )


class _Drawer:
    """Draws one task's variants, each unlike the original and unlike those before it."""

    def __init__(self, task: Task, wanted: Wanted) -> None:
        self._task = task
        self._random = Random(f"{wanted.seed}/{task.digest}")
        self._free = [colour for colour in SAME_COLOURS if colour not in wanted.held]
        self._used = {colour for grid in task.grids for row in grid for colour in row}
        self._longest = task.longest_side
        self._tried: set[str] = set()
        self._made = {(task.train, task.test)}

    def _colours(self) -> tuple[int, ...]:
        """Every colour that is not held becomes another."""
        ring = self._random.sample(self._free, len(self._free))
        following = dict(zip(ring, ring[1:] + ring[:1], strict=True))
        return tuple(following.get(colour, colour) for colour in SAME_COLOURS)

    def _variation(self, changes: Collection[Change]) -> Variation:
        """A change that this task does not allow is left out."""
        draw = self._random
        values: dict[str, Any] = {}
        if Change.COLOURS in changes and self._used.intersection(self._free):
            values["colours"] = self._colours()
        if Change.ROTATION in changes:
            values["rotation"] = draw.randint(1, 3)
        if Change.REFLECTION in changes:
            values["reflection"] = draw.choice(list(REFLECTIONS))
        if Change.SCALING in changes and 2 * self._longest <= LARGEST_SIDE:
            values["scaling"] = draw.randint(2, 3 if 3 * self._longest <= USUAL_SIDE else 2)
        room = LARGEST_SIDE - self._longest * values.get("scaling", 1)
        if Change.PADDING in changes and room >= 2 * WIDEST_MARGIN:
            values["padding"] = [draw.randint(0, WIDEST_MARGIN) for _ in range(4)]
        numbers = range(len(self._task.train))
        while Change.ORDER in changes and len(numbers) > 1 and "order" not in values:
            if (order := draw.sample(numbers, len(numbers))) != list(numbers):
                values["order"] = order
        return Variation(**values)

    def _is_untried(self, variation: Variation) -> bool:
        """Where the colours that the task lacks go makes no difference."""
        colours = [variation.colours[colour] for colour in sorted(self._used)]
        key = f"{colours} {variation.model_dump_json(exclude={'colours'})}"
        is_untried = key not in self._tried
        self._tried.add(key)
        return is_untried

    def another(self, changes: Sequence[Change], some: bool = False) -> Task | None:
        """With all of these changes, or with `some` of them."""
        for _ in range(TRIES):
            chosen = [change for change in changes if not some or self._random.random() < 0.5]
            if self._is_untried(variation := self._variation(chosen)):
                variant = variation.of_task(
                    self._task, f"{self._task.name}, variant {len(self._made)}"
                )
                if (variant.train, variant.test) not in self._made:
                    self._made.add((variant.train, variant.test))
                    return variant
        return None


def each_variant(task: Task, wanted: Wanted) -> Iterator[Task]:
    """The changes take turns. Once they are used up, mixtures of them follow."""
    drawer = _Drawer(task, wanted)
    changes = [change for change in Change if change in wanted.changes]
    turns = deque([changes] if wanted.together else [[change] for change in changes])
    while turns:
        turn = turns.popleft()
        if variant := drawer.another(turn):
            turns.append(turn)
            yield variant
    while not wanted.together and (variant := drawer.another(changes, some=True)):
        yield variant


def make_variants(
    tasks: Sequence[Task], wanted: Wanted, on_progress: OnProgress = ignore_progress
) -> dict[str, list[Task]]:
    """By the original's name. A task that is itself a variant gets none."""
    originals = [task for task in tasks if not task.original]
    if not originals:
        reason = "These are all variants already." if tasks else "There are no tasks."
        raise PuzzleboxError(f"{reason} Choose original tasks to make variants of.")
    wanted.check(len(originals))
    made: dict[str, list[Task]] = {}
    for done, task in enumerate(originals):
        made[task.name] = []
        for variant in islice(each_variant(task, wanted), wanted.count):
            on_progress(Progress("Making variants", done, len(originals)))
            made[task.name].append(variant)
    return made


def shortfall(made: dict[str, list[Task]], wanted: Wanted) -> str:
    short = [f"{name} ({len(own)})" for name, own in made.items() if len(own) < wanted.count]
    if not short:
        return ""
    return (
        f"These changes give fewer than {count_text(wanted.count, 'different variant')} of: "
        f"{some_text(short)}."
    )
