"""How a figure is set for print: a journal's preset, and the user's changes to it."""

from typing import Any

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
USUAL = "Automatic"


class FigureStyle(Settings):
    preset: str = setting("nature", "Journal", choices={n: p["title"] for n, p in PRESETS.items()})
    span: str = setting(
        "automatic",
        "Size",
        choices={"automatic": "To suit the panels", "column": "One column", "page": "Full width"},
    )
    width_mm: float = setting(0.0, "Exact width", limits=(0, 500), unit="mm", zero="By size")
    height_mm: float = setting(0.0, "Exact height", limits=(0, 500), unit="mm", zero="Automatic")
    font: str = setting("Arial", "Font", choices={name: name for name in FONTS})
    font_pt: float = setting(0.0, "Text size", limits=(0, 24), unit="pt", zero=USUAL)
    legend: str = setting(
        "automatic",
        "Legend",
        choices={
            "automatic": "Automatic",
            "top": "One, at the top",
            "bottom": "One, at the foot",
            "right": "One, at the right",
            "each": "One for each panel",
            "none": "Hidden",
        },
    )
    greyscale: bool = setting(False, "Greyscale, with patterns")
    with_note: bool = setting(False, "Print the caption's note in the figure", advanced=True)
    title: str = setting(
        "", "Title", "Most journals want it in the caption instead.", advanced=True
    )
    dpi: int = setting(
        0, "TIFF and PNG resolution", limits=(0, 1200), unit="dpi", zero=USUAL, advanced=True
    )

    @property
    def journal(self) -> dict[str, Any]:
        return dict(PRESETS[self.preset])

    @property
    def text_pt(self) -> float:
        return self.font_pt or float(self.journal["font_pt"])

    @property
    def resolution(self) -> int:
        return self.dpi or int(self.journal["dpi"])

    @property
    def has_patterns(self) -> bool:
        return self.greyscale or bool(self.journal.get("patterns"))

    def width_for(self, is_crowded: bool) -> float:
        is_wide = self.span == "page" or (self.span == "automatic" and is_crowded)
        return self.width_mm or float(self.journal["widths_mm"][is_wide])
