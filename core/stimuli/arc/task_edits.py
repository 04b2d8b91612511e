"""Operations on a whole task. Pairs are numbered together, training pairs first."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Literal

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.task import MOST_PAIRS, Pair, Task
from puzzlebox.core.trials.grids.grid import Grid, blank, shape
from puzzlebox.models.base.errors import PuzzleboxError

Side = Literal["input", "output"]
CHANGES = ("colours permuted", "rotated", "mirrored", "transposed")


def new_task(name: str = "New task") -> Task:
    empty = Pair(blank(5, 5), None)
    return Task(name, (empty, empty), (empty,))


def _with_pairs(task: Task, pairs: Sequence[Pair], training: int) -> Task:
    if not 0 < training < len(pairs):
        raise PuzzleboxError("A task needs at least one training pair and one test pair.")
    if len(pairs) > MOST_PAIRS:
        raise PuzzleboxError(f"A task can have at most {MOST_PAIRS} pairs.")
    return replace(task, train=tuple(pairs[:training]), test=tuple(pairs[training:]))


def with_grid(task: Task, index: int, side: Side, grid: Grid) -> Task:
    pairs, old = list(task.pairs), task.pairs[index]
    pairs[index] = Pair(grid, old.output) if side == "input" else Pair(old.input, grid)
    return _with_pairs(task, pairs, len(task.train))


def add_pair(task: Task, test: bool) -> tuple[Task, int]:
    """The new task, and the new pair's number. The functions below return the same."""
    last = len(task.pairs if test else task.train) - 1
    return _insert_after(task, last, Pair(blank(*shape(task.pairs[last].input)), None))


def duplicate_pair(task: Task, index: int) -> tuple[Task, int]:
    return _insert_after(task, index, task.pairs[index])


def _insert_after(task: Task, index: int, pair: Pair) -> tuple[Task, int]:
    pairs = [*task.pairs[: index + 1], pair, *task.pairs[index + 1 :]]
    return _with_pairs(task, pairs, len(task.train) + (index < len(task.train))), index + 1


def delete_pair(task: Task, index: int) -> tuple[Task, int]:
    pairs = task.pairs[:index] + task.pairs[index + 1 :]
    return _with_pairs(task, pairs, len(task.train) - (index < len(task.train))), max(index - 1, 0)


def move_pair(task: Task, index: int, step: Literal[-1, 1]) -> tuple[Task, int]:
    """One place along. Past the last training pair it becomes the first test pair, and back."""
    pairs, training, target = list(task.pairs), len(task.train), index + step
    if not 0 <= target < len(pairs):
        return task, index
    if (index < training) != (target < training):
        return _with_pairs(task, pairs, training - step), index
    pairs[index], pairs[target] = pairs[target], pairs[index]
    return _with_pairs(task, pairs, training), target


def control_copies(task: Task) -> list[Task]:
    """The same rule in another guise. A subject that only remembers the original fails these."""
    # Black is left alone, as it is usually the background. Every other colour changes.
    ring = Random(task.name).sample(range(1, 10), 9)
    colours = dict(zip(ring, ring[1:] + ring[:1], strict=True))
    changes: list[Callable[[Grid], Grid]] = [
        lambda grid: edits.recoloured(grid, colours),
        edits.rotated,
        edits.mirrored,
        edits.transposed,
    ]
    copies = []
    for name, change in zip(CHANGES, changes, strict=True):
        pairs = [Pair(change(p.input), change(p.output) if p.output else None) for p in task.pairs]
        copy = replace(task, name=f"{task.name} ({name})", original=task.name, change=name)
        copies.append(_with_pairs(copy, pairs, len(task.train)))
    return copies
