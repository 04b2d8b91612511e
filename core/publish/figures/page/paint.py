"""Paint a scene with matplotlib, as the bytes of a file."""

import io
import warnings
from typing import Any, assert_never

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.text import Text as TextArtist
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox
from PIL import Image

from puzzlebox.core.publish.figures.page.scene import (
    Box,
    Markers,
    Patches,
    Raster,
    Scene,
    Shape,
    Strokes,
    Text,
)
from puzzlebox.core.publish.figures.page.typeface import can_print, lock
from puzzlebox.core.publish.figures.style import FONTS
from puzzlebox.models.base.errors import PuzzleboxError

INCH = 25.4
MOST_PIXELS = 150e6
SETTINGS = {
    "text.parse_math": False,  # a name with dollar signs is only a name
    "text.hinting": "no_hinting",  # which would make a preview's text wider than the file's
    "pdf.fonttype": 42,  # TrueType; many journals refuse Type 3
    "ps.fonttype": 42,
    "svg.fonttype": "none",  # real text, which can be edited
    "hatch.linewidth": 0.4,
}


class _QuickText(Artist):
    """For pixels. A Text would measure itself again, which is a third of a preview's time."""

    def __init__(self, shape: Text) -> None:
        super().__init__()
        self._shape = shape

    def draw(self, renderer: RendererBase) -> None:
        shape, context = self._shape, renderer.new_gc()
        context.set_foreground(shape.colour)
        x, y = self.get_transform().transform(shape.start)
        font = FontProperties(size=shape.points, weight="bold" if shape.bold else "normal")
        height = renderer.get_canvas_width_height()[1]
        renderer.draw_text(context, x, height - y, shape.text, font, shape.angle)


def _bbox(box: Box, millimetres: Transform) -> TransformedBbox:
    return TransformedBbox(Bbox([(box.left, box.top), (box.right, box.bottom)]), millimetres)


def _artist(shape: Shape, millimetres: Transform, dpi: float) -> Artist:
    match shape:
        case Text():
            return TextArtist(
                *shape.at,
                shape.text,
                color=shape.colour,
                horizontalalignment=shape.align,
                rotation=shape.angle,
                rotation_mode="anchor",
                size=shape.points,
                weight="bold" if shape.bold else "normal",
            )
        case Patches():
            return PolyCollection(
                shape.polygons,
                facecolors=shape.fill,
                edgecolors=shape.edge,
                linewidths=0 if shape.edge == "none" else shape.line_points,
                hatch=shape.hatching or None,
            )
        case Strokes():
            dashes: Any = [(0, tuple(shape.dashes))] if shape.dashes else "solid"
            return LineCollection(
                shape.lines, colors=shape.colour, linewidths=shape.line_points, linestyles=dashes
            )
        case Markers():
            xs, ys = np.reshape(shape.at, (-1, 2)).T
            look: dict[str, Any] = {"mfc": shape.fill, "mec": shape.edge, "mew": shape.line_points}
            return Line2D(
                xs, ys, linestyle="", marker=shape.marker, markersize=shape.points, **look
            )
        case Raster():
            size = [max(round(mm / INCH * dpi), 1) for mm in (shape.box.width, shape.box.height)]
            fitted = shape.image.resize(
                (size[0], size[1]), Image.Resampling.LANCZOS, reducing_gap=2
            )
            image = BboxImage(_bbox(shape.box, millimetres), interpolation="nearest")
            image.set_data(np.asarray(fitted.convert("RGB")))
            return image
        case _:
            assert_never(shape)


def _figure(scene: Scene, dpi: float, in_pixels: bool) -> Figure:
    figure = Figure((scene.width / INCH, scene.height / INCH), dpi)
    millimetres = (
        Affine2D().translate(0, -scene.height).scale(1 / INCH, -1 / INCH) + figure.dpi_scale_trans
    )
    for shape in scene.shapes:
        artist = (
            _QuickText(shape)
            if in_pixels and isinstance(shape, Text)
            else _artist(shape, millimetres, dpi)
        )
        if not isinstance(shape, Raster):
            artist.set_transform(millimetres)
        artist.set_zorder(1)  # so that they are painted in their order
        if clip := getattr(shape, "clip", None):
            artist.set_clip_box(_bbox(clip, millimetres))
        figure.add_artist(artist)
    return figure


def _painted(scene: Scene, font: str, file_format: str, dpi: float) -> bytes | Image.Image:
    if scene.width * scene.height * (dpi / INCH) ** 2 > MOST_PIXELS:
        raise PuzzleboxError(
            "That size at that resolution is over 150 megapixels. Lower one of them."
        )
    main, *_ = fonts = scene.face.fonts
    characters = {one for shape in scene.shapes if isinstance(shape, Text) for one in shape.text}
    if all(can_print(character, (main,)) for character in characters):
        fonts = (main,)  # each further font is looked up again for every text
    # An SVG is set in its reader's fonts, so it asks first for the one that was chosen.
    if file_format == "svg":
        fonts = (*FONTS[font][:2], *fonts)
    defaults = {
        name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"
    }
    settings: dict[Any, Any] = {**defaults, **SETTINGS, "font.family": list(dict.fromkeys(fonts))}
    with lock, matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of missing characters, which the check reports
        figure = _figure(scene, dpi, file_format == "pixels")
        if file_format != "pixels":
            figure.savefig(out := io.BytesIO(), format=file_format, dpi=dpi)
            return out.getvalue()
        canvas = FigureCanvasAgg(figure)
        pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
        return Image.frombuffer("RGBA", size, pixels).convert("RGB")


def as_image(scene: Scene, font: str, dpi: float) -> Image.Image:
    image = _painted(scene, font, "pixels", dpi)
    assert isinstance(image, Image.Image)
    return image


def as_file(scene: Scene, font: str, file_format: str, dpi: int) -> bytes:
    if dpi < 20:
        raise PuzzleboxError("A figure needs at least 20 dpi.")
    if file_format in ("png", "tiff"):  # journals want LZW, and no alpha channel
        more: dict[str, Any] = {"compression": "tiff_lzw"} if file_format == "tiff" else {}
        as_image(scene, font, dpi).save(out := io.BytesIO(), file_format, dpi=(dpi, dpi), **more)
        return out.getvalue()
    data = _painted(scene, font, file_format, dpi)
    assert isinstance(data, bytes)
    return data
