"""A plot's marks and brackets as shapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import assert_never

from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.mean_marks import reach_of
from puzzlebox.core.publish.figures.brackets import Bracket
from puzzlebox.core.publish.figures.page.axes import share_along
from puzzlebox.core.publish.figures.page.inks import Inks, ink_on, tint
from puzzlebox.core.publish.figures.page.scene import Box, Patches, Point, Scene, Strokes, Thing
from puzzlebox.core.publish.figures.page.typeface import Typeface
from puzzlebox.core.publish.figures.plots import Plot

FROM_THE_BACK = (
    c.Heat,
    c.Band,
    c.Bars,
    c.Boxes,
    c.Rule,
    c.Points,
    c.Intervals,
    c.Line,
    c.Published,
)
LEG = 0.8  # of a bracket
CLEARANCE = 1.2  # between the data and the lowest bracket
FLAT = 0.6  # a box that is lower than this gets a rim, so that its colour shows


def _tiers(
    plot: Plot, brackets: Sequence[Bracket], width: float, face: Typeface, as_p: bool
) -> list[list[Bracket]]:
    """Of the brackets that are in this plot, the shortest lowest, and none touching another."""
    xs = {one.mean.id: share_along(plot.x, one.mean.x) * width for one in plot.means}

    def reach(bracket: Bracket) -> tuple[float, float]:
        left, right = sorted(xs[name] for name in bracket.means)
        half = max(right - left, face.width(bracket.text(as_p))) / 2 + 0.3
        return (left + right) / 2 - half, (left + right) / 2 + half

    tiers: list[list[Bracket]] = []
    own = (bracket for bracket in brackets if bracket.means[0] in xs)
    for bracket in sorted(own, key=lambda one: abs(xs[one.means[0]] - xs[one.means[1]])):
        left, right = reach(bracket)
        under = [
            n for n, tier in enumerate(tiers) for a, b in map(reach, tier) if a < right and left < b
        ]
        number = max(under, default=-1) + 1
        tiers += [[] for _ in range(number + 1 - len(tiers))]
        tiers[number].append(bracket)
    return tiers


def _labels_are_upright(plot: Plot, width: float, face: Typeface) -> bool:
    """Counts above bars are turned if they would touch."""
    labels = sorted((m for m in plot.marks() if isinstance(m, c.Label)), key=lambda mark: mark.x)
    xs = [share_along(plot.x, label.x) * width for label in labels]
    pitch = min((b - a for a, b in pairwise(xs)), default=width)
    return face.widest([label.text for label in labels]) + 0.4 > pitch


def _label_height(plot: Plot, width: float, face: Typeface) -> float:
    texts = [one.label for one in plot.means if one.label]
    texts += [mark.text for mark in plot.others if isinstance(mark, c.Label)]
    if not texts:
        return 0
    return face.widest(texts) + 0.6 if _labels_are_upright(plot, width, face) else face.line


def headroom(
    plot: Plot, brackets: Sequence[Bracket], width: float, face: Typeface, as_p: bool
) -> float:
    """Above the plot, for what stands over its highest marks."""
    tiers = len(_tiers(plot, brackets, width, face, as_p))
    return _label_height(plot, width, face) + (
        CLEARANCE + tiers * (face.line + LEG + 0.4) if tiers else 0
    )


@dataclass(frozen=True)
class Pen:
    """Draws one plot into its box."""

    scene: Scene
    plot: Plot
    box: Box
    inks: Inks
    panel: int
    heat_scale: c.HeatScale | None

    def at(self, x: float, y: float) -> Point:
        return (
            self.box.left + share_along(self.plot.x, x) * self.box.width,
            self.box.bottom - share_along(self.plot.y, y) * self.box.height,
        )

    def _inside(self, xs: c.Numbers, ys: c.Numbers) -> list[Point]:
        """A dot on the plot's edge is drawn whole, and one beyond it not at all."""
        room = self.box.grown(0.01)
        return [point for point in map(self.at, xs, ys) if room.has(*point)]

    def _boxes(self, xs: c.Numbers, width: float, lows: c.Numbers, highs: c.Numbers) -> list[Box]:
        return [
            Box.around([self.at(x - width / 2, low), self.at(x + width / 2, high)])
            for x, low, high in zip(xs, lows, highs, strict=True)
        ]

    def draw(self) -> None:
        marks = c.merged(list(self.plot.marks()))
        for kind in FROM_THE_BACK:
            own = [mark for mark in marks if isinstance(mark, kind)]
            for mark in own:
                self._draw(mark)
            if kind is c.Band and len(own) > 1:
                self._edges([mark for mark in own if isinstance(mark, c.Band)])
        self._labels([mark for mark in marks if isinstance(mark, c.Label)])
        for box, thing in self._spots():
            if box.meets(self.box):
                self.scene.spots.append((box._replace(top=max(box.top, self.box.top)), thing))

    def _spots(self) -> Iterator[tuple[Box, Thing]]:
        for one in self.plot.means:
            low, high = reach_of(one.mean)
            low = min(low, 0) if one.mean.mark == "bars" else low
            width = one.mean.width / (3 if one.mean.mark == "lines" else 1)
            [box] = self._boxes([one.mean.x], width, [low], [high])
            box = Box(box.left, box.top - 0.7, box.right, min(box.bottom + 0.7, self.box.bottom))
            yield box, Thing("group", self.panel, one.series.variable, one.series.id)

    def _draw(self, mark: c.Mark) -> None:
        inks, clip, add = self.inks, self.box.grown(0.1), self.scene.add
        match mark:
            case c.Bars():
                boxes = self._boxes(mark.x, mark.width, [0] * len(mark.x), mark.height)
                add(inks.bars(boxes, mark.appearance, clip))
            case c.Boxes():
                _, lower, _, upper, _ = zip(*mark.values, strict=True)
                boxes = self._boxes(mark.x, mark.width, lower, upper)
                shown = [box.grown(FLAT / 2) if box.height < FLAT else box for box in boxes]
                add(inks.bars(shown, mark.appearance, clip.grown(FLAT)))
                strokes = [[self.at(*end) for end in stroke] for stroke in mark.strokes()]
                add(Strokes(strokes, "black", 0.7, clip=clip))
            case c.Intervals():
                ends = zip(mark.x, mark.low, mark.high, strict=True)
                lines = [[self.at(x, low), self.at(x, high)] for x, low, high in ends]
                add(Strokes(lines, inks.colour(mark.appearance), 0.7, clip=clip))
            case c.Line():
                if mark.joined:
                    add(
                        inks.line(
                            list(map(self.at, mark.x, mark.y)), mark.appearance, clip.grown(0.2)
                        )
                    )
                if mark.markers:
                    size = 3 if mark.joined else 4
                    add(inks.markers(self._inside(mark.x, mark.y), mark.appearance, size))
            case c.Points():
                add(inks.dots(self._inside(mark.x, mark.y), mark.appearance))
            case c.Published():
                add(inks.published(self._inside(mark.x, mark.y), mark.appearance))
            case c.Band():
                outline = [
                    *map(self.at, mark.x, mark.high),
                    *[*map(self.at, mark.x, mark.low)][::-1],
                ]
                add(Patches([outline], inks.band(mark.appearance), clip=clip))
            case c.Rule():
                line = [self.at(x, mark.y) for x in mark.span or self.plot.x.limits]
                add(Strokes([line], "#444444", dashes=(5, 4), clip=clip))
            case c.Heat():
                self._heat(mark)
            case c.Label():
                self._labels([mark])
            case _:
                assert_never(mark)

    def _edges(self, bands: Sequence[c.Band]) -> None:
        """Bands are opaque, so their edges are drawn again over any that hide them."""
        for band in bands:
            edges = [list(map(self.at, band.x, ys)) for ys in (band.low, band.high)]
            colour = tint(self.inks.colour(band.appearance), 0.55)
            self.scene.add(Strokes(edges, colour, clip=self.box))

    def _labels(self, labels: Sequence[c.Label]) -> None:
        thing = Thing("panel", self.panel)
        is_upright = bool(labels) and _labels_are_upright(
            self.plot, self.box.width, self.scene.face
        )
        for label in labels:
            x, y = self.at(label.x, label.y)
            y = min(max(y, self.box.top), self.box.bottom)
            if is_upright:
                self.scene.write([label.text], (x, y - 0.5), thing, "left", "center", angle=90)
            else:
                self.scene.write([label.text], (x, y), thing, "center", "bottom")

    def _heat(self, mark: c.Heat) -> None:
        """Its values are printed if they all fit their cells."""
        cells = [
            (Box.around([self.at(x - 0.5, y - 0.5), self.at(x + 0.5, y + 0.5)]), value, text)
            for y, row in enumerate(zip(mark.values, mark.texts, strict=True))
            for x, (value, text) in enumerate(zip(*row, strict=True))
        ]
        fills = [self.inks.heat(value, self.heat_scale) for _, value, _ in cells]
        self.scene.add(Patches([box.corners for box, *_ in cells], fills, "white"))
        self.scene.add(Patches([self.box.corners], "none", "#777777"))
        face = self.scene.face
        if all(
            face.width(text) + 0.4 < box.width and face.em < box.height for box, _, text in cells
        ):
            for (box, _, text), fill in zip(cells, fills, strict=True):
                thing = Thing("panel", self.panel)
                self.scene.write([text], box.middle, thing, "center", "center", colour=ink_on(fill))

    def draw_brackets(self, brackets: Sequence[Bracket], as_p: bool) -> None:
        face, means = self.scene.face, {one.mean.id: one.mean for one in self.plot.means}
        if not (tiers := _tiers(self.plot, brackets, self.box.width, face, as_p)):
            return
        highest = min(self.at(mean.x, reach_of(mean)[1])[1] for mean in means.values())
        y = max(highest, self.box.top) - _label_height(self.plot, self.box.width, face) - CLEARANCE
        for tier in tiers:
            for bracket in tier:
                left, right = sorted(self.at(means[name].x, 0)[0] for name in bracket.means)
                self.scene.add(
                    Strokes([[(left, y), (left, y - LEG), (right, y - LEG), (right, y)]])
                )
                text, thing = bracket.text(as_p), Thing("brackets", self.panel)
                sink = (
                    0.3 * face.em if text.startswith("*") else 0
                )  # stars stand high in their line
                self.scene.write(
                    [text], ((left + right) / 2, y - LEG + sink), thing, "center", "bottom"
                )
            y -= face.line + LEG + 0.4
