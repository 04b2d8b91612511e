"""What a figure is made of, and every edit to it."""

from pydantic import Field

from puzzlebox.core.publish.figures.looks import Looks
from puzzlebox.core.publish.figures.sources import Source
from puzzlebox.core.publish.figures.style import FigureStyle
from puzzlebox.models.base.settings import Settings, setting

CORNERS = {
    "top left": "Inside, top left",
    "top right": "Inside, top right",
    "bottom left": "Inside, bottom left",
    "bottom right": "Inside, bottom right",
}


class Scale(Settings):
    """Of an axis with numbers. None leaves each to the data."""

    low: float | None = None
    high: float | None = None
    step: float | None = None
    of: str = ""  # the slot of the axis that they were set for; they hold for no other
    same_as: int = 0  # the id of the panel whose axis it shares

    @property
    def has_limits(self) -> bool:
        return (self.low, self.high, self.step) != (None, None, None)


class Marking(Settings):
    """How a chart is drawn."""

    mark: str = setting(
        "",
        "Marks",
        choices={
            "": "As in Results",
            "bars": "Bars",
            "dots": "Dots",
            "lines": "Lines",
            "boxes": "Boxes",
        },
    )
    spread: str = setting(
        "",
        "Error bars",
        choices={"": "As in Results", "ci": "95% CI", "sem": "SEM", "sd": "SD", "none": "None"},
    )
    dots: str = setting(
        "", "A dot for each session", choices={"": "As in Results", "show": "Show", "hide": "Hide"}
    )
    legend: str = setting(
        "",
        "Legend",
        choices={
            "": "As the page has it",
            "top": "Above this panel",
            "bottom": "Below this panel",
            "right": "At its right",
            **CORNERS,
            "none": "Hidden",
        },
    )
    columns: int = setting(0, "Plots in a row", limits=(0, 12), zero="Automatic")
    headings: bool = setting(True, "Headings for rows and columns")
    each_lettered: bool = setting(False, "A letter for each plot")
    p_values: bool = setting(False, "p values on brackets, not stars")


class Panel(Settings):
    id: int
    source: Source = Field(discriminator="kind")
    width: float = Field(default=1, gt=0)  # against the others of its row
    texts: dict[str, str] = {}  # noqa: RUF012 - a text's place in the panel -> what to print there
    marking: Marking = Marking()
    x: Scale = Scale()
    y: Scale = Scale()
    brackets: tuple[tuple[str, str], ...] = ()  # the ids of the two means


class Row(Settings):
    panels: tuple[Panel, ...]
    height_mm: float = setting(
        0.0, "Height of its row", limits=(0, 500), unit="mm", zero="Automatic"
    )


class Recipe(Settings):
    name: str = "Figure"
    rows: tuple[Row, ...] = ()
    style: FigureStyle = FigureStyle()
    looks: dict[str, Looks] = {}  # noqa: RUF012 - of the variables for which it departs from the study's
    opening: str = ""  # the user's own words, before the caption that is written from the data
    # Format 1 reworded a figure by its texts. That still holds for whatever has no edit of its own.
    wording: dict[str, str] = {}  # noqa: RUF012

    @classmethod
    def of(cls, source: Source, **more: object) -> "Recipe":
        return cls.checked({"rows": [Row(panels=(Panel(id=1, source=source),))], **more})

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row.panels]

    def panel(self, panel_id: int) -> Panel | None:
        return next((panel for panel in self.panels if panel.id == panel_id), None)

    def row_of(self, panel_id: int) -> int:
        return next(n for n, row in enumerate(self.rows) if panel_id in [p.id for p in row.panels])
