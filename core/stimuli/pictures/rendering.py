"""Turn any picture into pixels. Recorded trials are drawn again from here, so its look is fixed."""

import io
import json
from collections.abc import Callable, Sequence
from typing import Any

from PIL import Image, ImageDraw, ImageFont, ImageOps

from puzzlebox.core.stimuli.pictures.shapes import COLOURS, SHAPES
from puzzlebox.core.trials.drawings import SIDE
from puzzlebox.core.trials.grids.grid import PALETTE, shape, unpacked
from puzzlebox.models.protocol.content import Picture, read_content

Load = Callable[[str], bytes]  # a SHA-256 -> that file
SMOOTHING = 3  # shapes are drawn this many times too large, and scaled down
PANEL_SIDE = 1024
GRID_LINE = "#555555"
LARGEST_CELL = 48
FRAME = "#808080"


def render(picture: Picture, load: Load, scale: float = 1) -> Image.Image:
    """Subjects get a scale of 1. A drawing can have another, for a screen or for print."""
    if not picture.drawing:
        return Image.open(io.BytesIO(load(picture.sha256))).convert("RGB")
    [(kind, description)] = json.loads(picture.drawing).items()
    if kind == "shapes":
        return _shapes(description, round(SIDE * scale))
    if kind == "grid":
        return _grid(description, scale)
    return _panel(description, load, round(PANEL_SIDE * scale))


def _shapes(elements: Sequence[Any], side: int) -> Image.Image:
    image = Image.new("RGB", (side * SMOOTHING, side * SMOOTHING), "white")
    pen, scale = ImageDraw.Draw(image), image.width / SIDE
    for name, colour, x, y, radius in elements:
        size = radius * scale - 0.5  # Pillow fills the pixels on the outline too
        corners = [
            (x * scale + dx * size, y * scale + dy * size) for dx, dy in SHAPES[name].outline
        ]
        pen.polygon(corners, COLOURS[colour])
    return image.reduce(SMOOTHING)


def _grid(packed: str, scale: float) -> Image.Image:
    grid = unpacked(packed)
    rows, columns = shape(grid)
    cell = max(round(min(LARGEST_CELL, PANEL_SIDE // (max(rows, columns) + 1)) * scale), 4)
    line = max(cell // 16, 1)
    image = Image.new("RGB", (columns * cell + line, rows * cell + line), GRID_LINE)
    for top, row in enumerate(grid):
        for left, colour in enumerate(row):
            box = left * cell + line, top * cell + line, (left + 1) * cell, (top + 1) * cell
            image.paste(PALETTE[colour], box)
    return image


def _panel(rows: Sequence[Sequence[Any]], load: Load, longest: int) -> Image.Image:
    """Every frame is the same size, and a row that is short is centred."""
    across = max(map(len, rows))
    place = int(longest / max(across, 1.25 * len(rows)))  # for a frame, with its margins
    margin, height = place // 32, place * 5 // 4
    inner = place - 2 * margin
    image = Image.new("RGB", (across * place, len(rows) * height), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(max(place // 5, 1))
    for number, row in enumerate(rows):
        for column, (label, part) in enumerate(row):
            [picture] = read_content([part])
            assert isinstance(picture, Picture)
            own = render(picture, load, inner / SIDE)
            left = (across - len(row)) * place // 2 + column * place + margin
            top = number * height + margin
            image.paste(
                ImageOps.pad(own, (inner, inner), Image.Resampling.LANCZOS, "white"), (left, top)
            )
            pen.rectangle(
                (left, top, left + inner - 1, top + inner - 1), None, FRAME, max(place // 128, 1)
            )
            pen.text((left + inner / 2, top + inner + place / 7), label, "black", font, anchor="mm")
    return image
