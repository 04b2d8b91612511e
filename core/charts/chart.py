"""A chart as plain numbers and labels. pyqtgraph paints it on screen, matplotlib into files."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from puzzlebox.core.analysis.sample import Sample
from puzzlebox.core.analysis.stats import Estimate

# Okabe and Ito's palette, which colour-blind readers can tell apart, with Paul Tol's indigo
# (lightened) and olive in place of its black and yellow.
SUBJECT_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6655BB", "#999933",
)  # fmt: skip
# After the usual eight come others from Paul Tol's schemes.
ALL_COLOURS = (
    *SUBJECT_COLOURS,
    "#882255", "#44AA99", "#DDCC77", "#332288", "#EE8866", "#117733", "#AA4499", "#777777",
    "#77AADD", "#BBCC33", "#FFAABB", "#663333", "#99DDFF", "#CC3311", "#225555", "#EEDD88",
)  # fmt: skip
INK = "ink"  # the colour of text: black on paper, light in a dark window
GREY = "#999999"
Numbers = Sequence[float]


@dataclass(frozen=True)
class Appearance:
    colour: str = INK
    # Picks a marker, and in greyscale a shade, a hatching and a dash, so colour is never alone.
    pattern: int = 0
    marker: str = ""  # in a figure, the user's choice of these
    hatching: str = ""


@dataclass(frozen=True)
class Level:
    """A group of a chart. A figure's edits go by `variable` and `id`, which outlast its text."""

    variable: str
    id: str
    text: str
    variable_label: str


@dataclass(frozen=True)
class Bars:
    x: Numbers
    height: Numbers
    width: float
    appearance: Appearance


@dataclass(frozen=True)
class Intervals:
    x: Numbers
    low: Numbers
    high: Numbers
    appearance: Appearance = Appearance()


@dataclass(frozen=True)
class Line:
    x: Numbers
    y: Numbers
    appearance: Appearance
    markers: bool = False
    joined: bool = True


@dataclass(frozen=True)
class Boxes:
    x: Numbers
    values: Sequence[Numbers]  # of each: the low whisker, the three quartiles and the high whisker
    width: float
    appearance: Appearance

    def strokes(self) -> list[tuple[tuple[float, float], tuple[float, float]]]:
        """The whiskers and medians, from (x, y) to (x, y)."""
        half = self.width / 2
        return [
            stroke
            for x, (low, lower, median, upper, high) in zip(self.x, self.values, strict=True)
            for stroke in (
                ((x, low), (x, lower)),
                ((x, upper), (x, high)),
                ((x - half, median), (x + half, median)),
            )
        ]


@dataclass(frozen=True)
class Points:
    """Single sessions, drawn small."""

    x: Numbers
    y: Numbers
    appearance: Appearance = Appearance()


@dataclass(frozen=True)
class Published:
    """Somebody else's values, drawn as open symbols."""

    x: Numbers
    y: Numbers
    appearance: Appearance = Appearance()


@dataclass(frozen=True)
class Band:
    x: Numbers
    low: Numbers
    high: Numbers
    appearance: Appearance


@dataclass(frozen=True)
class Rule:
    """A dashed horizontal line, such as chance."""

    y: float
    span: tuple[float, float] | None = None  # from x to x, if not across the whole panel


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str


@dataclass(frozen=True)
class Heat:
    """Cell (row, column) is centred on x = column, y = row. Values run from 0 to 1."""

    values: Sequence[Sequence[float | None]]
    texts: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Mean:
    """What lies behind a bar or a point, from which a figure can draw it in another way."""

    place: float  # of its level on the x axis
    x: float  # beside that place, if it shares it with other series
    width: float
    sample: Sample = field(compare=False)
    estimate: Estimate
    appearance: Appearance
    mark: str  # bars, dots, lines or boxes
    row: int  # of the chart's data
    has_dots: bool = False
    spread: str = "ci"  # what its error bar is: ci, sem, sd or none
    id: str = ""  # in a built chart, its level of every factor


Mark = Bars | Boxes | Intervals | Line | Points | Published | Band | Rule | Label | Heat


@dataclass(frozen=True)
class Target:
    """A value that can be pointed at: what to say about it, and which trials lie behind it."""

    x: float
    y: float
    text: str
    trials: Sequence[tuple[int, Mapping[str, Any]]]  # a run's id, and a filter on its trials


