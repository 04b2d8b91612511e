"""A set's pictures in rows, each group under its tag."""

import math

from puzzlebox.core.publish.figures.compose import Part
from puzzlebox.core.publish.figures.contents import StimuliContent
from puzzlebox.core.publish.figures.page.inks import Inks
from puzzlebox.core.publish.figures.page.insets import draw_picture
from puzzlebox.core.publish.figures.page.scene import Box, Scene, Thing
from puzzlebox.core.publish.figures.page.typeface import Typeface
from puzzlebox.core.publish.figures.sources import StimuliSource

GAP = 1.2
SIDES = (12, 30)  # of a picture's place, in millimetres: the least that is chosen, and the most
LEAST_DPI = 300


def low_resolution(dpi: float, which: str = "the picture") -> str:
    """The check's remark on a picture, if it needs one."""
    if dpi >= LEAST_DPI - 0.5:
        return ""
    return (
        f"{which} has only {dpi:.0f} dpi at this size, and journals ask for {LEAST_DPI}. Use a "
        "larger file, or make the panel smaller"
    )


class StimuliFrame:
    def __init__(self, part: Part, width: float, face: Typeface, inks: Inks) -> None:
        content, source = part.content, part.panel.source
        assert isinstance(content, StimuliContent)
        assert isinstance(source, StimuliSource)
        self._panel, self._face, self._inks, self._groups = (
            part.panel.id,
            face,
            inks,
            content.groups,
        )
        most = max(map(len, content.groups.values()))
        fitting = max(int((width + GAP) / (SIDES[0] + GAP)), 1)
        self._across = source.across or math.ceil(most / math.ceil(most / fitting))
        self._side = min((width + GAP) / self._across - GAP, SIDES[1])
        self._below = face.line if source.with_names else 0
        self._headings = {
            tag: face.wrap(part.wording.text(f"tag {tag}", "Name of a group", tag), width)
            if tag
            else []
            for tag in content.groups
        }
        self._rows = sum(math.ceil(len(one) / self._across) for one in content.groups.values())
        headings = sum(map(len, self._headings.values())) * face.line
        self._fixed = headings + self._rows * (self._below + GAP) - GAP
        self.natural_height = self._fixed + self._rows * self._side
        self.least_height = self._fixed + self._rows * self._side / 2

    def draw(self, scene: Scene, box: Box) -> None:
        side = max(min(self._side, (box.height - self._fixed) / self._rows), 1)
        left = box.middle[0] - (self._across * (side + GAP) - GAP) / 2
        top, panel = box.top, Thing("panel", self._panel)
        coarsest = math.inf, ""  # its dpi, and its name
        for tag, pictures in self._groups.items():
            scene.write(self._headings[tag], (left, top), Thing("text", self._panel, f"tag {tag}"))
            top += len(self._headings[tag]) * self._face.line
            for number, (name, image) in enumerate(pictures):
                row, column = divmod(number, self._across)
                x = left + column * (side + GAP) + side / 2
                y = top + row * (side + self._below + GAP) + side / 2
                pixel = side / max(image.size)
                across, down = image.width * pixel / 2, image.height * pixel / 2
                draw_picture(
                    scene, image, Box(x - across, y - down, x + across, y + down), self._inks
                )
                coarsest = min(coarsest, (25.4 / pixel, f"the picture “{name}”"))
                if self._below:
                    scene.write([name], (x, y + side / 2), panel, "center")
            top += math.ceil(len(pictures) / self._across) * (side + self._below + GAP)
        if remark := low_resolution(*coarsest):
            scene.remarks.append((remark, panel))
