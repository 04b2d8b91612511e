"""What a figure is made of, so that it can be drawn again from newer data."""

from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.publish.figures.style import FigureStyle
from puzzlebox.models.base.settings import Settings

BUILT = "built"


class Part(Settings):
    """A view of some runs, a chart from the builder, or a drawing of an ARC task."""

    view: str = ""  # BUILT for a chart from the builder
    chart: ChartSpec | None = None
    runs: tuple[int, ...] = ()
    conditions: tuple[str, ...] = ()  # none stands for all
    published: bool = False
    task_set: str = ""
    task: str = ""


class Recipe(Settings):
    name: str = "Figure"
    parts: tuple[Part, ...]
    style: FigureStyle = FigureStyle()
    wording: dict[str, str] = {}  # noqa: RUF012 - a text in the figure -> what to print instead
