"""What the standard charts share: a panel for each condition, a look for each subject."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.apa import estimate_text
from puzzlebox.core.analysis.cells import Cell, passing
from puzzlebox.core.analysis.sample import NO_SAMPLE, Sample
from puzzlebox.core.analysis.scoring import plain
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.axes import measure_axis
from puzzlebox.core.charts.levels import subject_appearances, subject_levels
from puzzlebox.core.charts.mean_marks import heights_of, jitter, series_marks
from puzzlebox.core.project.runs import Run
from puzzlebox.core.trials.measures import Filter, Measure
from puzzlebox.models.base.units import count_text

TWO_OPTIONS = 1 / 2  # chance, on a pair
MOST_DOTS = 40  # with more sessions than this, dots would hide the bar
MOST_PANELS = 36
MOST_COLOURS = 24
BARS_NOTE = "Means with 95% CIs; dots are sessions; the dashed line is chance."
EXACT_NOTE = " Where every session scored 0 or 1, the CI is exact binomial."
LINES_NOTE = "Means with 95% CIs; the dashed line is chance."


CLAUSES: dict[str, set[type]] = {  # a note's words, and the marks without which they are left out
    " with 95% CIs": {c.Intervals, c.Band},
    "; lines are 95% CIs": {c.Intervals},
    "; dots are sessions": {c.Points},
    "; the dashed line is chance": {c.Rule},
    "; the dashed line is the baseline": {c.Rule},
    " with its 95% band": {c.Band},
}


def values_in(cells: Sequence[Cell], column: str, where: Filter) -> list[Any]:
    """In the variable's own order."""
    having = [cell for cell in cells if column in cell.trials]
    if not having:
        return []
    found = (cell.trials[column][passing(cell.trials, where)].dropna().unique() for cell in having)
    return having[0].variables[column].in_order(map(plain, chain.from_iterable(found)))


def keys_for(cells: Sequence[Cell], kind: type[c.Bars | c.Line]) -> dict[int, c.Key]:
    """Run id -> its legend entry. Two runs of one subject in one experiment are never merged."""
    runs = list({cell.run.id: cell.run for cell in cells}.values())
    levels, looks = subject_levels(runs), subject_appearances(runs)
    by_label: dict[str, c.Key] = {}
    for run in runs:
        level = levels[run.id]
        by_label.setdefault(level.text, c.Key(level.text, looks[run.id], kind, level))
    return {run.id: by_label[levels[run.id].text] for run in runs}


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
    if panels == 4:
        return 2
    return min(panels, 3 if panels <= 12 else 4)


class CurvePoint(NamedTuple):
    x: float
    name: str
    sample: Sample
    where: Filter  # the trials behind it


