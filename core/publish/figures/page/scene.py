"""A page as plain shapes, with y running down. Each text knows where it lies and what it is of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from PIL.Image import Image

from puzzlebox.core.publish.figures.page.typeface import LEADING, POINT, Typeface

Point = tuple[float, float]
Align = Literal["left", "center", "right"]
SHARES = {"left": 0, "top": 0, "center": 0.5, "right": 1, "bottom": 1}
ASCENT, DESCENT = 0.72, 0.2  # of the ink, in sizes of the type
HAIRLINE = 0.5  # points; the least that any of the journals allows


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Sequence[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def corners(self) -> list[Point]:
        left, top, right, bottom = self
        return [(left, top), (right, top), (right, bottom), (left, bottom)]

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def has(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def meets(self, other: "Box") -> bool:
        is_beside = self.right <= other.left or other.right <= self.left
        return not (is_beside or self.bottom <= other.top or other.bottom <= self.top)


class Thing(NamedTuple):
    """What can be selected and edited."""

    kind: Literal["page", "panel", "x", "y", "legend", "group", "text", "brackets"]
    panel: int = 0
    name: str = ""  # a group's variable, or a text's slot
    level: str = ""


PAGE = Thing("page")


@dataclass(frozen=True)
class Text:
    """One line."""

    at: Point  # on its baseline, where it is aligned
    start: Point  # of its baseline
    text: str
    points: float
    bold: bool
    align: Align
    angle: float
    colour: str
    outline: Sequence[Point]
    thing: Thing
    room: Box | None  # that it should keep within


@dataclass(frozen=True)
class Patches:
    polygons: Sequence[Sequence[Point]]
    fill: str | Sequence[str]
    edge: str = "none"
    line_points: float = HAIRLINE
    hatching: str = ""
    clip: Box | None = None


@dataclass(frozen=True)
class Strokes:
    lines: Sequence[Sequence[Point]]
    colour: str | Sequence[str] = "black"
    line_points: float = HAIRLINE
    dashes: Sequence[float] = ()
    clip: Box | None = None


@dataclass(frozen=True)
class Markers:
    at: Sequence[Point]
    marker: str
    points: float
    fill: str
    edge: str = "none"
    line_points: float = 0


@dataclass(frozen=True)
class Raster:
    image: Image
    box: Box


Shape = Text | Patches | Strokes | Markers | Raster


@dataclass
class Scene:
    face: Typeface
    width: float
    height: float = 0
    shapes: list[Shape] = field(default_factory=list)  # from the back
    spots: list[tuple[Box, Thing]] = field(default_factory=list)  # where a click selects something
    panels: dict[int, Box] = field(default_factory=dict)
    plots: dict[int, list[Box]] = field(default_factory=dict)  # of each panel that is a chart
    # The room across for each bar or point of a panel, in the plot where that is least.
    pitches: dict[int, float] = field(default_factory=dict)
    remarks: list[tuple[str, Thing]] = field(default_factory=list)  # faults that drawing came upon

    def add(self, *shapes: Shape) -> None:
        self.shapes += shapes

    def thing_at(self, x: float, y: float) -> Thing:
        """The smallest that is there."""
        found = [(box.width * box.height, thing) for box, thing in self.spots if box.has(x, y)]
        return min(found)[1] if found else PAGE

    def write(
        self,
        lines: Sequence[str],
        at: Point,
        thing: Thing,
        align: Align = "left",
        hang: Literal["top", "center", "bottom"] = "top",
        *,
        angle: float = 0,
        bold: bool = False,
        points: float = 0,
        colour: str = "black",
        room: Box | None = None,
    ) -> None:
        """`align` and `hang` say which point of the block is `at`, before it is turned about that."""
        points = points or self.face.points
        em, cos, sin = points * POINT, math.cos(math.radians(angle)), math.sin(math.radians(angle))

        def turned(along: float, down: float) -> Point:
            return at[0] + along * cos + down * sin, at[1] - along * sin + down * cos

        outlines = []
        for number, line in enumerate(lines):
            if not line.strip():
                continue
            middle = (number + 0.5 - SHARES[hang] * len(lines)) * em * LEADING
            baseline = middle + ASCENT * em / 2
            width = self.face.width(line, bold) * points / self.face.points
            start = -SHARES[align] * width
            box = Box(start, baseline - ASCENT * em, start + width, baseline + DESCENT * em)
            outline = [turned(*corner) for corner in box.corners]
            own_room = room or self.panels.get(thing.panel)
            self.add(
                Text(
                    turned(0, baseline),
                    turned(start, baseline),
                    line,
                    points,
                    bold,
                    align,
                    angle,
                    colour,
                    outline,
                    thing,
                    own_room,
                )
            )
            outlines += outline
        if outlines:
            self.spots.append((Box.around(outlines).grown(0.3), thing))
