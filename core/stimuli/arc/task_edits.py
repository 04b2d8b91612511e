"""Operations on a whole task. Pairs are numbered together, training pairs first."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from puzzlebox.core.stimuli.arc.task import MOST_PAIRS, Pair, Task
from puzzlebox.core.trials.grids.grid import Grid, blank, shape
from puzzlebox.models.base.errors import PuzzleboxError

Side = Literal["input", "output"]


def new_task(name: str = "New task") -> Task:
    empty = Pair(blank(5, 5), None)
    return Task(name, (empty, empty), (empty,))


def _with_pairs(task: Task, pairs: Sequence[Pair], training: int) -> Task:
    if not 0 < training < len(pairs):
        raise PuzzleboxError("A task needs at least one training pair and one test pair.")
    if len(pairs) > MOST_PAIRS:
        raise PuzzleboxError(f"A task can have at most {MOST_PAIRS} pairs.")
    return replace(task, train=tuple(pairs[:training]), test=tuple(pairs[training:]))


def _is_untouched(pair: Pair) -> bool:
    return pair.output is None and not any(map(any, pair.input))


def with_grid(task: Task, index: int, side: Side, grid: Grid) -> Task:
    """When an input is resized, the untouched pairs after it that had its size follow it."""
    pairs = list(task.pairs)
    old = pairs[index]
    pairs[index] = Pair(grid, old.output) if side == "input" else Pair(old.input, grid)
    for later in range(index + 1, len(pairs)):
        if _is_untouched(pairs[later]) and shape(pairs[later].input) == shape(old.input):
            pairs[later] = Pair(blank(*shape(pairs[index].input)), None)
    return _with_pairs(task, pairs, len(task.train))


def output_to_draw_on(task: Task, index: int) -> Grid:
    """A missing output has the size of its input, unless the others share a size of their own."""
    pair = task.pairs[index]
    drawn = [(shape(one.input), shape(one.output)) for one in task.pairs if one.output]
    outputs = {output for _, output in drawn}
    has_own_size = len(outputs) == 1 and any(given != output for given, output in drawn)
    return pair.output or blank(*(outputs.pop() if has_own_size else shape(pair.input)))


def add_pair(task: Task, test: bool) -> tuple[Task, int]:
    """The new task, and the new pair's number. The functions below return the same."""
    last = len(task.pairs if test else task.train) - 1
    nearest_first = (*task.pairs[last::-1], *task.pairs[last + 1 :])
    neighbour = next((pair for pair in nearest_first if not _is_untouched(pair)), task.pairs[last])
    return _insert_after(task, last, Pair(blank(*shape(neighbour.input)), None))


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
