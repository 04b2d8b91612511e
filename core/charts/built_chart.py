"""The chart builder's chart: a measure by any factors, as bars, dots, lines or boxes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.apa import estimate_text
from puzzlebox.core.analysis.explore.dataset import Dataset, Key
from puzzlebox.core.analysis.explore.factors import Factor
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts import plotting
from puzzlebox.core.charts.axes import category_axis, measure_axis
from puzzlebox.core.charts.levels import factor_levels
from puzzlebox.core.charts.mean_marks import marks_text, series_marks
from puzzlebox.core.trials.measures import CHANCE
from puzzlebox.models.base.errors import PuzzleboxError

MOST_DOTS_IN_ALL = 3000


class _Drawing:
    def __init__(self, data: Dataset) -> None:
        self.data, self.spec = data, data.spec
        self.estimates = {key: stats.estimate(sample) for key, sample in data.samples.items()}
        self.rows = {key: row for row, key in enumerate(data.samples)}
        self.named = {factor.name: factor_levels(data, factor) for factor in data.factors}
        self.legend = self._legend()
        x = self.factor(self.spec.x)
        self.is_number_line = bool(
            x and x.places and self.spec.mark == "lines" and len(x.places) > 1
        )
        dots = sum(map(len, data.samples.values()))
        most = max(map(len, data.samples.values()))
        self.has_dots = (
            self.spec.mark != "lines"
            and dots <= MOST_DOTS_IN_ALL
            and (most <= plotting.MOST_DOTS or self.spec.mark == "dots")
        )

    def factor(self, name: str) -> Factor | None:
        return next((one for one in self.data.factors if one.name == name), None)

    def level(self, key: Key, name: str) -> int:
        return key[self.spec.by.index(name)] if name else 0

    def levels(self, name: str) -> list[int]:
        return sorted({self.level(key, name) for key in self.data.samples})

    def _legend(self) -> dict[int, c.Key]:
        """A subject keeps the colour that it has everywhere else."""
        kind = c.Bars if self.spec.mark in ("bars", "boxes") else c.Line
        if not (factor := self.factor(self.spec.colour)):
            return {}
        levels = self.levels(factor.name)
        if len(levels) > plotting.MOST_COLOURS:
            raise PuzzleboxError(
                f"“{factor.variable.label}” has {len(levels):,} levels, and at most "
                f"{plotting.MOST_COLOURS} can be told apart by colour. Put it on X, or add a filter."
            )
        if factor.name == "subject":
            keys = plotting.keys_for([one.cell for one in self.data.sources], kind)
            runs = {
                self.level(key, "subject"): own[0].cell.run
                for key, own in self.data.members.items()
            }
            return {level: keys[runs[level].id] for level in levels}
        return {
            level: c.Key(
                factor.title(level),
                c.Appearance(c.subject_colour(n), n),
                kind,
                self.named[factor.name][level],
            )
            for n, level in enumerate(levels)
        }

    def placed(self, keys: Sequence[Key]) -> dict[Key, c.Mean]:
        x, spec = self.factor(self.spec.x), self.spec
        is_dodged = spec.colour not in ("", spec.x, spec.rows, spec.columns)
        colours = (
            {level: n for n, level in enumerate(self.levels(spec.colour))} if is_dodged else {}
        )
        width = min(0.8 / max(len(colours), 1), 0.6)
        places: dict[int, float] = {level: n for n, level in enumerate(self.levels(spec.x))}
        spread = 1 / 3 if spec.mark == "lines" else 1.0
        if x and self.is_number_line:
            places = dict(enumerate(x.places))
            spread *= float(np.diff(x.places).min())
        means = {}
        for key in keys:
            colour = self.level(key, spec.colour)
            offset = (colours[colour] - (len(colours) - 1) / 2) * width * spread if colours else 0
            appearance = (
                self.legend[colour].appearance if self.legend else c.Appearance(c.subject_colour(0))
            )
            place = places[self.level(key, spec.x)]
            means[key] = c.Mean(
                place,
                place + offset,
                width,
                self.data.samples[key],
                self.estimates[key],
                appearance,
                spec.mark,
                self.rows[key],
                self.has_dots,
                id=mean_id(self.named.values(), key),
            )
        return dict(sorted(means.items(), key=lambda entry: entry[1].x))

    def marks(self, means: Mapping[Key, c.Mean]) -> Iterator[c.Mark]:
        series = defaultdict(list)
        for mean in means.values():
            series[mean.appearance].append(mean)
        for own in series.values():
            yield from series_marks(own, self.is_number_line)
        yield from plotting.rules(
            [(one.x, one.width, self.data.baseline(key)) for key, one in means.items()]
        )

    def target(self, key: Key, mean: c.Mean) -> c.Target:
        name = ", ".join(map(Factor.title, self.data.factors, key)) or self.data.measure.title
        text = f"{name}: {estimate_text(mean.estimate)}"
        y = (
            float(np.median(mean.sample.values))
            if self.spec.mark == "boxes"
            else mean.estimate.mean
        )
        return c.Target(mean.x, y, text, self.data.trials_of(key))

    def x_axis(self) -> c.Axis:
        if not (x := self.factor(self.spec.x)):
            return category_axis("", [self.data.measure.title])
        label = f"{x.variable.label} (in bins of {x.bin:.3g})" if x.bin else x.variable.label
        if not self.is_number_line:
            levels = [self.named[x.name][level] for level in self.levels(x.name)]
            axis = category_axis(label, [level.text for level in levels])
            return replace(axis, levels=dict(enumerate(levels)))
        margin = 0.6 * float(np.diff(x.places).min())
        limits = x.places[0] - margin, x.places[-1] + margin
        ticks = list(zip(x.places, x.labels, strict=True))
        if x.bin or len(ticks) > 12:
            ticks = [
                tick
                for tick in c.number_axis("", x.places[-1], x.places[0], -3).ticks
                if limits[0] <= tick[0] <= limits[1]
            ]
        return c.Axis(label, limits, ticks)

    def y_axis(self) -> c.Axis:
        values = [
            float(end)
            for one in self.data.samples.values()
            for end in (one.values.min(), one.values.max())
        ]
        drawn = values if self.has_dots or self.spec.mark == "boxes" else []
        drawn += [y for one in self.estimates.values() for y in (one.mean, *(one.interval or ()))]
        # An interval may reach below zero though no score does.
        return measure_axis(self.data.measure, max(drawn), min(drawn) if min(values) < 0 else 0)

    def marks_note(self, panels: Sequence[c.Panel]) -> str:
        text = marks_text([mean for panel in panels for mean in panel.means])
        if any(isinstance(mark, c.Rule) for panel in panels for mark in panel.marks):
            is_chance = self.data.measure.baseline == CHANCE
            text += f"; the dashed line is {'chance' if is_chance else 'the baseline'}"
        return f"{text}."


def mean_id(levels: Iterable[Mapping[int, c.Level]], key: Key) -> str:
    """`levels` are each factor's."""
    own = (named[place] for named, place in zip(levels, key, strict=True))
    return "\n".join(sorted(f"{level.variable}={level.id}" for level in own))


