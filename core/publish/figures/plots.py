"""One plot of a chart, with its groups in the user's order and its means drawn as the user wants."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.mean_marks import heights_of, reach_of, series_marks
from puzzlebox.core.publish.figures.palette import UNNAMED, with_look
from puzzlebox.core.publish.figures.recipe import Marking
from puzzlebox.core.publish.figures.wording import Wording

MOST_DOTS = 500  # on one mean


@dataclass(frozen=True)
class Series:
    level: c.Level
    appearance: c.Appearance  # in this figure
    place: int  # in the order of the chart's series


@dataclass(frozen=True)
class PlacedMean:
    mean: c.Mean
    series: c.Level
    label: str  # printed above it
    baseline: float | None  # if it has one of its own


@dataclass(frozen=True)
class Plot:
    title: str
    slot: str  # of its title among the panel's texts, unless that is a level's name
    levels: Sequence[c.Level]  # that its title names
    x: c.Axis
    y: c.Axis
    means: Sequence[PlacedMean]
    others: Sequence[c.Mark]

    @property
    def heat(self) -> c.Heat | None:
        return next((mark for mark in self.others if isinstance(mark, c.Heat)), None)

    @property
    def bar_width(self) -> float:
        """In the units of the x axis, or 0 if it has no bars."""
        bars = (one.mean.width for one in self.means if one.mean.mark in ("bars", "boxes"))
        return max(bars, default=0)

    def narrowed(self, share: float) -> "Plot":
        """With each group of bars taking that share of its room."""

        def narrow(mean: c.Mean) -> c.Mean:
            return replace(
                mean, x=mean.place + (mean.x - mean.place) * share, width=mean.width * share
            )

        return replace(self, means=[replace(one, mean=narrow(one.mean)) for one in self.means])

    def marks(self) -> Iterator[c.Mark]:
        yield from self.others
        series = defaultdict(list)
        for one in sorted(self.means, key=lambda one: one.mean.x):
            mean = one.mean
            series[one.series, mean.appearance, mean.mark].append(mean)
            if one.baseline is not None:
                yield c.Rule(one.baseline, (mean.x - mean.width / 2, mean.x + mean.width / 2))
            if one.label:
                yield c.Label(mean.x, reach_of(mean)[1], one.label)
        for means in series.values():
            yield from series_marks(means, is_number_line=len(means) > 1)

    def reach(self) -> tuple[float, float] | None:
        """The lowest and the highest that its marks go."""
        heights = [y for one in self.means for y in reach_of(one.mean)]
        heights += heights_of(self.others)
        return (min(heights), max(heights)) if heights else None


def _ordered(axis: c.Axis, wording: Wording) -> tuple[c.Axis, dict[float, float]]:
    """With each level's new place, by its old one."""
    if not axis.levels:
        return axis, {}
    in_order = sorted(axis.levels, key=lambda place: wording.place(axis.levels[place]))
    places = dict(zip(in_order, sorted(axis.levels), strict=True))
    names = {place: wording.name(level) for place, level in axis.levels.items()}
    ticks = sorted((places[place], names[place]) for place, _ in axis.ticks)
    levels = {places[place]: axis.levels[place] for place in in_order}
    return replace(axis, ticks=ticks, levels=levels), places


def _remarked(mean: c.Mean, marking: Marking) -> c.Mean:
    has_dots = {"": mean.has_dots, "show": len(mean.sample) <= MOST_DOTS, "hide": False}[
        marking.dots
    ]
    if marking.mark == "lines" and not marking.dots:
        has_dots = False
    return replace(
        mean,
        mark=marking.mark or mean.mark,
        spread=marking.spread or mean.spread,
        has_dots=has_dots,
    )


