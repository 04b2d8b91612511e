"""How a figure is set for print: a journal's preset, and the user's changes to it."""

from dataclasses import dataclass

from puzzlebox.core.charts.chart import Chart
from puzzlebox.models.base.settings import Settings, setting
from puzzlebox.resources import read_toml

PRESETS = read_toml("presets.toml")
FORMATS = {"pdf": "PDF", "svg": "SVG", "eps": "EPS", "tiff": "TIFF", "png": "PNG"}
# Each is followed by fonts with the same metrics, for computers that lack it.
FONTS = {
    "Arial": ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"),
    "Helvetica": ("Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"),
    "Times": ("Times New Roman", "Liberation Serif", "Times", "DejaVu Serif"),
}


class FigureStyle(Settings):
    preset: str = setting("nature", "Journal", choices={n: p["title"] for n, p in PRESETS.items()})
    span: str = setting(
        "automatic",
        "Size",
        choices={"automatic": "To suit the panels", "column": "One column", "page": "Full width"},
    )
    width_mm: float = setting(0.0, "Exact width", limits=(0, 500), unit="mm", zero="Journal's")
    height_mm: float = setting(0.0, "Exact height", limits=(0, 500), unit="mm", zero="Automatic")
    columns: int = setting(0, "Panels in a row", limits=(0, 8), zero="Automatic")
    font: str = setting("Arial", "Font", choices={name: name for name in FONTS})
    font_pt: float = setting(0.0, "Text size", limits=(0, 24), unit="pt", zero="Journal's")
    greyscale: bool = setting(False, "Greyscale, with patterns")
    with_note: bool = setting(True, "Say under the figure what n counts")
    title: str = setting("", "Title", "Most journals want it in the caption instead.")
    dpi: int = setting(
        0, "TIFF and PNG resolution", limits=(0, 1200), unit="dpi", zero="Journal's", advanced=True
    )


@dataclass(frozen=True)
class Page:
    """A style with every choice made."""

    width_mm: float
    height_mm: float  # unless it is exact, the legend and the note are added to this
    max_height_mm: float
    font_pt: float
    dpi: int
    patterns: bool
    letters: str


def page_for(chart: Chart, style: FigureStyle) -> Page:
    preset = PRESETS[style.preset]
    crowded = chart.columns > 1 or any(
        len(panel.x.ticks) > 12 or sum(len(t) for _, t in panel.x.ticks) > 90
        for panel in chart.panels
    )
    wide = style.span == "page" or (style.span == "automatic" and crowded)
    width = style.width_mm or preset["widths_mm"][wide]
    row = min(max(0.72 * width / chart.columns, 32), 62)
    lines = max((len(panel.y.ticks) for panel in chart.panels), default=0)
    letter = (style.font_pt or preset["font_pt"]) * 0.19  # mm, roughly
    slanted = [  # labels whose words do not fit side by side are set at 45°, which takes height
        max(len(text) for _, text in ticks) * letter * 0.7
        for ticks in (panel.x.ticks for panel in chart.panels)
        if len(ticks) * letter * max((len(w) for _, t in ticks for w in t.split()), default=0)
        > width / chart.columns - 14
    ]
    row += max(slanted, default=0)
    natural = 4 + chart.rows * max(row, 20 + 7 * lines if lines > 8 else 0)
    return Page(
        width,
        style.height_mm or min(round(natural), preset["max_height_mm"]),
        preset["max_height_mm"],
        style.font_pt or preset["font_pt"],
        style.dpi or preset["dpi"],
        style.greyscale or preset.get("patterns", False),
        preset["letters"],
    )