def rows(data: Dataset) -> list[dict[str, Any]]:
    """The plotted values."""
    found = []
    for key, sample in data.samples.items():
        estimate = stats.estimate(sample)
        low, high = estimate.interval or (None, None)
        levels = {one.name: one.value(level) for one, level in zip(data.factors, key, strict=True)}
        found.append(
            {
                **levels,
                "mean": estimate.mean,
                "ci_low": low,
                "ci_high": high,
                "n": estimate.n,
                "unit": estimate.unit,
            }
        )
    return found


def title_of(data: Dataset) -> str:
    what = data.measure.quantity
    what = what[0].upper() + what[1:] if what[1:2].islower() else what
    *most, last = [one.phrase for one in data.factors] or [""]
    return f"{what}, by {' and '.join(filter(None, [', '.join(most), last]))}" if last else what


def draw(data: Dataset) -> c.Chart:
    drawing, spec = _Drawing(data), data.spec
    facets = [name for name in dict.fromkeys((spec.rows, spec.columns)) if name]
    grid = list(product(*map(drawing.levels, facets)))
    if len(grid) > plotting.MOST_PANELS:
        raise PuzzleboxError(
            f"That would be {len(grid):,} panels, and a chart can have {plotting.MOST_PANELS}. Put the "
            "variable with the most levels on X, or add a filter."
        )
    keys = defaultdict(list)
    for key in data.samples:
        keys[tuple(drawing.level(key, name) for name in facets)].append(key)
    factors = [factor for name in facets if (factor := drawing.factor(name))]
    across = replace(drawing.x_axis(), meaning=spec.x)
    up = replace(drawing.y_axis(), meaning=data.measure.name)
    panels = []
    for levels in grid:
        means = drawing.placed(keys[levels])
        title = ", ".join(map(Factor.title, factors, levels))
        named = [
            replace(drawing.named[factor.name][level], text=factor.title(level))
            for factor, level in zip(factors, levels, strict=True)
        ]
        targets = list(map(drawing.target, means, means.values()))
        panels.append(
            c.Panel(
                title, across, up, list(drawing.marks(means)), targets, [*means.values()], named
            )
        )
    columns = len(drawing.levels(spec.columns))
    marks_note = drawing.marks_note(panels)
    counts = plotting.n_text(data.sampling.unit_name, {one.n for one in drawing.estimates.values()})
    return c.Chart(
        title_of(data),
        panels,
        columns if spec.rows or columns <= 4 else 3 if columns in (5, 6, 9) else 4,
        list(drawing.legend.values()),
        " ".join([marks_note, f"n = {counts}.", *data.notes]),
        f"{title_of(data)}. {data.measure.definition}".strip(),
        rows(data),
        marks_note,
        is_crossed=len(facets) == 2,
    )
