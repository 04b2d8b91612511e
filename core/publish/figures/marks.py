"""Draw a chart's marks with matplotlib."""

from dataclasses import dataclass
from typing import Any, assert_never

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from puzzlebox.core.charts import chart as c
from puzzlebox.core.trials.grids.grid import PALETTE

MARKERS = "osv^DPX*"
OPEN_MARKERS = "D^s"  # no circle, which is a session
HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "----", "++++", "oo")
DASHES = ("-", "--", "-.", ":")
SHADES = ("#8C8C8C", "#FFFFFF", "#D9D9D9", "#B3B3B3")
UNCLIPPED: dict[str, Any] = {"clip_on": False, "in_layout": False}  # or a dot at 0 is halved
PUBLISHED: dict[str, Any] = {
    "linewidth": 0, "markersize": 3.2,
    "markerfacecolor": "white", "markeredgecolor": "black", "markeredgewidth": 0.7,
}  # fmt: skip


def _tint(colour: str, strength: float) -> str:
    """A paler colour. EPS has no transparency, so nothing here uses any."""
    red, green, blue = (1 - (1 - part) * strength for part in to_rgb(colour))
    return to_hex((red, green, blue))


def _lightness(colour: str) -> float:
    return sum(w * part for w, part in zip((0.3, 0.59, 0.11), to_rgb(colour), strict=True))


@dataclass(frozen=True)
class Painter:
    greyscale: bool
    patterns: bool

    def _ink(self, appearance: c.Appearance) -> str:
        return "#000000" if self.greyscale or appearance.colour == c.INK else appearance.colour

    def _cell(self, colour: int) -> str:
        """Greys keep the colours' order of lightness, in equal steps so that no two look alike."""
        rank = sorted(PALETTE, key=_lightness).index(PALETTE[colour])
        return to_hex((rank / (len(PALETTE) - 1),) * 3) if self.greyscale else PALETTE[colour]

    def _bar(self, appearance: c.Appearance) -> dict[str, Any]:
        return {
            "facecolor": SHADES[appearance.pattern % len(SHADES)]
            if self.greyscale
            else appearance.colour,
            "hatch": HATCHES[appearance.pattern % len(HATCHES)] if self.patterns else None,
            "edgecolor": "black" if self.patterns else "none",
            "linewidth": 0.5,
        }

    def _line(self, appearance: c.Appearance, markers: bool) -> dict[str, Any]:
        return {
            "color": self._ink(appearance),
            "linestyle": DASHES[appearance.pattern % len(DASHES)] if self.patterns else "-",
            "linewidth": 1.0,
            "marker": MARKERS[appearance.pattern % len(MARKERS)] if markers else None,
            "markersize": 2.8,
        }

    def _dots(self, appearance: c.Appearance) -> dict[str, Any]:
        """Those that stand on bars are open, so that they show on any colour."""
        shape = {
            "linewidth": 0,
            "marker": MARKERS[appearance.pattern % len(MARKERS)],
            "markersize": 1.8,
        }
        if appearance.colour == c.INK:
            return {**shape, "mfc": "white", "mec": "#333333", "mew": 0.3}
        return {**shape, "color": _tint(self._ink(appearance), 0.65), "mew": 0}

    def sample(self, key: c.Key) -> Artist:
        if key.kind is c.Bars:
            return Patch(**self._bar(key.appearance))
        if key.kind is c.Line:
            return Line2D([], [], **self._line(key.appearance, True))
        return Line2D([], [], marker=OPEN_MARKERS[key.appearance.pattern], **PUBLISHED)

    def draw(self, axes: Axes, mark: c.Mark) -> None:
        match mark:
            case c.Bars():
                self._rectangles(axes, mark, [0.0] * len(mark.x), mark.height)
            case c.Boxes():
                _, lower, _, upper, _ = np.transpose(mark.values)
                self._rectangles(axes, mark, lower, upper)
                axes.add_collection(
                    LineCollection(mark.strokes(), colors="black", linewidths=0.7, zorder=5)
                )
            case c.Intervals():
                colour = self._ink(mark.appearance)
                axes.vlines(mark.x, mark.low, mark.high, colour, linewidth=0.7, zorder=5)
            case c.Line():
                style = self._line(mark.appearance, mark.markers)
                if not mark.joined:
                    style.update(linestyle="", markersize=4)
                axes.plot(mark.x, mark.y, zorder=6, **UNCLIPPED, **style)
            case c.Points():
                axes.plot(mark.x, mark.y, zorder=4, **UNCLIPPED, **self._dots(mark.appearance))
            case c.Published():
                axes.plot(
                    mark.x, mark.y, OPEN_MARKERS[mark.appearance.pattern], zorder=7, **PUBLISHED
                )
            case c.Band():
                colour = _tint(self._ink(mark.appearance), 0.15 if self.greyscale else 0.3)
                axes.fill_between(mark.x, mark.low, mark.high, color=colour, linewidth=0, zorder=1)
            case c.Rule():
                line = axes.plot(mark.span, [mark.y] * 2)[0] if mark.span else axes.axhline(mark.y)
                line.set(color="#444444", linewidth=0.5, dashes=(5, 4), zorder=3)
            case c.Label():
                axes.text(mark.x, mark.y, mark.text, ha="center", va="bottom", zorder=8)
            case c.Heat():
                self._heat(axes, mark)
            case c.GridMark():
                colours = [[self._cell(cell) for cell in row] for row in mark.grid]
                _cells(axes, colours, mark.x, mark.y, "#555555", 0.3)
            case _:
                assert_never(mark)

    def _rectangles(
        self, axes: Axes, mark: c.Bars | c.Boxes, lows: c.Numbers, highs: c.Numbers
    ) -> None:
        half = mark.width / 2
        corners = [
            [(x - half, low), (x + half, low), (x + half, high), (x - half, high)]
            for x, low, high in zip(mark.x, lows, highs, strict=True)
        ]
        axes.add_collection(PolyCollection(corners, zorder=2, **self._bar(mark.appearance)))

    def _heat(self, axes: Axes, mark: c.Heat) -> None:
        def colour(value: float | None) -> str:
            if self.greyscale and value is not None:  # blue and orange would turn the same grey
                return _tint("#333333", 0.1 + 0.9 * value)
            return "#FFFFFF" if self.greyscale else c.heat_colour(value)

        colours = [[colour(value) for value in row] for row in mark.values]
        _cells(axes, colours, -0.5, -0.5, "white", 0.5)
        for y, row in enumerate(mark.texts):
            for x, text in enumerate(row):
                if text:
                    ink = "white" if _lightness(colours[y][x]) < 0.5 else "black"
                    axes.text(x, y, text, color=ink, ha="center", va="center", gid="cell")


def _cells(
    axes: Axes, colours: list[list[str]], left: float, top: float, edge: str, width: float
) -> None:
    corners = ((0, 0), (1, 0), (1, 1), (0, 1))
    squares = [
        [(left + x + dx, top + y + dy) for dx, dy in corners]
        for y, row in enumerate(colours)
        for x in range(len(row))
    ]
    fills = [colour for row in colours for colour in row]
    axes.add_collection(
        PolyCollection(squares, facecolors=fills, edgecolors=edge, linewidths=width)
    )
