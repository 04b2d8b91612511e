"""A text with pictures in it, set in lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from PIL.Image import Image

from puzzlebox.core.publish.figures.contents import Inset
from puzzlebox.core.publish.figures.page.inks import Inks
from puzzlebox.core.publish.figures.page.scene import Box, Point, Raster, Scene, Strokes, Thing
from puzzlebox.core.publish.figures.page.typeface import Typeface

GAP = 0.6
LEAST_SHARE = 0.55  # of their height, to which a line's pictures shrink before it is broken
Piece = str | Inset


def draw_picture(scene: Scene, image: Image, box: Box, inks: Inks, framed: bool = True) -> None:
    scene.add(Raster(image.convert("L") if inks.greyscale else image, box))
    if framed:
        scene.add(Strokes([[*box.corners, box.corners[0]]], "#999999"))


@dataclass(frozen=True)
class _Line:
    pieces: Sequence[Piece]
    widths: Sequence[float]
    height: float

    @property
    def width(self) -> float:
        return sum(self.widths) + GAP * (len(self.widths) - 1)


def _width(inset: Inset) -> float:
    return inset.height * inset.image.width / inset.image.height


def _paragraphs(parts: Sequence[Piece]) -> list[list[Piece]]:
    paragraphs: list[list[Piece]] = [[]]
    for part in parts:
        first, *rest = part.split("\n") if isinstance(part, str) else [part]
        paragraphs[-1].append(first)
        paragraphs += ([one] for one in rest)
    stripped = ([p.strip() if isinstance(p, str) else p for p in one] for one in paragraphs)
    return [kept for one in stripped if (kept := [piece for piece in one if piece])]


class Illustrated:
    def __init__(self, parts: Sequence[Piece], room: float, face: Typeface, most: int) -> None:
        self._face, self._room = face, room
        self._lines = [line for one in _paragraphs(parts) for line in self._broken(one)]
        if len(self._lines) > most:
            self._lines[most:] = [self._line(["…"])]
        self.width = max(line.width for line in self._lines)
        self.height = sum(line.height for line in self._lines)

    def _share(self, pieces: Sequence[Piece]) -> float:
        """Of their full size, at which these pieces' pictures fit on one line with their words."""
        words = sum(self._face.width(one) for one in pieces if isinstance(one, str))
        pictures = sum(_width(one) for one in pieces if isinstance(one, Inset))
        spare = self._room - words - GAP * (len(pieces) - 1)
        return min(spare / pictures, 1) if pictures else float(spare >= 0)

    def _line(self, pieces: Sequence[Piece]) -> _Line:
        share = max(self._share(pieces), 0.01)
        fitted = [p if isinstance(p, str) else replace(p, height=p.height * share) for p in pieces]
        widths = [self._face.width(p) if isinstance(p, str) else _width(p) for p in fitted]
        heights = (self._face.line if isinstance(p, str) else p.height + GAP for p in fitted)
        return _Line(fitted, widths, max(heights))

    def _broken(self, paragraph: Sequence[Piece]) -> Iterator[_Line]:
        """A label stays on the line of the picture that follows it."""
        line: list[Piece] = []
        for piece in paragraph:
            for one in self._face.wrap(piece, self._room) if isinstance(piece, str) else [piece]:
                follows_words = bool(line) and isinstance(one, str) and isinstance(line[-1], str)
                if line and (follows_words or self._share([*line, one]) < LEAST_SHARE):
                    is_a_label = line[1:] and isinstance(line[-1], str) and not follows_words
                    carried = (
                        [line.pop()]
                        if is_a_label and self._share([line[-1], one]) >= LEAST_SHARE
                        else []
                    )
                    yield self._line(line)
                    line = carried
                line.append(one)
        yield self._line(line)

    def draw(self, scene: Scene, corner: Point, thing: Thing, inks: Inks, room: Box) -> None:
        left, top = corner
        for line in self._lines:
            x, middle = left, top + line.height / 2
            for piece, width in zip(line.pieces, line.widths, strict=True):
                if isinstance(piece, str):
                    scene.write([piece], (x, middle), thing, "left", "center", room=room)
                else:
                    box = Box(x, middle - piece.height / 2, x + width, middle + piece.height / 2)
                    draw_picture(scene, piece.image, box, inks, piece.is_framed)
                x += width + GAP
            top += line.height
