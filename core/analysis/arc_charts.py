"""Charts for ARC."""

from collections import defaultdict
from collections.abc import Sequence

from puzzlebox.core.analysis.data import Cell
from puzzlebox.core.analysis.plotting import Canvas, category_axis, proportion_axis, side_by_side
from puzzlebox.core.figures import chart as c
from puzzlebox.core.paradigms.arc import SOLVED


def solved(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """Table 1 of Galanti and Baron, with every encoding shown and not only the best."""
    canvas = Canvas(cells, unit="task")
    experiments = defaultdict(list)
    for cell in cells:
        experiments[cell.run.experiment].append(cell)
    for name, group in experiments.items():
        conditions = list(dict.fromkeys(cell.condition for cell in group))
        for cell, offset, width in side_by_side(group):
            x, scores = conditions.index(cell.condition) + offset, cell.scores(SOLVED)
            if estimate := canvas.bar(cell, x, width, cell.condition, scores, {}):
                top = estimate.interval[1] if estimate.interval else estimate.mean
                canvas.add(c.Label(x, top + 0.01, f"{scores.sum():.3g}/{len(scores)}"))
        axis = proportion_axis("Proportion of tasks solved")
        tall = c.Axis(axis.label, (0, 1.12), axis.ticks)
        canvas.finish_panel(
            name if len(experiments) > 1 else "", category_axis("", conditions), tall
        )
    caption = "Tasks solved in at least one attempt. A worked example is not counted."
    marks = "Labels are tasks solved of tasks run; lines are 95% CIs."
    return canvas.chart("Tasks solved", caption, marks, columns=min(len(experiments), 2))
