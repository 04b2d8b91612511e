"""Write a chart to a file, in the fonts and formats that journals ask for."""

import io
import logging
import threading
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from PIL import Image

from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.publish.figures.layout import MM, draw
from puzzlebox.core.publish.figures.style import FONTS, FORMATS, FigureStyle, Page, page_for
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.models.base.errors import PuzzleboxError

MOST_PIXELS = 150e6
OTHER_SCRIPTS = (
    "DejaVu Sans", "Microsoft YaHei", "Arial Unicode MS", "Noto Sans CJK JP", "Droid Sans Fallback",
)  # fmt: skip
_lock = threading.Lock()  # matplotlib's settings are global
for noisy in ("matplotlib.font_manager", "fontTools"):
    logging.getLogger(noisy).setLevel(logging.ERROR)


@dataclass(frozen=True)
class Rendered:
    data: bytes
    width_mm: float
    height_mm: float
    font: str  # the one really used
    warnings: list[str]


def save_figure(chart: Chart, style: FigureStyle, path: Path) -> Rendered:
    file_format = path.suffix.lower().lstrip(".").replace("tiff", "tif").replace("tif", "tiff")
    if file_format not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise PuzzleboxError(f"A figure's file name must end in one of: {endings}.")
    rendered = render(chart, style, file_format)
    with replacing(path) as draft:
        draft.write_bytes(rendered.data)
    return rendered


def render(chart: Chart, style: FigureStyle, file_format: str, dpi: int = 0) -> Rendered:
    """The file's bytes. `dpi` overrides the style's, for a preview."""
    page = page_for(chart, style)
    dpi = dpi or page.dpi
    if min(page.width_mm, page.height_mm) < 20 or page.font_pt < 3 or dpi < 20:
        raise PuzzleboxError("A figure needs at least 20 mm each way, 3 pt text and 20 dpi.")
    if page.width_mm * page.height_mm * (MM * dpi) ** 2 > MOST_PIXELS:
        raise PuzzleboxError(
            "That size at that resolution is over 150 megapixels. Lower one of them."
        )
    installed = set(font_manager.get_font_names())
    main = next(font for font in FONTS[style.font] if font in installed)
    fonts = [main, *(font for font in OTHER_SCRIPTS if font in installed and font != main)]
    out = io.BytesIO()
    with (
        _lock,
        matplotlib.rc_context(_defaults(page, fonts)),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure = draw(chart, style, page)
        figure.savefig(out, format="png" if file_format == "tiff" else file_format, dpi=dpi)
    if file_format == "tiff":  # journals want LZW, and no alpha channel
        image, out = Image.open(out).convert("RGB"), io.BytesIO()
        image.save(out, "TIFF", compression="tiff_lzw", dpi=(dpi, dpi))
    said = " ".join(str(warning.message) for warning in caught)
    problems = {
        "collapsed": "The panels do not fit. Make the figure larger or the text smaller.",
        "missing from font": "Some characters are in no installed font, and print as boxes.",
    }
    width, height = figure.get_size_inches() / MM
    return Rendered(
        out.getvalue(), width, height, main, [p for sign, p in problems.items() if sign in said]
    )


def _defaults(page: Page, fonts: list[str]) -> dict[Any, Any]:
    sizes = ("font.size", "axes.titlesize", "axes.labelsize", "figure.titlesize")
    return {
        **{k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"},
        **dict.fromkeys(sizes, page.font_pt),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.5),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.0),
        **dict.fromkeys(("xtick.major.pad", "ytick.major.pad", "axes.labelpad"), 2.0),
        "font.family": fonts,
        "text.parse_math": False,  # a name with dollar signs is only a name
        "pdf.fonttype": 42,  # TrueType; many journals refuse Type 3
        "ps.fonttype": 42,
        "svg.fonttype": "none",  # real text, which can be edited
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlepad": 3.0,
        "hatch.linewidth": 0.4,
    }