@dataclass(frozen=True)
class Axis:
    label: str
    limits: tuple[float, float]  # the first is at the left, or at the bottom
    ticks: Sequence[tuple[float, str]]
    levels: Mapping[float, Level] = field(default_factory=dict)  # by place; none on a number line
    meaning: str = ""  # the name of its measure or variable, if its label does not settle that


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    targets: Sequence[Target] = ()
    means: Sequence[Mean] = ()  # if all of its bars, lines and dots are of means
    levels: Sequence[Level] = ()  # that its title names


@dataclass(frozen=True)
class Key:
    label: str
    appearance: Appearance
    kind: type[Bars | Line | Points | Published | Heat] = Bars
    level: Level | None = None
    has_marker: bool = True  # if it is a line
    heat: float | None = None  # its place on the scale, if it names a colour of a heat map


@dataclass(frozen=True)
class HeatScale:
    """What a heat map's colours mean."""

    label: str
    zero: float = 0  # where a proportion of 0 lies on the scale of `heat_colour`


@dataclass(frozen=True)
class Chart:
    """With no panels it is a table of its data."""

    title: str
    panels: Sequence[Panel]
    columns: int = 1
    keys: Sequence[Key] = ()
    note: str = ""  # what the marks are and what n counts
    caption: str = ""  # what is shown
    data: Sequence[Mapping[str, Any]] = field(default_factory=tuple)  # the plotted values
    marks_note: str = ""  # the opening of the note, which says what the marks are
    is_crossed: bool = False  # whether each panel has a level for its row and one for its column
    heat_scale: HeatScale | None = None
    targets: Sequence[Target] = ()  # of a table: x is a cell's column, and y its row

    @property
    def rows(self) -> int:
        return -(-len(self.panels) // self.columns)

    def shows_labels(self, index: int) -> tuple[bool, bool]:
        """Whether a panel needs its x and its y label, or shares them with a neighbour."""
        panel, below = self.panels[index], index + self.columns
        same_below = below < len(self.panels) and self.panels[below].x.label == panel.x.label
        same_left = index % self.columns > 0 and self.panels[index - 1].y.label == panel.y.label
        return not same_below, not same_left


def merged(marks: Sequence[Mark]) -> list[Mark]:
    """With bars, intervals and dots that look alike as one mark each, since every mark takes time."""
    others: list[Mark] = []
    alike: dict[object, list[Any]] = {}
    for mark in marks:
        if isinstance(mark, Bars | Intervals | Points):
            alike.setdefault((type(mark), mark.appearance, getattr(mark, "width", 0)), []).append(
                mark
            )
        else:
            others.append(mark)
    for group in alike.values():
        names = (name for name in ("x", "y", "height", "low", "high") if hasattr(group[0], name))
        joined = {
            name: [value for mark in group for value in getattr(mark, name)] for name in names
        }
        others.append(replace(group[0], **joined))
    return others


def heat_colour(value: float | None, paper: str = "#FFFFFF") -> str:
    """Orange below a half, the paper's colour at it and blue above; grey where there are no data."""
    if value is None:
        end, strength = (128, 128, 128), 0.27
    else:
        end, strength = (0, 114, 178) if value >= 0.5 else (230, 159, 0), abs(value - 0.5) * 2
    parts = zip(bytes.fromhex(paper[1:]), end, strict=True)
    return "#" + "".join(f"{round(start + (part - start) * strength):02X}" for start, part in parts)


def subject_colour(index: int) -> str:
    return ALL_COLOURS[index % len(ALL_COLOURS)]


def number_axis(label: str, most: float, least: float = 0, finest_power: int = 0) -> Axis:
    """Between round numbers, and taking in 0. Ticks are at least 10 to the `finest_power` apart."""
    least = min(least, 0)
    steps = (size * 10.0**power for power in range(finest_power, 300) for size in (1, 2, 5))
    step = next(step for step in steps if (most - least) / step <= 5)
    ticks = [n * step for n in range(math.floor(least / step), math.ceil(most / step) + 1)]
    labelled = [(tick, f"{tick:,.12g}".replace("-", "−")) for tick in ticks]
    return Axis(label, (ticks[0] * 1.05, ticks[-1] * 1.05), labelled)