@dataclass
class Canvas:
    """Collects one chart's panels, with the values behind them."""

    cells: Sequence[Cell]
    kind: type[c.Bars | c.Line] = c.Bars
    unit: str = "session"
    credits: list[c.Key] = field(default_factory=list)
    panels: list[c.Panel] = field(default_factory=list)
    data: list[dict[str, Any]] = field(default_factory=list)
    _counts: dict[str, set[int]] = field(default_factory=dict)  # unit -> each n there is of it
    _exact: bool = False
    _marks: list[c.Mark] = field(default_factory=list)
    _targets: list[c.Target] = field(default_factory=list)
    _means: list[c.Mean] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.keys = keys_for(self.cells, self.kind)

    def add(self, *marks: c.Mark) -> None:
        self._marks += marks

    def value(
        self, cell: Cell, x: float, name: str, sample: Sample, where: Filter
    ) -> stats.Estimate:
        """Note a plotted mean, for hovering and for the source data."""
        estimate = stats.estimate(sample)
        self.note(cell, x, estimate.mean, name, estimate, where)
        return estimate

    def note(
        self,
        cell: Cell,
        x: float,
        y: float,
        name: str,
        estimate: stats.Estimate,
        where: Filter,
    ) -> None:
        subject = self.keys[cell.run.id].label
        self._counts.setdefault(estimate.unit, set()).add(estimate.n)
        self._exact |= estimate.exact and estimate.unit == "session"
        text = f"{subject}\n{name}: {estimate_text(estimate)}"
        self._targets.append(
            c.Target(x, y, text, [(cell.run.id, {"condition": cell.condition, **where})])
        )
        low, high = estimate.interval or (None, None)
        names = {"experiment": cell.run.experiment, "subject": subject, "condition": cell.condition}
        numbers = {
            "mean": estimate.mean,
            "ci_low": low,
            "ci_high": high,
            f"n_{estimate.unit}s": estimate.n,
        }
        self.data.append({**names, "value": name, **numbers})

    def bar(
        self,
        cell: Cell,
        x: float,
        width: float,
        name: str,
        sample: Sample,
        where: Filter,
        appearance: c.Appearance | None = None,
    ) -> stats.Estimate | None:
        if not len(sample):
            return None
        estimate = self.value(cell, x, name, sample, where)
        appearance = appearance or self.keys[cell.run.id].appearance
        has_dots = 1 < len(sample) <= MOST_DOTS and sample.unit == "session"
        row = len(self.data) - 1
        self._means.append(
            c.Mean(round(x), x, width, sample, estimate, appearance, "bars", row, has_dots)
        )
        self.add(c.Bars([x], [estimate.mean], width * 0.92, appearance))
        if estimate.interval:
            self.add(c.Intervals([x], [estimate.interval[0]], [estimate.interval[1]]))
        if has_dots:
            self.dots(x, width * 0.33, sample.values)
        return estimate

    def dots(
        self, x: float, spread: float, scores: np.ndarray, appearance: c.Appearance | None = None
    ) -> None:
        """The sessions behind the value last noted. They join it in the source data."""
        xs = [x + dx for dx in jitter(len(scores), spread)]
        self.add(c.Points(xs, list(scores), appearance or c.Appearance()))
        self.data[-1]["dots"] = tuple(round(float(score), 4) for score in scores)

    def curve(
        self,
        cell: Cell,
        points: Iterable[CurvePoint],
        appearance: c.Appearance | None = None,
        spread: str = "ci",
        shift: float = 0,
    ) -> None:
        """`shift` keeps it clear of the other subjects' curves."""
        appearance = appearance or self.keys[cell.run.id].appearance
        means = []
        for x, name, sample, where in points:
            if len(sample):
                estimate = self.value(cell, x + shift, name, sample, where)
                row = len(self.data) - 1
                means.append(
                    c.Mean(
                        x, x + shift, 0.6, sample, estimate, appearance, "lines", row, spread=spread
                    )
                )
        if means:
            self.add(*series_marks(means, is_number_line=True))
            self._means += means

    def bars(
        self,
        group: Sequence[Cell],
        column: str,
        measure: Measure,
        names: Mapping[Any, str],
        first: int = 0,
    ) -> None:
        """Each cell's bar at each of the named values of a column."""
        for cell, offset, width in side_by_side(group):
            for x, name, sample, where in _points(cell, column, measure, names, first):
                self.bar(cell, x + offset, width, name, sample, where)

    def curves(
        self,
        group: Sequence[Cell],
        column: str,
        measure: Measure,
        names: Mapping[Any, str],
        first: int = 0,
    ) -> None:
        for cell, offset, _ in side_by_side(group):
            self.curve(cell, _points(cell, column, measure, names, first), shift=offset / 3)

    def begin_measure(self, measure: Measure) -> None:
        """What is drawn next counts this measure's units."""
        self.unit = measure.unit_name

    def baselines(self, group: Sequence[Cell], measures: Sequence[Measure]) -> None:
        """For a panel with a measure at each place. Cells whose chance differs each have their own."""
        self.add(
            *rules(
                [
                    (x + offset, width, cell.baseline(measure))
                    for x, measure in enumerate(measures)
                    for cell, offset, width in side_by_side(group)
                ]
            )
        )

    def baselines_by(
        self, group: Sequence[Cell], column: str, measure: Measure, values: Sequence[Any]
    ) -> None:
        """For a panel with a level of the column at each place."""
        places = []
        for cell, offset, width in side_by_side(group):
            samples = cell.split(column, measure)
            places += [
                (
                    x + offset,
                    width,
                    cell.baseline(measure.narrowed(**{column: value}), samples[value]),
                )
                for x, value in enumerate(values)
                if value in samples
            ]
        self.add(*rules(places))

    def finish_measure(self, title: str, across: c.Axis, measure: Measure) -> None:
        """Finish a panel with the measure's axis."""
        self.finish_panel(title, across, measure_axis(measure, *self._reach()))

    def number_axis(self, label: str) -> c.Axis:
        """With room for the panel being drawn."""
        return c.number_axis(label, *self._reach())

    def _reach(self) -> tuple[float, float]:
        """The top and the bottom of the panel being drawn."""
        heights = heights_of(self._marks)
        # An interval may reach below zero though no score does.
        has_negatives = any(row["mean"] < 0 or min(row.get("dots", [0])) < 0 for row in self.data)
        return max([1, *heights]), min([0, *heights]) if has_negatives else 0

    def finish_panel(self, title: str, x: c.Axis, y: c.Axis) -> None:
        self.panels.append(c.Panel(title, x, y, self._marks, self._targets, self._means))
        self._means = []
        self._marks = []
        self._targets = []

    def share_y(self, axis: c.Axis) -> None:
        """For a scale that is known only once every panel is."""
        self.panels = [replace(panel, y=axis) for panel in self.panels]

    def chart(
        self,
        title: str,
        caption: str,
        marks: str,
        keys: Sequence[c.Key] | None = None,
        columns: int = 0,
    ) -> c.Chart:
        drawn = {type(mark) for panel in self.panels for mark in panel.marks}
        for words, kinds in CLAUSES.items():
            marks = marks if drawn & kinds else marks.replace(words, "")
        counts = self._counts or {self.unit: {0}}
        note = f"{marks} n = {' or '.join(n_text(*entry) for entry in counts.items())}."
        if self._exact and "CI" in marks:
            note += EXACT_NOTE
        if len(self.panels) > MOST_PANELS:
            note += f" Only the first {MOST_PANELS} of {len(self.panels)} panels are drawn."
        panels = self.panels[:MOST_PANELS]
        legend = list(dict.fromkeys(self.keys.values() if keys is None else keys))
        if len(legend) > MOST_COLOURS:
            note += f" The {len(legend):,} colours are too many for a legend; the source data name each."
            legend = []
        return c.Chart(
            title,
            panels,
            columns or columns_for(max(len(panels), 1), self.cells[0].run),
            list(dict.fromkeys([*legend, *self.credits])),
            note,
            caption,
            self.data,
            marks,
        )


