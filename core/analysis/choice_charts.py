"""Charts that suit any paradigm."""

from collections.abc import Sequence

from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.plotting import (
    Canvas,
    by_condition,
    category_axis,
    proportion_axis,
    side_by_side,
)
from puzzlebox.core.analysis.wording import CHANCE, STATUSES
from puzzlebox.core.figures import chart as c

BARS_NOTE = "Means with 95% CIs; dots are sessions; the dashed line is chance."


def accuracy(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    for title, group in by_condition(cells).items():
        measures = group[0].run.design.kind.measures
        for cell, offset, width in side_by_side(group):
            for x, measure in enumerate(measures):
                canvas.bar(
                    cell, x + offset, width, measure.title, cell.scores(measure), measure.where
                )
        canvas.add(c.Rule(CHANCE))
        canvas.finish_panel(
            title, category_axis("", [m.title for m in measures]), proportion_axis()
        )
    return canvas.chart(
        "Accuracy", "Accuracy on each kind of trial, among answered trials.", BARS_NOTE
    )


def replies(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    seen = {"answered", "unreadable"}.union(*(cell.trials["status"].unique() for cell in cells))
    statuses = {status: name for status, name in STATUSES.items() if status in seen}
    for title, group in by_condition(cells).items():
        for cell, offset, width in side_by_side(group):
            for x, (status, name) in enumerate(statuses.items()):
                shares = (
                    cell.trials["status"]
                    .eq(status)
                    .astype(float)
                    .groupby(cell.trials["session"])
                    .mean()
                )
                canvas.bar(cell, x + offset, width, name, shares, {"status": status})
        names = category_axis("", list(statuses.values()))
        canvas.finish_panel(title, names, proportion_axis("Proportion of trials"))
    caption = "What became of the replies. Only an answered trial can be right or wrong."
    return canvas.chart("Replies", caption, "Means with 95% CIs; dots are sessions.")
