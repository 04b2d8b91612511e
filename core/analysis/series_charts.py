"""Charts for ranked series: symbolic distance and learning."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.choice_charts import BARS_NOTE
from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.plotting import (
    Canvas,
    by_condition,
    category_axis,
    jitter,
    proportion_axis,
    side_by_side,
)
from puzzlebox.core.analysis.wording import CHANCE
from puzzlebox.core.figures import chart as c
from puzzlebox.core.paradigms.base import Measure
from puzzlebox.core.paradigms.series import ALL_PAIRS

TRAINING = Measure("training", "Training", {"phase": "training"})
# With one subject, Figure 2 keeps the colours that Rane et al. gave it.
ADJACENT = c.Key("Adjacent pairs", c.Look(c.SUBJECT_COLOURS[2], 1))
INFERRED = c.Look(c.SUBJECT_COLOURS[0])
PINK = c.SUBJECT_COLOURS[3]


def largest(cells: Sequence[Cell], column: str, least: int = 1) -> int:
    found = [cell.trials[column].max() for cell in cells if column in cell.trials]
    return int(max([least, *(value for value in found if pd.notna(value))]))


def distance(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """Figure 2A of Rane et al."""
    canvas, distances = Canvas(cells), range(1, largest(cells, "distance") + 1)
    alone = len(set(canvas.keys.values())) == 1
    for title, group in by_condition(cells).items():
        for cell, offset, width in side_by_side(group):
            for d in distances:
                look = (ADJACENT.look if d == 1 else INFERRED) if alone else None
                scores, where = (
                    cell.scores(ALL_PAIRS, distance=d),
                    {**ALL_PAIRS.where, "distance": d},
                )
                canvas.bar(cell, d + offset, width, f"Distance {d}", scores, where, look)
        canvas.add(c.Rule(CHANCE))
        canvas.finish_panel(
            title, category_axis("Symbolic distance", distances, 1), proportion_axis()
        )
    name = next(iter(canvas.keys.values())).label
    keys = [c.Key(f"{name}: adjacent pairs", ADJACENT.look), c.Key("Other pairs", INFERRED)]
    caption = "Probe accuracy by the distance between the two items' ranks."
    return canvas.chart("Symbolic distance", caption, BARS_NOTE, keys if alone else None)


def distance_effect(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """Figure 2B of Rane et al."""
    canvas, distances = Canvas(cells, c.Line), range(2, largest(cells, "distance", 2) + 1)
    alone = len(set(canvas.keys.values())) == 1
    for title, group in by_condition(cells).items():
        for cell, offset, _ in side_by_side(group):
            baseline = cell.scores(ALL_PAIRS, distance=1).mean()
            gains = {d: (cell.scores(ALL_PAIRS, distance=d) - baseline).dropna() for d in distances}
            gains = {d: gain for d, gain in gains.items() if len(gain)}
            look = canvas.keys[cell.run.id].look
            for d, gain in gains.items():
                spread = [d + offset / 2 + dx for dx in jitter(len(gain), 0.12)]
                canvas.add(c.Points(spread, list(gain), look))
                estimate = stats.estimate(gain, proportions=False)
                where = {**ALL_PAIRS.where, "distance": d}
                canvas.note(cell, d + offset / 2, estimate.mean, f"Distance {d}", estimate, where)
            if len(gains) > 1:
                points, at = pd.concat(gains), np.linspace(min(gains), max(gains), 25)
                x, sessions = (points.index.get_level_values(level) for level in (0, 1))
                line, band = stats.fitted_line(x, points, sessions, at)
                if band:
                    shade = c.Look(c.GREY) if alone else look
                    canvas.add(c.Band(list(at), list(band[0]), list(band[1]), shade))
                canvas.add(c.Line(list(at), list(line), c.Look(PINK) if alone else look))
        canvas.add(c.Rule(0))
        ticks = [(n / 2, f"{n / 2:.1f}".replace("-", "−")) for n in range(-2, 3)]
        gain_axis = c.Axis("Accuracy minus distance 1", (-1.05, 1.05), ticks)
        canvas.finish_panel(title, category_axis("Symbolic distance", distances, 2), gain_axis)
    caption = (
        "Probe accuracy at each distance minus the mean at distance 1. End items are more common at "
        "longer distances, so knowing them alone makes this line rise."
    )
    marks = "Dots are sessions; the line is a GLM with its 95% band, clustered by session."
    return canvas.chart("Distance effect", caption, marks)


def learning(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas, showings = Canvas(cells, c.Line), range(1, largest(cells, "showing") + 1)
    for title, group in by_condition(cells).items():
        for cell, offset, _ in side_by_side(group):
            points = (
                (
                    n + offset / 3,
                    f"Showing {n}",
                    cell.scores(TRAINING, showing=n),
                    {**TRAINING.where, "showing": n},
                )
                for n in showings
            )
            canvas.curve(cell, points)
        canvas.add(c.Rule(CHANCE))
        canvas.finish_panel(
            title, category_axis("Showing of a pair", showings, 1), proportion_axis()
        )
    caption = "Accuracy in training, by how often the pair had been shown."
    return canvas.chart("Learning", caption, "Means with 95% CIs; the dashed line is chance.")
