"""Exactly how a variant differs from its original, so that it can be made again."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.task import Pair, Task
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.core.trials.grids.objects import background_of

SAME_COLOURS = tuple(range(10))
NO_MARGINS = (0, 0, 0, 0)
REFLECTIONS = {"across": edits.mirrored, "down": edits.upside_down, "diagonal": edits.transposed}
Margin = Annotated[int, Field(ge=0, le=9)]


class Change(StrEnum):
    COLOURS = "colours"
    ROTATION = "rotation"
    REFLECTION = "reflection"
    SCALING = "scaling"
    PADDING = "padding"
    ORDER = "order"


DONE = {  # as a variant's `change` and the results say it
    Change.COLOURS: "colours permuted",
    Change.ROTATION: "rotated",
    Change.REFLECTION: "mirrored",
    Change.SCALING: "scaled",
    Change.PADDING: "padded",
    Change.ORDER: "examples reordered",
}


class Variation(BaseModel, frozen=True, defer_build=True):
    """It has a field for each change, and is applied in their order."""

    colours: tuple[int, ...] = SAME_COLOURS  # what each colour becomes
    rotation: Literal[0, 1, 2, 3] = 0  # quarter turns clockwise
    reflection: Literal["", "across", "down", "diagonal"] = ""
    scaling: Literal[1, 2, 3] = 1
    padding: tuple[Margin, Margin, Margin, Margin] = NO_MARGINS  # top, right, bottom, left
    order: tuple[int, ...] = ()  # the original's training pairs, by number

    @model_validator(mode="after")
    def permutes_the_colours(self) -> Self:
        if tuple(sorted(self.colours)) != SAME_COLOURS:
            raise ValueError("Each colour must become a colour of its own.")
        return self

    @property
    def text(self) -> str:
        made = self.model_dump(exclude_defaults=True)
        return ", ".join(DONE[change] for change in Change if change in made)

    def of_grid(self, grid: Grid, background: int) -> Grid:
        if self.colours != SAME_COLOURS:
            grid = edits.recoloured(grid, dict(enumerate(self.colours)))
        for _ in range(self.rotation):
            grid = edits.rotated(grid)
        if self.reflection:
            grid = REFLECTIONS[self.reflection](grid)
        if self.scaling > 1:
            grid = edits.scaled(grid, self.scaling)
        if any(self.padding):
            grid = edits.padded(grid, self.padding, self.colours[background])
        return grid

    def of_task(self, task: Task, name: str) -> Task:
        """The original's notes are left behind, since they may name a colour or a direction."""
        background = background_of(*task.grids) if any(self.padding) else 0

        def changed(pair: Pair) -> Pair:
            output = self.of_grid(pair.output, background) if pair.output else None
            return Pair(self.of_grid(pair.input, background), output)

        numbers = range(len(task.train))  # there may be more or fewer than when it was first made
        order = dict.fromkeys(number for number in (*self.order, *numbers) if number in numbers)
        return Task(
            name,
            tuple(changed(task.train[number]) for number in order),
            tuple(map(changed, task.test)),
            priors=task.priors,
            original=task.name,
            change=self.text,
            recipe=self.model_dump_json(exclude_defaults=True),
            made_from=task.digest,
        )
