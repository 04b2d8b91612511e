"""Arrays of dots, in classes that each keep one cue from standing in for number.

No class can remove every cue, since total area is number times the size of an element. So each
array carries its measured cues, for `cues` to tally.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from random import Random

import numpy as np

from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.core.stimuli.pictures.shapes import COLOURS, SHAPES, percent_of_picture
from puzzlebox.core.trials.drawings import SIDE, Element, shapes_picture

CLASSES = {
    "equal-size": "Equal size",
    "equal-area": "Equal area",
    "random-size": "Random size",
    "equal-density": "Equal area and density",
    "size-shape": "Size and shape",
    "size-shape-colour": "Size, shape and colour",
}
MOST_ELEMENTS = 12
GAP = 8  # pixels between elements, and to the edge
DOT_RADII = (18, 26)  # in the class of equal size
EQUAL_AREAS = (0.025, 0.032)  # shares of the picture
RANDOM_AREAS = (0.02, 0.06)
_ANGLES = np.linspace(0, 2 * math.pi, 360, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def arrays(array_class: str, amounts: Sequence[int], draw: Random) -> list[PictureEntry]:
    """Whatever the class holds equal is equal among all of these."""
    dot_area = math.pi * draw.uniform(*DOT_RADII) ** 2
    total = draw.uniform(*EQUAL_AREAS) * SIDE**2
    made = []
    for amount in amounts:
        if array_class == "equal-size":
            areas = [dot_area] * amount
        elif array_class in ("equal-area", "equal-density"):
            areas = [total / amount] * amount
        else:
            weights = [draw.uniform(0.5, 1.5) ** 2 for _ in range(amount)]
            own_total = draw.uniform(*RANDOM_AREAS) * SIDE**2
            areas = [own_total * weight / sum(weights) for weight in weights]
        loose = [_element(array_class, area, draw) for area in areas]
        if array_class == "equal-density":
            elements = _spread_over(loose, amount * total, draw)
        else:
            elements = _scattered(loose, draw)
        tags = (str(amount), CLASSES[array_class].lower().replace(",", ""))
        made.append(PictureEntry(str(amount), shapes_picture(elements), tags, _cues(elements)))
    return made


def _element(array_class: str, area: float, draw: Random) -> Element:
    shape = draw.choice(list(SHAPES)) if array_class.startswith("size-shape") else "circle"
    colour = draw.choice(list(COLOURS)) if array_class == "size-shape-colour" else "black"
    return Element(shape, colour, 0, 0, math.sqrt(area / math.pi))


def _reach(element: Element) -> float:
    return element.radius * SHAPES[element.shape].reach


def _are_apart(one: Element, other: Element) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) >= _reach(one) + _reach(other) + GAP


def _scattered(loose: Sequence[Element], draw: Random) -> list[Element]:
    """Each anywhere that it has room, the largest first. A dead end starts again."""
    waiting = sorted(loose, key=_reach, reverse=True)
    placed: list[Element] = []
    misses = 0
    while len(placed) < len(waiting):
        element = waiting[len(placed)]
        edge = _reach(element) + GAP
        element = element._replace(
            x=draw.uniform(edge, SIDE - edge), y=draw.uniform(edge, SIDE - edge)
        )
        if all(_are_apart(element, other) for other in placed):
            placed.append(element)
        elif (misses := misses + 1) % 200 == 0:
            placed = []
    return placed


def _spread_over(loose: Sequence[Element], wanted: float, draw: Random) -> list[Element]:
    """Equal dots, moved together or apart until the area that encloses them is as wanted."""
    edge = _reach(loose[0]) + GAP
    while True:
        dots = _scattered(loose, draw)
        if len(dots) == 1:
            return dots
        # With their places scaled by s, that area is s² * centres + s * rim + one_dot.
        one_dot = spread(dots[:1])
        centres = spread([dot._replace(radius=0) for dot in dots])
        rim = spread(dots) - centres - one_dot
        rest = wanted - one_dot
        scale = 2 * rest / (rim + math.sqrt(rim**2 + 4 * centres * rest))
        xs, ys = [dot.x * scale for dot in dots], [dot.y * scale for dot in dots]
        room = [SIDE - 2 * edge - (max(places) - min(places)) for places in (xs, ys)]
        left, top = (edge + draw.random() * spare for spare in room)
        moved = [
            dot._replace(x=left + x - min(xs), y=top + y - min(ys))
            for dot, x, y in zip(dots, xs, ys, strict=True)
        ]
        if min(room) >= 0 and all(_are_apart(*pair) for pair in combinations(moved, 2)):
            return moved


def spread(elements: Sequence[Element]) -> float:
    """The area inside a band stretched around them, each taken as a circle: their convex hull."""
    places = np.array([(one.x, one.y) for one in elements])
    radii = np.array([[one.radius] for one in elements])
    reach = ((places - places[0]) @ _DIRECTIONS + radii).max(axis=0)  # in each direction
    step = _ANGLES[1]
    sides = (np.roll(reach, 1) + np.roll(reach, -1) - 2 * reach * math.cos(step)) / math.sin(step)
    return float(reach @ sides / 2)


def _cues(elements: Sequence[Element]) -> dict[str, float]:
    area = sum(math.pi * one.radius**2 for one in elements)
    enclosed = spread(elements) if len(elements) > 1 else area
    return {
        "amount": len(elements),
        "area": percent_of_picture(area),
        "element_size": percent_of_picture(area / len(elements)),
        "contour": round(sum(one.radius * SHAPES[one.shape].perimeter for one in elements)),
        "spread": percent_of_picture(enclosed),
        "density": float(f"{len(elements) * SIDE**2 / enclosed:.4g}"),
    }
