"""Charts of the probes on a ranked series."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.sample import NO_SAMPLE, Sample, difference
from puzzlebox.core.analysis.series_effects import gain_line
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.axes import category_axis, heat_axes, proportion_axis
from puzzlebox.core.charts.plotting import (
    BARS_NOTE,
    LINES_NOTE,
    TWO_OPTIONS,
    Canvas,
    by_condition,
    side_by_side,
    values_in,
)
from puzzlebox.core.charts.published import overlay
from puzzlebox.core.paradigms.series import ALL_PAIRS, INNER_PAIRS, TRAINED_PAIRS

# With one subject, Figure 2 keeps the colours that Rane et al. gave it.
ADJACENT = c.Appearance(c.SUBJECT_COLOURS[2], 1)
INFERRED = c.Appearance(c.SUBJECT_COLOURS[0])
FIGURE_2 = {
    name: c.Level("figure 2", name, text, "Pairs and fit")
    for name, text in (
        ("adjacent", "Adjacent pairs"),
        ("other", "Other pairs"),
        ("fit", "Linear fit"),
    )
}
BAND_POINTS = 13
MOST_POINTS = 200  # at each distance; the line is fitted to all
PINK = c.SUBJECT_COLOURS[3]


def largest(cells: Sequence[Cell], column: str, least: int = 1) -> int:
    found = [cell.trials[column].max() for cell in cells if column in cell.trials]
    return int(max([least, *(value for value in found if pd.notna(value))]))


def distance(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """Figure 2A of Rane et al."""
    canvas = Canvas(cells)
    distances = range(1, largest(cells, "distance") + 1)
    alone = len(set(canvas.keys.values())) == 1
    for title, group in by_condition(cells).items():
        for cell, offset, width in side_by_side(group):
            for d, scores in cell.split("distance", ALL_PAIRS).items():
                appearance = None
                if alone:
                    appearance = ADJACENT if d == 1 else INFERRED
                where = {**ALL_PAIRS.where, "distance": d}
                canvas.bar(cell, d + offset, width, f"Distance {d}", scores, where, appearance)
        if published:
            overlay(canvas, "distance", group, 1)
        canvas.add(c.Rule(TWO_OPTIONS))
        canvas.finish_panel(
            title, category_axis("Symbolic distance", distances, 1), proportion_axis()
        )
    name = next(iter(canvas.keys.values())).label
    keys = [
        c.Key(f"{name}: adjacent pairs", ADJACENT, c.Bars, FIGURE_2["adjacent"]),
        c.Key("Other pairs", INFERRED, c.Bars, FIGURE_2["other"]),
    ]
    caption = "Probe accuracy by the distance between the two items' ranks."
    return canvas.chart("Symbolic distance", caption, BARS_NOTE, keys if alone else None)


def distance_effect(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """Figure 2B of Rane et al."""
    canvas = Canvas(cells, c.Line)
    distances = range(2, largest(cells, "distance", 2) + 1)
    alone = len(set(canvas.keys.values())) == 1
    farthest = 0.0
    for title, group in by_condition(cells).items():
        for cell, offset, _ in side_by_side(group):
            samples = cell.split("distance", ALL_PAIRS)
            adjacent = samples.get(1, NO_SAMPLE)
            gains = {d: difference(at, adjacent) for d, at in samples.items() if d > 1}
            gains = {d: gain for d, gain in gains.items() if len(gain)}
            appearance = INFERRED if alone else canvas.keys[cell.run.id].appearance
            for d, gain in gains.items():
                where = {**ALL_PAIRS.where, "distance": d}
                canvas.value(cell, d + offset / 2, f"Distance {d}", gain, where)
                dots = samples[d].values[:MOST_POINTS] - adjacent.mean
                canvas.dots(d + offset / 2, 0.12, dots, appearance)
                farthest = max(farthest, np.abs(dots).max())
            if len(gains) > 1:
                shade = c.Appearance(c.GREY) if alone else appearance
                _add_line(canvas, samples, c.Appearance(PINK) if alone else appearance, shade)
        canvas.add(c.Rule(0))
        canvas.finish_panel(
            title, category_axis("Symbolic distance", distances, 2), proportion_axis()
        )
    reach = 0.5 if farthest <= 0.5 else 1
    ticks = [(n * reach / 2, f"{n * reach / 2:.2f}".replace("-", "−")) for n in range(-2, 3)]
    canvas.share_y(
        c.Axis("Change in accuracy from distance 1", (-1.15 * reach, 1.15 * reach), ticks)
    )
    caption = (
        "Probe accuracy at each distance minus the mean at distance 1. End items are more common at "
        "longer distances, so knowing them alone makes this line rise."
    )
    marks = "Dots are sessions; the line is the least-squares fit with its 95% band."
    name = next(iter(canvas.keys.values())).label
    keys = [
        c.Key("Other pairs", INFERRED, c.Points, FIGURE_2["other"]),
        c.Key(name, c.Appearance(PINK), c.Line, FIGURE_2["fit"], has_marker=False),
    ]
    return canvas.chart("Distance effect", caption, marks, keys if alone else None)


def _add_line(
    canvas: Canvas, samples: Mapping[int, Sample], line: c.Appearance, shade: c.Appearance
) -> None:
    at = np.linspace(min(d for d in samples if d > 1), max(samples), BAND_POINTS).tolist()
    estimates = [stats.estimate(sample) for sample in gain_line(samples, at)]
    if not estimates[0].n:
        return
    if all(estimate.interval for estimate in estimates):
        low, high = zip(*(estimate.interval or () for estimate in estimates), strict=True)
        canvas.add(c.Band(at, low, high, shade))
    canvas.add(c.Line(at, [estimate.mean for estimate in estimates], line))


def by_distance(pair: str) -> tuple[int, str]:
    return abs(ord(pair[1]) - ord(pair[0])), pair


def inner_distance(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells, c.Line)
    distances = range(2, max([2, *values_in(cells, "distance", INNER_PAIRS.where)]) + 1)
    for title, group in by_condition(cells).items():
        canvas.curves(group, "distance", INNER_PAIRS, {d: f"Distance {d}" for d in distances}, 2)
        canvas.add(c.Rule(TWO_OPTIONS))
        canvas.finish_panel(
            title, category_axis("Symbolic distance", distances, 2), proportion_axis()
        )
    caption = (
        "The distance effect on untrained pairs without an end item, where it cannot come from "
        "knowing the ends."
    )
    return canvas.chart("Inner distance", caption, LINES_NOTE)


def inner_pairs(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    for title, group in by_condition(cells).items():
        names = sorted(values_in(group, "pair", INNER_PAIRS.where), key=by_distance)
        canvas.bars(group, "pair", INNER_PAIRS, {name: name for name in names})
        if published and names == ["BD", "CE", "DF", "BE", "CF", "BF"]:
            overlay(canvas, "inner-pairs", group, 0)
        canvas.add(c.Rule(TWO_OPTIONS))
        canvas.finish_panel(title, category_axis("Pair", names), proportion_axis())
    return canvas.chart(
        "Inner pairs", "Accuracy on each untrained pair without an end item.", BARS_NOTE
    )


def serial_position(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells, c.Line)
    for title, group in by_condition(cells).items():
        names = values_in(group, "pair", TRAINED_PAIRS.where)
        canvas.curves(group, "pair", TRAINED_PAIRS, {name: name for name in names})
        canvas.add(c.Rule(TWO_OPTIONS))
        canvas.finish_panel(title, category_axis("Pair", names), proportion_axis())
    caption = (
        "Probe accuracy on the pairs that were trained or stated, by their place in the series."
    )
    return canvas.chart("Serial position", caption, LINES_NOTE)


def pair_map(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    for cell in cells:
        items = sorted(set("".join(values_in([cell], "pair", {}))))
        values: list[list[float | None]] = [[None] * len(items) for _ in items]
        for side in (1, 2):
            one_order = ALL_PAIRS.narrowed(correct_side=side)
            for pair, scores in cell.split("pair", one_order).items():
                first, second = map(items.index, pair if side == 1 else pair[::-1])
                estimate = stats.estimate(scores)
                values[first][second] = estimate.mean
                name = f"{items[first]}, then {items[second]}"
                canvas.note(cell, second, first, name, estimate, {**one_order.where, "pair": pair})
        canvas.add(
            c.Heat(values, [["" if v is None else decimal(v) for v in row] for row in values])
        )
        canvas.finish_panel(
            cell_name(cell), *heat_axes("Shown second", items, "Shown first", items)
        )
    caption = (
        "Probe accuracy for each ordered pair. Above the diagonal the higher item came first, so "
        "a side bias makes the two halves differ."
    )
    columns = min(len(cells), 2 if len(cells) == 4 else 3)
    chart = canvas.chart("Pairs", caption, "Cells are means.", [], columns)
    return replace(chart, heat_scale=c.HeatScale("Proportion correct"))
