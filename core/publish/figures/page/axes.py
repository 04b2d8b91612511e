"""An axis' ticks and their labels, set so that they fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from puzzlebox.core.charts.chart import Axis
from puzzlebox.core.publish.figures.page.scene import Box, Scene, Strokes, Thing
from puzzlebox.core.publish.figures.page.typeface import Typeface

TICK = 0.7
GAP = 0.6  # between a tick and its label, and between that and the axis' label
LONGEST_TURNED = 32  # a label that is turned is wrapped to this, if there is room for its lines
SLANT = math.sqrt(1 / 2)


def share_along(axis: Axis, value: float) -> float:
    return (value - axis.limits[0]) / (axis.limits[1] - axis.limits[0])


def _is_of_numbers(axis: Axis) -> bool:
    return all(text.strip("0123456789.,−–") == "" for _, text in axis.ticks)


def _pitch(axis: Axis, places: Sequence[float], length: float) -> float:
    """Between the nearest two."""
    shares = sorted(share_along(axis, place) for place in places)
    return min((b - a for a, b in pairwise(shares)), default=1) * length


def _thinned(axis: Axis, length: float, needed: float) -> Sequence[tuple[float, str]]:
    """Of numbers, every second or third can go unnamed."""
    if not _is_of_numbers(axis):
        return axis.ticks
    every = math.ceil(needed / max(_pitch(axis, [at for at, _ in axis.ticks], length), 1e-3))
    places = [at for at, _ in axis.ticks]
    return axis.ticks[places.index(0) % every if 0 in places else 0 :: every]


def _thing(axis: Axis, place: float, whole: Thing) -> Thing:
    level = axis.levels.get(place)
    return Thing("group", whole.panel, level.variable, level.id) if level else whole


@dataclass(frozen=True)
class Ticks:
    axis: Axis
    labels: dict[float, list[str]]  # by place
    depth: float  # that they take, away from the plot
    angle: float = 0
    overhang: tuple[float, float] = (0, 0)  # past the plot's left and right

    def draw_below(self, scene: Scene, plot: Box, thing: Thing, with_labels: bool) -> None:
        xs = {at: plot.left + share_along(self.axis, at) * plot.width for at in self.labels}
        scene.add(Strokes([[(x, plot.bottom), (x, plot.bottom + TICK)] for x in xs.values()]))
        y = plot.bottom + TICK + GAP / 2
        if with_labels:
            for at, lines in self.labels.items():
                own = _thing(self.axis, at, thing)
                if self.angle:
                    drop = len(lines) * scene.face.line / 2 * math.cos(math.radians(self.angle))
                    scene.write(
                        lines,
                        (xs[at], y + drop + GAP / 2),
                        own,
                        "right",
                        "center",
                        angle=self.angle,
                    )
                else:
                    scene.write(lines, (xs[at], y), own, "center")
        depth = self.depth if with_labels else TICK
        scene.spots.append(
            (Box(plot.left, plot.bottom - 0.5, plot.right, plot.bottom + depth), thing)
        )

    def draw_beside(self, scene: Scene, plot: Box, thing: Thing, with_labels: bool) -> None:
        ys = {at: plot.bottom - share_along(self.axis, at) * plot.height for at in self.labels}
        scene.add(Strokes([[(plot.left - TICK, y), (plot.left, y)] for y in ys.values()]))
        if with_labels:
            for at, lines in self.labels.items():
                own = _thing(self.axis, at, thing)
                scene.write(lines, (plot.left - TICK - GAP, ys[at]), own, "right", "center")
        depth = self.depth if with_labels else TICK
        scene.spots.append((Box(plot.left - depth, plot.top, plot.left + 0.5, plot.bottom), thing))


def x_ticks(axis: Axis, length: float, face: Typeface) -> Ticks:
    """Level and wrapped between words if that fits, else slanted, and else upright."""
    space = 0.4 * face.em
    ticks = _thinned(axis, length, face.widest([text for _, text in axis.ticks]) + space)
    pitch = _pitch(axis, [at for at, _ in ticks], length)
    labels = {at: face.wrap(text, pitch - space) for at, text in ticks}
    widths = {at: face.widest(lines) for at, lines in labels.items()}
    xs = {at: share_along(axis, at) * length for at in labels}
    lines = max(map(len, labels.values()), default=0)
    fits = all(
        (widths[a] + widths[b]) / 2 + space <= abs(xs[b] - xs[a]) for a, b in pairwise(labels)
    )
    if fits and (lines <= 4 or len(labels) == 1):
        left = max((widths[at] / 2 - xs[at] for at in labels), default=0)
        right = max((xs[at] + widths[at] / 2 - length for at in labels), default=0)
        return Ticks(
            axis, labels, TICK + GAP / 2 + lines * face.line, 0, (max(left, 0), max(right, 0))
        )
    for angle, across in ((45, pitch * SLANT), (90, pitch)):
        most = max(int(across / face.line), 1)
        labels = {at: _in_lines(text, most, face) for at, text in ticks}
        widths = {at: face.widest(lines) for at, lines in labels.items()}
        reach = max(widths[at] * SLANT - xs[at] for at in labels) + most * face.line * SLANT / 2
        if angle == 45 and across >= face.line * 0.95 and reach < max(length / 4, 16):
            tallest = max(widths[at] + len(labels[at]) * face.line for at in labels)
            return Ticks(axis, labels, TICK + GAP + tallest * SLANT, 45, (max(reach, 0), 0))
    return Ticks(axis, labels, TICK + GAP + max(widths.values()), 90)


def _in_lines(text: str, most: int, face: Typeface) -> list[str]:
    room = float(LONGEST_TURNED)
    while len(lines := face.wrap(" ".join(text.split()), room)) > most:
        room *= 1.2
    return lines


def y_ticks(axis: Axis, length: float, widest: float, face: Typeface) -> Ticks:
    ticks = axis.ticks if axis.levels else _thinned(axis, length, face.line)
    labels = {at: face.wrap(text, widest) for at, text in ticks}
    return Ticks(axis, labels, TICK + GAP + max(map(face.widest, labels.values()), default=0))
