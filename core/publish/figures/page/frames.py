"""A panel on the page: its letter and heading, its own legend, and what it shows."""

from collections.abc import Sequence
from typing import Protocol

from puzzlebox.core.charts.chart import Key
from puzzlebox.core.publish.figures.compose import Part
from puzzlebox.core.publish.figures.contents import (
    CardsContent,
    GridsContent,
    PictureContent,
    StimuliContent,
)
from puzzlebox.core.publish.figures.page.cards_frame import CardsFrame
from puzzlebox.core.publish.figures.page.chart_frame import ChartFrame
from puzzlebox.core.publish.figures.page.grids_frame import GridsFrame
from puzzlebox.core.publish.figures.page.inks import Inks
from puzzlebox.core.publish.figures.page.insets import draw_picture
from puzzlebox.core.publish.figures.page.legend import Legend
from puzzlebox.core.publish.figures.page.scene import Box, Patches, Scene, Thing
from puzzlebox.core.publish.figures.page.stimuli_frame import StimuliFrame, low_resolution
from puzzlebox.core.publish.figures.page.typeface import Typeface
from puzzlebox.core.publish.figures.recipe import CORNERS
from puzzlebox.core.publish.figures.style import FigureStyle

GAP = 1.0
TALLEST_PICTURE = 70.0


class Frame(Protocol):
    @property
    def natural_height(self) -> float: ...

    @property
    def least_height(self) -> float: ...

    def draw(self, scene: Scene, box: Box) -> None: ...


class PictureFrame:
    def __init__(self, part: Part, content: PictureContent, width: float, inks: Inks) -> None:
        self._panel, self._inks, self._content = part.panel.id, inks, content
        self.natural_height = min(
            width * content.image.height / content.image.width, TALLEST_PICTURE
        )
        self.least_height = self.natural_height / 2

    def draw(self, scene: Scene, box: Box) -> None:
        image = self._content.image
        pixel = min(box.width / image.width, max(box.height, 1) / image.height)
        left = box.middle[0] - image.width * pixel / 2
        place = Box(left, box.top, left + image.width * pixel, box.top + image.height * pixel)
        draw_picture(scene, image, place, self._inks, framed=False)
        if remark := low_resolution(25.4 / pixel):
            scene.remarks.append((remark, Thing("panel", self._panel)))


class MissingFrame:
    def __init__(self, part: Part, width: float, face: Typeface) -> None:
        self._thing, self._reason = Thing("panel", part.panel.id), part.content.caption
        self._lines = face.wrap(self._reason, width - 4, most=6)
        self.natural_height = self.least_height = max(len(self._lines) * face.line + 4, 20)

    def draw(self, scene: Scene, box: Box) -> None:
        scene.add(Patches([box.corners], "#F2F2F2"))
        scene.write(self._lines, box.middle, self._thing, "center", "center")
        scene.remarks.append((f"there is nothing to show. {self._reason.rstrip('.')}", self._thing))


def _frame(part: Part, width: float, face: Typeface, style: FigureStyle, shares_y: bool) -> Frame:
    inks = Inks(style.greyscale, style.has_patterns)
    if part.chart:
        return ChartFrame(part, width, face, inks, shares_y)
    if isinstance(part.content, GridsContent):
        return GridsFrame(part, width, face, inks, style.journal["least_pt"])
    if isinstance(part.content, CardsContent):
        return CardsFrame(part, width, face, inks)
    if isinstance(part.content, PictureContent):
        return PictureFrame(part, part.content, width, inks)
    if isinstance(part.content, StimuliContent):
        return StimuliFrame(part, width, face, inks)
    return MissingFrame(part, width, face)


class PanelFrame:
    def __init__(
        self,
        part: Part,
        width: float,
        face: Typeface,
        style: FigureStyle,
        legend: tuple[str, Sequence[Key]],
        shares_y: bool,
    ) -> None:
        """`legend` is its place and its entries."""
        self.part, self.width, self._inks = part, width, Inks(style.greyscale, style.has_patterns)
        self._letter = part.letters[0] if len(part.letters) == 1 else ""
        self._indent = 1.5 * face.em if self._letter else 0
        self._heading = face.wrap(part.heading, width - self._indent)
        self._place, keys = legend
        is_a_column = self._place == "right" or self._place in CORNERS
        room = width * 0.38 if is_a_column else width - self._indent
        self._legend = Legend(
            keys, part.chart.key_title if part.chart else "", room, face, is_a_column
        )
        beside = self._legend.width + 2 * GAP if keys and self._place == "right" else 0
        self.frame = _frame(part, width - beside, face, style, shares_y)
        self._beside = beside
        self._legend_top = len(self._heading) * face.line + (GAP / 2 if self._heading else 0)
        heading_width = face.widest(self._heading) + self._indent + 3 * face.em
        if len(self._heading) == 1 and heading_width + self._legend.width < width:
            self._legend_top = 0  # it fits beside the heading
        legend_bottom = (
            self._legend_top + self._legend.height if keys and self._place == "top" else 0
        )
        above = max(
            len(self._heading) * face.line, face.line * 1.1 if self._letter else 0, legend_bottom
        )
        self.above = above + GAP / 2 if above else 0
        self.below = self._legend.height + GAP if keys and self._place == "bottom" else 0

    def _around(self, height: float) -> float:
        return self.above + max(height, self._legend.height if self._beside else 0) + self.below

    @property
    def natural_height(self) -> float:
        return self._around(self.frame.natural_height)

    @property
    def least_height(self) -> float:
        return self._around(self.frame.least_height)

    def draw(self, scene: Scene, box: Box) -> None:
        panel = self.part.panel.id
        scene.panels[panel] = box
        scene.spots.append((box, Thing("panel", panel)))
        corner, points = (box.left, box.top - 0.15), scene.face.points + 1
        scene.write([self._letter], corner, Thing("panel", panel), bold=True, points=points)
        scene.write(
            self._heading,
            (box.left + self._indent, box.top),
            Thing("text", panel, self.part.heading_slot),
        )
        self.frame.draw(
            scene,
            Box(box.left, box.top + self.above, box.right - self._beside, box.bottom - self.below),
        )
        if self._legend.height:
            self._draw_legend(scene, box)

    def _draw_legend(self, scene: Scene, box: Box) -> None:
        panel, legend = self.part.panel.id, self._legend
        plots = scene.plots[panel]
        whole = Box.around([corner for plot in plots for corner in plot.corners])
        left = max(
            min(whole.middle[0] - legend.width / 2, box.right - legend.width),
            box.left + self._indent,
        )
        if self._place == "top":
            is_beside_heading = self._heading and not self._legend_top
            corner = (
                box.right - legend.width if is_beside_heading else left,
                box.top + self._legend_top,
            )
        elif self._place == "bottom":
            corner = left, box.bottom - legend.height
        elif self._place == "right":
            corner = (
                box.right - legend.width,
                max(whole.middle[1] - legend.height / 2, box.top + self.above),
            )
        else:
            corner = (
                whole.left + 2 * GAP if "left" in self._place else whole.right - legend.width,
                whole.top if "top" in self._place else whole.bottom - legend.height - GAP,
            )
        marks = [
            spot for spot, thing in scene.spots if thing.kind == "group" and thing.panel == panel
        ]
        drawn = legend.draw(scene, corner, self._inks, panel, panel)
        if self._place in CORNERS and any(drawn.meets(mark) for mark in marks):
            scene.remarks.append(("the legend lies over the data", Thing("legend", panel)))