def n_text(unit: str, counts: Collection[int]) -> str:
    if len(counts) == 1:
        return count_text(min(counts), unit)
    return f"{min(counts):,}–{max(counts):,} {unit}s"


def _points(
    cell: Cell, column: str, measure: Measure, names: Mapping[Any, str], first: float
) -> list[CurvePoint]:
    samples = cell.split(column, measure)
    return [
        CurvePoint(first + n, name, samples.get(value, NO_SAMPLE), {**measure.where, column: value})
        for n, (value, name) in enumerate(names.items())
    ]


def side_by_side(cells: Sequence[Cell]) -> list[tuple[Cell, float, float]]:
    """Each cell with the offset and width of its bar within a group."""
    runs = list(dict.fromkeys(cell.run.id for cell in cells))
    width = min(0.8 / max(len(runs), 1), 0.6)
    return [
        (cell, (runs.index(cell.run.id) - (len(runs) - 1) / 2) * width, width) for cell in cells
    ]


def rules(places: Sequence[tuple[float, float, float | None]]) -> list[c.Rule]:
    """From (x, width, baseline): a line across the panel, or one at each place if they differ."""
    known = [(x, width, y) for x, width, y in places if y is not None]
    if known and np.ptp([y for _, _, y in known]) < 1e-9:
        return [c.Rule(known[0][2])]
    return [c.Rule(y, (x - width / 2, x + width / 2)) for x, width, y in known]
