"""What a panel shows, read from the project and not yet edited or laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from PIL.Image import Image

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore.dataset import Dataset
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.project.runs import Run
from puzzlebox.core.trials.grids.grid import Grid

Voice = Literal["prompt", "reply", "right", "wrong", "feedback", "aside", "gap"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Content:
    caption: str
    note: str = ""  # which other panels may share
    heading: str = ""
    runs: Sequence[Run] = ()  # whose data it shows


@dataclass(frozen=True, kw_only=True, eq=False)
class ChartContent(Content):
    chart: Chart
    cells: Sequence[Cell]  # all that its source names, whether drawn or not
    dataset: Dataset | None  # if the chart builder drew it
    cautions: Sequence[str]  # why verdicts are withheld

    @cached_property
    def memory(self) -> dict[str, object]:
        """For slow work that lasts as long as these data do."""
        return {}


@dataclass(frozen=True)
class GridPair:
    heading: str
    input: Grid | None  # none for an answer, which stands beside the right one
    output: Grid | None
    crossed: Sequence[tuple[int, int]] = ()  # (row, column) of the output's wrong cells
    absence: str = "?"  # printed where there is no output


@dataclass(frozen=True, kw_only=True, eq=False)
class GridsContent(Content):
    pairs: Sequence[GridPair]
    reply: str = ""


@dataclass(frozen=True, eq=False)
class Inset:
    """A picture within a text."""

    image: Image
    height: float  # in millimetres, if there is room
    is_framed: bool = True


@dataclass(frozen=True)
class Turn:
    voice: Voice
    text: str
    speaker: str = ""
    parts: Sequence[str | Inset] = ()  # in place of the text, if that has pictures


@dataclass(frozen=True)
class Card:
    heading: str
    summary: str
    turns: Sequence[Turn]


@dataclass(frozen=True, kw_only=True, eq=False)
class CardsContent(Content):
    """A conversation is one card. A procedure has one for each stage, with arrows between them."""

    cards: Sequence[Card]
    most_lines: int
    conditions: Sequence[str] = ()  # of a procedure: those that it could be drawn for


@dataclass(frozen=True, kw_only=True, eq=False)
class PictureContent(Content):
    image: Image


@dataclass(frozen=True, kw_only=True, eq=False)
class StimuliContent(Content):
    groups: Mapping[str, Sequence[tuple[str, Image]]]  # a tag -> (name, picture) of each
    tags: Sequence[str]  # that it could be drawn for


@dataclass(frozen=True, kw_only=True, eq=False)
class Missing(Content):
    """The caption says why there is nothing to show."""

    cells: Sequence[Cell] = ()
