"""The settings for making up a set of pictures. The same ones always give the same pictures."""

from dataclasses import replace
from random import Random
from typing import Self

from pydantic import model_validator

from puzzlebox.core.stimuli.pictures.arrays import CLASSES, MOST_ELEMENTS, arrays
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.core.stimuli.pictures.shapes import coloured_shapes
from puzzlebox.models.base.settings import Settings, setting

SHAPE_KINDS = {"shapes": "Coloured shapes", "nested": "Shapes within shapes"}
OF_SHAPES = ("kind", tuple(SHAPE_KINDS))
OF_DOTS = ("kind", "dots")


class PictureRecipe(Settings):
    kind: str = setting("shapes", "Kind", choices={**SHAPE_KINDS, "dots": "Arrays of dots"})
    count: int = setting(8, "How many", limits=(1, 2000), shown_if=OF_SHAPES)
    equal_areas: bool = setting(True, "Give them all the same area", shown_if=OF_SHAPES)
    array_class: str = setting("equal-area", "Class", choices=CLASSES, shown_if=OF_DOTS)
    fewest: int = setting(1, "Numbers from", limits=(1, MOST_ELEMENTS), shown_if=OF_DOTS)
    most: int = setting(4, "Numbers to", limits=(1, MOST_ELEMENTS), shown_if=OF_DOTS)
    each: int = setting(5, "Of each number", limits=(1, 200), shown_if=OF_DOTS)
    seed: int = setting(1, "Seed", "The same seed gives the same pictures.", limits=(0, 2**31 - 1))

    @model_validator(mode="after")
    def has_numbers(self) -> Self:
        if self.fewest > self.most:
            raise ValueError("The numbers must not end before they start.")
        return self

    @property
    def title(self) -> str:
        return (
            f"Dots, {self.label('array_class')}" if self.kind == "dots" else SHAPE_KINDS[self.kind]
        )

    def make(self) -> list[PictureEntry]:
        draw = Random(self.seed)
        if self.kind != "dots":
            return coloured_shapes(self.count, self.kind == "nested", self.equal_areas, draw)
        amounts = [n for n in range(self.fewest, self.most + 1) for _ in range(self.each)]
        return [
            replace(entry, name=f"dots-{entry.name}-{number % self.each + 1}")
            for number, entry in enumerate(arrays(self.array_class, amounts, draw))
        ]
