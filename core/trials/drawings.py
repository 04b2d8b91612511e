"""Pictures that have no file. Each is a short description, and is drawn only when it is looked at.

So a design can be rehearsed without drawing anything, and a picture keeps its SHA-256 whichever
library packs its pixels.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from puzzlebox.models.protocol.content import Picture, content_json

SIDE = 512  # of a picture of shapes, in pixels
Labelled = tuple[str, Picture]


class Element(NamedTuple):
    shape: str
    colour: str
    x: float
    y: float
    radius: float  # of a circle with the same area


def drawn(**description: Any) -> Picture:
    drawing = json.dumps(description, separators=(",", ":"))
    return Picture(hashlib.sha256(drawing.encode()).hexdigest(), drawing)


def shapes_picture(elements: Iterable[Element]) -> Picture:
    """On white, the later ones on top."""
    return drawn(
        shapes=[
            [shape, colour, round(x, 1), round(y, 1), round(radius, 2)]
            for shape, colour, x, y, radius in elements
        ]
    )


def panel_picture(rows: Sequence[Sequence[Labelled]]) -> Picture:
    """Several pictures in one, each in a frame with its label."""
    return drawn(
        panel=[[[label, *content_json((picture,))] for label, picture in row] for row in rows]
    )


def rows_in(picture: Picture) -> int:
    """Of a panel, so that it can be shown large enough for its labels. Any other picture has none."""
    return len(json.loads(picture.drawing).get("panel", ())) if picture.drawing else 0
