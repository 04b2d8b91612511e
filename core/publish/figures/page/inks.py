"""How an appearance is printed, in colour or in greyscale. EPS has no transparency, so none is used."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.colors import to_hex, to_rgb

from puzzlebox.core.charts import chart as c
from puzzlebox.core.publish.figures.looks import HATCHINGS, MARKERS
from puzzlebox.core.publish.figures.page.scene import Box, Markers, Patches, Point, Strokes

OPEN_MARKERS = "D^s"  # no circle, which is a session
DASHES = ((), (4, 1.6), (5, 1.5, 1, 1.5), (1, 1.5))
SHADES = ("#8C8C8C", "#FFFFFF", "#D9D9D9", "#B3B3B3")


def tint(colour: str, strength: float) -> str:
    red, green, blue = (1 - (1 - part) * strength for part in to_rgb(colour))
    return to_hex((red, green, blue))


def lightness(colour: str) -> float:
    return sum(w * part for w, part in zip((0.3, 0.59, 0.11), to_rgb(colour), strict=True))


def ink_on(colour: str) -> str:
    return "white" if lightness(colour) < 0.5 else "black"


def _marker(appearance: c.Appearance) -> str:
    return appearance.marker or list(MARKERS)[appearance.pattern % len(MARKERS)]


@dataclass(frozen=True)
class Inks:
    greyscale: bool
    patterns: bool

    def colour(self, appearance: c.Appearance) -> str:
        return "#000000" if self.greyscale or appearance.colour == c.INK else appearance.colour

    def bars(
        self, boxes: Sequence[Box], appearance: c.Appearance, clip: Box | None = None
    ) -> Patches:
        usual = list(HATCHINGS)[appearance.pattern % len(HATCHINGS)] if self.patterns else "solid"
        hatching = (appearance.hatching or usual).replace("solid", "")
        # The shades take another turn in each round of the patterns, so that no two series are alike.
        turn = appearance.pattern + appearance.pattern // len(HATCHINGS)
        return Patches(
            [box.corners for box in boxes],
            SHADES[turn % len(SHADES)] if self.greyscale else appearance.colour,
            "black" if self.patterns or hatching else "none",
            hatching=hatching,
            clip=clip,
        )

    def line(
        self, points: Sequence[Point], appearance: c.Appearance, clip: Box | None = None
    ) -> Strokes:
        dashes = DASHES[appearance.pattern % len(DASHES)] if self.patterns else ()
        return Strokes([points], self.colour(appearance), 1.0, dashes, clip)

    def markers(
        self, points: Sequence[Point], appearance: c.Appearance, size: float = 3
    ) -> Markers:
        return Markers(points, _marker(appearance), size, self.colour(appearance))

    def dots(self, points: Sequence[Point], appearance: c.Appearance) -> Markers:
        """Those that stand on bars are open, so that they show on any colour."""
        if appearance.colour == c.INK:
            return Markers(points, "o", 1.8, "white", "#333333", 0.3)
        return Markers(points, _marker(appearance), 1.8, tint(self.colour(appearance), 0.55))

    def published(self, points: Sequence[Point], appearance: c.Appearance) -> Markers:
        return Markers(points, OPEN_MARKERS[appearance.pattern], 3.2, "white", "black", 0.7)

    def band(self, appearance: c.Appearance) -> str:
        return tint(self.colour(appearance), 0.15 if self.greyscale else 0.3)

    def heat(self, value: float | None, scale: c.HeatScale | None = None) -> str:
        """Blue and orange would turn the same grey, so greyscale runs from light to dark."""
        if not self.greyscale:
            return c.heat_colour(value)
        zero = scale.zero if scale else 0
        return (
            "#FFFFFF"
            if value is None
            else tint("#333333", 0.12 + 0.88 * (value - zero) / (1 - zero))
        )
