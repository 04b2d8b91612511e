"""What the standard charts share: a panel for each condition, a look for each subject."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.data import NO_SCORES, Cell, Scores
from puzzlebox.core.analysis.wording import estimate_text
from puzzlebox.core.charts import chart as c
from puzzlebox.core.project.runs import Run
from puzzlebox.models.base.progress import OnProgress

MOST_DOTS = 40  # with more sessions than this, dots would hide the bar
MOST_INTERVALS = 15  # on one curve; more are drawn as a band
MOST_PANELS = 36
BARS_NOTE = "Means with 95% CIs; dots are sessions; the dashed line is chance."
LINES_NOTE = "Means with 95% CIs; the dashed line is chance."


CLAUSES: dict[str, set[type]] = {  # a note's words, and the marks without which they are left out
    " with 95% CIs": {c.Intervals, c.Band},
    "; lines are 95% CIs": {c.Intervals},
    "; dots are sessions": {c.Points},
    " with its 95% band, clustered by session": {c.Band},
}


def proportion_axis(label: str = "Proportion correct") -> c.Axis:
    return c.Axis(label, (0, 1.04), [(n / 4, f"{n / 4:.2f}") for n in range(5)])


def category_axis(label: str, names: Sequence[object], first: int = 0) -> c.Axis:
    step = next((s for s in (1, 2, 5, 10, 20, 50) if len(names) <= 12 * s), 100)  # for numbers
    ticks = [
        (float(first + n), str(name))
        for n, name in enumerate(names)
        if not isinstance(name, int) or (first + n) % step == 0
    ]
    return c.Axis(label, (first - 0.6, first + max(len(names), 1) - 0.4), ticks)


def heat_axes(
    across: str, columns: Sequence[str], down: str, rows: Sequence[str]
) -> tuple[c.Axis, c.Axis]:
    x, y = ([(float(n), name) for n, name in enumerate(names)] for names in (columns, rows))
    return c.Axis(across, (-0.5, len(x) - 0.5), x), c.Axis(down, (len(y) - 0.5, -0.5), y)


def values_in(cells: Sequence[Cell], column: str, where: Mapping[str, Any]) -> list[Any]:
    """Numbers in order of size, and text in natural order."""
    tables = (cell.where(where) for cell in cells)
    found = {v for table in tables if column in table for v in table[column].dropna().unique()}
    whole = {v if isinstance(v, str) else int(v) for v in found}
    return sorted(whole, key=lambda v: re.sub(r"\d+", lambda m: m[0].zfill(12), str(v)))


def jitter(count: int, width: float) -> list[float]:
    """The same offsets every time, so that a figure can be redrawn exactly."""
    draw = Random(count)
    return [draw.uniform(-width, width) for _ in range(count)]


def keys_for(cells: Sequence[Cell], kind: type[c.Bars | c.Line]) -> dict[int, c.Key]:
    """Run id -> its legend entry. Two runs of one subject in one experiment are never merged."""
    runs = {cell.run.id: cell.run for cell in cells}
    uses = Counter((run.experiment, run.label) for run in runs.values())
    by_label: dict[str, c.Key] = {}
    keys = {}
    for run in runs.values():
        label = f"{run.label}, run {run.id}" if uses[run.experiment, run.label] > 1 else run.label
        if label not in by_label:
            taken = {key.appearance.colour for key in by_label.values()}
            own = c.subject_colour(run.colour)
            colour = next((k for k in (own, *c.SUBJECT_COLOURS) if k not in taken), own)
            by_label[label] = c.Key(label, c.Appearance(colour, len(by_label)), kind)
        keys[run.id] = by_label[label]
    return keys


def by_condition(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Panel title -> the cells drawn in it."""
    panels = defaultdict(list)
    for cell in cells:
        panels[cell.title].append(cell)
    return dict(panels)


