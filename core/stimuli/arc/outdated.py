"""Variants whose original has been edited since they were made."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.arc.variation import DONE, SAME_COLOURS, Change, Variation
from puzzlebox.core.trials.grids.grid import LARGEST_SIDE
from puzzlebox.models.base.errors import PuzzleboxError

# The control copies of format 1 have no recipe and no digest, but only these four changes.
EARLIER = {
    "rotated": {"rotation": 1},
    "mirrored": {"reflection": "across"},
    "transposed": {"reflection": "diagonal"},
}


def _colours_between(original: Task, copy: Task) -> tuple[int, ...]:
    """What each colour first became. Those that the original lacks take the colours left over."""
    became: dict[int, int] = {}
    for before, after in zip(original.grids, copy.grids, strict=False):
        for rows in zip(before, after, strict=False):
            for old, new in zip(*rows, strict=False):
                if old not in became and new not in became.values():
                    became[old] = new
    left_over = (colour for colour in SAME_COLOURS if colour not in became.values())
    return tuple(became[old] if old in became else next(left_over) for old in SAME_COLOURS)


def _variation_of(variant: Task, original: Task) -> Variation | None:
    """None for a variant from a file that does not say how it was made."""
    if variant.recipe:
        try:
            return Variation.model_validate_json(variant.recipe)
        except ValidationError:
            return None
    if variant.change == DONE[Change.COLOURS]:
        return Variation(colours=_colours_between(original, variant))
    return Variation.model_validate(EARLIER[variant.change]) if variant.change in EARLIER else None


def is_outdated(variant: Task, original: Task) -> bool:
    if variant.made_from:
        return variant.made_from != original.digest
    variation = _variation_of(variant, original)
    return variation is not None and variation.of_task(original, "").pairs != variant.pairs


def outdated_among(tasks: Sequence[Task]) -> list[Task]:
    originals = {task.name: task for task in tasks}
    return [
        task
        for task in tasks
        if task.original in originals and is_outdated(task, originals[task.original])
    ]


def made_again(variant: Task, original: Task) -> Task:
    """From the original as it now is, by the same changes."""
    variation = _variation_of(variant, original)
    if variation is None:
        raise PuzzleboxError(f"“{variant.name}” does not say how it was made. Remove it instead.")
    new = variation.of_task(original, variant.name)
    if new.longest_side > LARGEST_SIDE:
        raise PuzzleboxError(
            f"“{variant.name}” would now be over {LARGEST_SIDE} cells long. Remove it instead."
        )
    return replace(new, notes=variant.notes, change=variant.change)