def _side_by_side(
    means: Sequence[c.Mean], axis: c.Axis, series: Sequence[Series | None]
) -> Iterator[c.Mean]:
    """Series that share a place stand side by side there, in their order."""
    places = np.unique([mean.place for mean in means])
    room = 1.0 if axis.levels or len(places) < 2 else float(np.diff(places).min())
    ranks = [
        one.place if one else mean.appearance.pattern
        for one, mean in zip(series, means, strict=True)
    ]
    is_shared = max(Counter(mean.place for mean in means).values()) > 1
    slots = sorted(set(ranks)) if is_shared else [0]
    width = room * min(0.8 / len(slots), 0.6)
    for mean, rank in zip(means, ranks, strict=True):
        offset = (slots.index(rank) - (len(slots) - 1) / 2) * width if is_shared else 0
        yield replace(mean, x=mean.place + offset / (3 if mean.mark == "lines" else 1), width=width)


def _moved(mark: c.Mark, across: Mapping[float, float], down: Mapping[float, float]) -> c.Mark:
    """A mark that is not of a mean follows its level."""

    def x_of(x: float) -> float:
        return x + across.get(round(x), round(x)) - round(x)

    if isinstance(mark, c.Heat):
        rows, columns = (sorted(places, key=places.__getitem__) for places in (down, across))

        def permuted(table: Sequence[Sequence[Any]]) -> list[list[Any]]:
            return [[table[int(row)][int(column)] for column in columns] for row in rows]

        return c.Heat(permuted(mark.values), permuted(mark.texts))
    if isinstance(mark, c.Label):
        return replace(mark, x=x_of(mark.x))
    if isinstance(mark, c.Rule):
        return mark
    moved = replace(mark, x=list(map(x_of, mark.x)))
    if isinstance(moved, c.Line):
        points = sorted(zip(moved.x, moved.y, strict=True))
        return replace(moved, x=[x for x, _ in points], y=[y for _, y in points])
    return moved


def _is_of_a_mean(mark: c.Mark) -> bool:
    return not isinstance(mark, c.Published | c.Rule) or bool(getattr(mark, "span", None))


def plot_of(panel: c.Panel, wording: Wording, series: Mapping[c.Appearance, Series]) -> Plot:
    """`series` are by the appearance that they have in the chart."""
    (x, across), (y, down) = _ordered(panel.x, wording), _ordered(panel.y, wording)
    others = []
    for mark in panel.marks:
        if not (panel.means and _is_of_a_mean(mark)):
            own = series.get(getattr(mark, "appearance", c.Appearance()))
            restyled: Any = mark
            others.append(
                _moved(replace(restyled, appearance=own.appearance) if own else mark, across, down)
            )
    return Plot(panel.title, "", panel.levels, x, y, _means(panel, wording, series, across), others)


def _means(
    panel: c.Panel,
    wording: Wording,
    series: Mapping[c.Appearance, Series],
    across: Mapping[float, float],
) -> list[PlacedMean]:
    if not panel.means:
        return []
    labels = {round(mark.x, 6): mark.text for mark in panel.marks if isinstance(mark, c.Label)}
    spans = (mark for mark in panel.marks if isinstance(mark, c.Rule))
    baselines = {round(sum(mark.span) / 2, 6): mark.y for mark in spans if mark.span}
    owners = [series.get(mean.appearance) for mean in panel.means]
    moved = [
        replace(_remarked(mean, wording.panel.marking), place=across.get(mean.place, mean.place))
        for mean in panel.means
    ]
    placed = []
    for old, new, owner in zip(
        panel.means, _side_by_side(moved, panel.x, owners), owners, strict=True
    ):
        level, appearance = (owner.level, owner.appearance) if owner else (UNNAMED, new.appearance)
        own_level = panel.x.levels.get(old.place)
        if level == UNNAMED and own_level and new.mark != "lines":  # it can have a look of its own
            look = wording.looks_of(own_level).look_of(own_level)
            if look.colour or look.marker or look.hatching:
                level, appearance = own_level, with_look(appearance, look)
        nearest = min(baselines, key=lambda at: abs(at - old.x), default=None)
        baseline = (
            baselines[nearest]
            if nearest is not None and abs(nearest - old.x) < old.width / 2
            else None
        )
        placed.append(
            PlacedMean(
                replace(new, appearance=appearance),
                level,
                labels.get(round(old.x, 6), ""),
                baseline,
            )
        )
    return placed