def columns_for(panels: int, run: Run) -> int:
    """As the papers do, give each level of the last factor its own column."""
    levels = [len(levels) for levels in run.design.factors.values()]
    if levels and panels == len(run.plan) and levels[-1] <= 4:
        return min(levels[-1], panels)
    return 2 if panels == 4 else min(panels, 3 if panels <= 12 else 4)


@dataclass
class Canvas:
    """Collects one chart's panels, with the values behind them."""

    cells: Sequence[Cell]
    kind: type[c.Bars | c.Line] = c.Bars
    unit: str = "session"
    proportions: bool = True
    credits: list[c.Key] = field(default_factory=list)
    panels: list[c.Panel] = field(default_factory=list)
    data: list[dict[str, Any]] = field(default_factory=list)
    _exact: bool = False
    _marks: list[c.Mark] = field(default_factory=list)
    _targets: list[c.Target] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.keys = keys_for(self.cells, self.kind)

    def add(self, *marks: c.Mark) -> None:
        self._marks += marks

    def value(
        self, cell: Cell, x: float, name: str, scores: Scores, where: Mapping[str, Any]
    ) -> stats.Estimate:
        """Note a plotted mean, for hovering and for the source data."""
        estimate = stats.estimate(scores, self.proportions)
        self.note(cell, x, estimate.mean, name, estimate, where)
        return estimate

    def note(
        self, cell: Cell, x: float, y: float, name: str, estimate: stats.Estimate,
        where: Mapping[str, Any],
    ) -> None:  # fmt: skip
        subject = self.keys[cell.run.id].label
        self._exact |= estimate.exact and self.unit == "session"
        text = f"{subject}\n{name}: {estimate_text(estimate, self.unit)}"
        self._targets.append(
            c.Target(x, y, text, cell.run.id, {"condition": cell.condition, **where})
        )
        low, high = estimate.interval or (None, None)
        names = {"experiment": cell.run.experiment, "subject": subject, "condition": cell.condition}
        numbers = {
            "mean": estimate.mean,
            "ci_low": low,
            "ci_high": high,
            f"n_{self.unit}s": estimate.n,
        }
        self.data.append({**names, "value": name, **numbers})

    def bar(
        self, cell: Cell, x: float, width: float, name: str, scores: Scores,
        where: Mapping[str, Any], appearance: c.Appearance | None = None,
    ) -> stats.Estimate | None:  # fmt: skip
        if scores.empty:
            return None
        estimate = self.value(cell, x, name, scores, where)
        self.add(
            c.Bars(
                [x], [estimate.mean], width * 0.92, appearance or self.keys[cell.run.id].appearance
            )
        )
        if estimate.interval:
            self.add(c.Intervals([x], [estimate.interval[0]], [estimate.interval[1]]))
        if 1 < len(scores) <= MOST_DOTS and self.unit == "session":
            self.dots(x, width * 0.33, scores)
        return estimate

    def dots(
        self, x: float, spread: float, scores: Scores, appearance: c.Appearance | None = None
    ) -> None:
        """The sessions behind the value last noted. They join it in the source data."""
        xs = [x + dx for dx in jitter(len(scores), spread)]
        self.add(c.Points(xs, list(scores), appearance or c.Appearance()))
        self.data[-1]["dots"] = tuple(round(float(score), 4) for score in scores)

    def curve(
        self, cell: Cell, points: Iterable[tuple[float, str, Scores, Mapping[str, Any]]],
        appearance: c.Appearance | None = None, intervals: bool = True,
    ) -> None:  # fmt: skip
        appearance = appearance or self.keys[cell.run.id].appearance
        drawn = [(x, self.value(cell, x, *rest)) for x, *rest in points if len(rest[1])]  # type: ignore[arg-type]
        spans = [(x, *e.interval) for x, e in drawn if e.interval and intervals]
        if spans:
            xs, lows, highs = zip(*spans, strict=True)
            self.add(
                (c.Band if len(spans) > MOST_INTERVALS else c.Intervals)(
                    xs, lows, highs, appearance
                )
            )
        if drawn:
            self.add(
                c.Line(
                    [x for x, _ in drawn], [e.mean for _, e in drawn], appearance, len(drawn) <= 30
                )
            )

    def bars(
        self, group: Sequence[Cell], column: str, where: Mapping[str, Any], names: Mapping[Any, str],
        first: int = 0, score: str = "correct",
    ) -> None:  # fmt: skip
        """Each cell's bar at each of the named values of a column."""
        for cell, offset, width in side_by_side(group):
            scores = cell.split(column, where, score)
            for x, (value, name) in enumerate(names.items(), first):
                self.bar(
                    cell,
                    x + offset,
                    width,
                    name,
                    scores.get(value, NO_SCORES),
                    {**where, column: value},
                )

    def curves(
        self, group: Sequence[Cell], column: str, where: Mapping[str, Any], names: Mapping[Any, str],
        first: int = 0, score: str = "correct",
    ) -> None:  # fmt: skip
        for cell, offset, _ in side_by_side(group):
            scores = cell.split(column, where, score)
            self.curve(cell, [
                (x + offset / 3, name, scores.get(value, NO_SCORES), {**where, column: value})
                for x, (value, name) in enumerate(names.items(), first)
            ])  # fmt: skip

    def count_axis(self, label: str) -> c.Axis:
        """Tall enough for the panel being drawn."""
        tops = [
            y for m in self._marks for name in ("y", "height", "high") for y in getattr(m, name, ())
        ]
        return c.number_axis(label, max([1, *tops]))

    def finish_panel(self, title: str, x: c.Axis, y: c.Axis) -> None:
        self.panels.append(c.Panel(title, x, y, self._marks, self._targets))
        self._marks, self._targets = [], []

    def share_y(self, axis: c.Axis) -> None:
        """For a scale that is known only once every panel is."""
        self.panels = [replace(panel, y=axis) for panel in self.panels]

    def chart(
        self, title: str, caption: str, marks: str, keys: Sequence[c.Key] | None = None,
        columns: int = 0,
    ) -> c.Chart:  # fmt: skip
        counts = sorted({row[f"n_{self.unit}s"] for row in self.data}) or [0]
        n = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,}–{counts[-1]:,}"
        drawn = {type(mark) for panel in self.panels for mark in panel.marks}
        for words, kinds in CLAUSES.items():
            marks = marks if drawn & kinds else marks.replace(words, "")
        note = f"{marks} n = {n} {self.unit}{'' if counts == [1] else 's'}."
        if self._exact and "CI" in marks:
            note += " Where every session scored 0 or 1, the CI is exact binomial."
        if len(self.panels) > MOST_PANELS:
            note += f" Only the first {MOST_PANELS} of {len(self.panels)} panels are drawn."
        panels = self.panels[:MOST_PANELS]
        return c.Chart(
            title,
            panels,
            columns or columns_for(max(len(panels), 1), self.cells[0].run),
            list(dict.fromkeys([*(self.keys.values() if keys is None else keys), *self.credits])),
            note,
            caption,
            self.data,
        )


def side_by_side(cells: Sequence[Cell]) -> list[tuple[Cell, float, float]]:
    """Each cell with the offset and width of its bar within a group."""
    runs = list(dict.fromkeys(cell.run.id for cell in cells))
    width = min(0.8 / max(len(runs), 1), 0.6)
    return [
        (cell, (runs.index(cell.run.id) - (len(runs) - 1) / 2) * width, width) for cell in cells
    ]


@dataclass(frozen=True)
class View:
    """One way of looking at results."""

    group: str
    title: str
    draw: Callable[[Sequence[Cell], bool], c.Chart]  # (cells, whether to add published values)
    describe: Callable[[Sequence[Cell]], list[str]]
    has_published: bool = False
    suits: Callable[[Cell], bool] | None = None  # None: the paradigm names the view
    prepare: Callable[[Cell, OnProgress], object] | None = None  # slow work, which can be cancelled
    # What to show while that work goes on; it returns None once there is nothing to wait for.
    sketch: Callable[[Sequence[Cell]], c.Chart | None] = lambda cells: None
