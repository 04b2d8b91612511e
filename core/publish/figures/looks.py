"""The names, order, colours, markers and patterns that the user has given to groups."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import Field

from puzzlebox.core.charts.chart import Level
from puzzlebox.core.charts.levels import OF_RUN
from puzzlebox.models.base.settings import Settings, setting

MARKERS = {
    "o": "Circle",
    "s": "Square",
    "v": "Triangle, down",
    "^": "Triangle, up",
    "D": "Diamond",
    "P": "Plus",
    "X": "Cross",
    "*": "Star",
}
HATCHINGS = {
    "solid": "Solid",
    "////": "Rising lines",
    "....": "Dots",
    "xxxx": "Crossed lines",
    "\\\\\\\\": "Falling lines",
    "----": "Level lines",
    "++++": "Squares",
    "oo": "Rings",
}
AUTOMATIC = {"": "Automatic"}


class Look(Settings):
    name: str | None = None
    colour: str = Field(default="", pattern="^(#[0-9a-fA-F]{6})?$")
    marker: str = setting("", "Marker", choices=AUTOMATIC | MARKERS)
    hatching: str = setting("", "Pattern", choices=AUTOMATIC | HATCHINGS)


class Looks(Settings):
    """Of one variable's levels, by their ids."""

    levels: dict[str, Look] = {}  # noqa: RUF012
    order: tuple[str, ...] = ()  # any that it lacks follow, in their own order

    def look_of(self, level: Level) -> Look:
        return self.levels.get(level.id, Look())

    def name_of(self, level: Level) -> str | None:
        """A subject's new name also holds once the figure has two of its runs."""
        subject, is_of_a_run, _ = level.id.partition(OF_RUN)
        name = self.look_of(level).name
        if name is None and is_of_a_run and (own := self.levels.get(subject, Look()).name):
            return own + level.text.removeprefix(subject)
        return name

    def place_of(self, level: Level) -> int:
        ids = (level.id, level.id.partition(OF_RUN)[0])
        return next((self.order.index(one) for one in ids if one in self.order), len(self.order))

    def with_look(self, level: Level, **changes: Any) -> "Looks":
        return self.changed(
            levels={**self.levels, level.id: self.look_of(level).changed(**changes)}
        )

    def in_order(self, levels: Iterable[Level]) -> "Looks":
        """Levels that only other figures have keep their places."""
        ids = [level.id for level in levels]
        whole = [*self.order, *(one for one in ids if one not in self.order)]
        moved = iter(ids)
        return self.changed(order=[next(moved) if one in ids else one for one in whole])


AllLooks = Mapping[str, Looks]  # by the variable's name
