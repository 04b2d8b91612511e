"""Coloured shapes, as outlines and as items for an experiment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from random import Random

from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.core.trials.drawings import SIDE, Element, shapes_picture
from puzzlebox.models.base.errors import PuzzleboxError

Point = tuple[float, float]
COLOURS = {
    "red": "#DC1E1E",
    "blue": "#1E46DC",
    "green": "#14963C",
    "yellow": "#F0CD0A",
    "purple": "#8228B4",
    "orange": "#FA820A",
    "pink": "#FA82BE",
    "black": "#000000",
}
RADII = (80, 140)  # of an item, from the least to the most
INNER = 0.35  # of the radius of the shape around it


@dataclass(frozen=True)
class Shape:
    corners: Sequence[Point]

    @cached_property
    def outline(self) -> list[Point]:
        """Scaled to the area of a circle of radius 1."""
        sides = pairwise([*self.corners, self.corners[0]])
        area = abs(sum(a[0] * b[1] - b[0] * a[1] for a, b in sides)) / 2
        scale = math.sqrt(math.pi / area)
        return [(x * scale, y * scale) for x, y in self.corners]

    @cached_property
    def reach(self) -> float:
        return max(math.hypot(*point) for point in self.outline)

    @cached_property
    def perimeter(self) -> float:
        return sum(math.dist(a, b) for a, b in pairwise([*self.outline, self.outline[0]]))


def _around(radii: Sequence[float], turned: float = 0) -> Shape:
    """Corners at even angles, from the top."""
    angles = (2 * math.pi * (n + turned) / len(radii) for n in range(len(radii)))
    return Shape([(r * math.sin(a), -r * math.cos(a)) for r, a in zip(radii, angles, strict=True)])


_ARM = [(-1, -3), (1, -3), (1, -1)]
SHAPES = {
    "circle": _around([1] * 90),
    "square": _around([1] * 4, 0.5),
    "triangle": _around([1] * 3),
    "diamond": _around([1.5, 1] * 2),
    "star": _around([1, 0.5] * 5),
    "cross": Shape(
        [
            *_ARM,
            *((-y, x) for x, y in _ARM),
            *((-x, -y) for x, y in _ARM),
            *((y, -x) for x, y in _ARM),
        ]
    ),
    "hexagon": _around([1] * 6, 0.5),
    "bar": Shape([(-3, -1), (3, -1), (3, 1), (-3, 1)]),
}


def percent_of_picture(area: float) -> float:
    """To four digits, so that areas that were made equal compare as equal."""
    return float(f"{100 * area / SIDE**2:.4g}")


def coloured_shapes(
    count: int, nested: bool, equal_areas: bool, draw: Random
) -> list[PictureEntry]:
    """All different. The first eight differ from each other in both colour and shape."""
    colours = draw.sample(list(COLOURS), len(COLOURS))
    shapes = draw.sample(list(SHAPES), len(SHAPES))
    size = len(shapes)
    plain = [(colours[n % size], shapes[(n + n // size) % size]) for n in range(size * size)]
    most = len(plain) * (len(plain) - size if nested else 1)
    if count > most:
        advice = "" if nested else " Shapes within shapes give more."
        raise PuzzleboxError(
            f"This needs {count:,} different shapes, and there are {most:,}.{advice}"
        )
    unused_marks = {
        outer: [mark for mark in product(colours, shapes) if mark[0] != outer[0]]
        for outer in (plain[:count] if nested else ())
    }
    items = []
    for number in range(count):
        colour, shape = outer = plain[number % len(plain)]
        radius = draw.uniform(*RADII)  # drawn either way, so that later draws stay in step
        if equal_areas:
            radius = sum(RADII) / 2
        elements = [Element(shape, colour, SIDE / 2, SIDE / 2, radius)]
        if marks := unused_marks.get(outer):
            mark_colour, mark = marks.pop(draw.randrange(len(marks)))
            elements.append(Element(mark, mark_colour, SIDE / 2, SIDE / 2, radius * INNER))
        name = " with ".join(f"{one.colour} {one.shape}" for one in elements)
        features = {"area": percent_of_picture(math.pi * radius**2)}
        items.append(PictureEntry(name, shapes_picture(elements), (colour, shape), features))
    return items
