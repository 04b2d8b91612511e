"""Charts that suit any paradigm."""

from collections.abc import Sequence

from puzzlebox.core.analysis.data import COLUMNS, Cell
from puzzlebox.core.analysis.wording import STATUSES
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.plotting import (
    BARS_NOTE,
    Canvas,
    by_condition,
    category_axis,
    proportion_axis,
    side_by_side,
    values_in,
)
from puzzlebox.core.paradigms.base import Breakdown

MOST_LEVELS = 40


def accuracy(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas, definitions = Canvas(cells), list[str]()
    for title, group in by_condition(cells).items():
        scores = {cell: [cell.scores(m) for m in cell.kind.measures] for cell in group}
        shown = {
            n: m
            for n, m in enumerate(group[0].kind.measures)
            if any(len(s[n]) for s in scores.values())
        }
        definitions += filter(None, (measure.definition for measure in shown.values()))
        for cell, offset, width in side_by_side(group):
            for x, (n, measure) in enumerate(shown.items()):
                canvas.bar(cell, x + offset, width, measure.title, scores[cell][n], measure.where)
        canvas.add(c.Rule(group[0].chance))
        canvas.finish_panel(
            title, category_axis("", [m.title for m in shown.values()]), proportion_axis()
        )
    caption = [
        "Accuracy on each kind of trial, among answered trials.",
        *dict.fromkeys(definitions),
    ]
    return canvas.chart("Accuracy", " ".join(caption), BARS_NOTE)


def _breakdowns(cell: Cell) -> Sequence[Breakdown]:
    """The paradigm's own, or one for each factor column of the lab's table."""
    own = [name for name in cell.trials.columns if name not in {*COLUMNS, "choices"}]
    phase = {"phase": "probe"} if len(cell.where({"phase": "probe"})) else {}
    return (
        cell.kind.breakdowns
        or [
            Breakdown(name.removeprefix("factor_").replace("_", " ").capitalize(), name, phase)
            for name in own
            if cell.where(phase)[name].nunique() > 1
        ]
        or [Breakdown("Phase", "phase", {})]
    )


def factors(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas, widest = Canvas(cells), 1
    for title, group in by_condition(cells).items():
        widest = max(widest, len(breakdowns := _breakdowns(group[0])))
        for by in breakdowns:
            values = values_in(group, by.column, by.where)[:MOST_LEVELS]
            canvas.proportions = by.score != "errors"
            draw = canvas.curves if len(values) > 8 and isinstance(values[0], int) else canvas.bars
            draw(group, by.column, by.where, {v: f"{by.title} {v}" for v in values}, score=by.score)
            if canvas.proportions:
                canvas.add(c.Rule(group[0].chance))
            up = proportion_axis(by.label) if canvas.proportions else canvas.count_axis(by.label)
            canvas.finish_panel(title, category_axis(by.title, values), up)
    return canvas.chart(
        "By factor",
        "Scores at each level of a factor.",
        BARS_NOTE,
        columns=min(widest, 3) if widest > 1 else 0,
    )


def replies(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells, proportions=False)  # a share of none needs no binomial interval
    seen = {"answered", "unreadable"}.union(*(cell.trials["status"].unique() for cell in cells))
    statuses = {status: name for status, name in STATUSES.items() if status in seen}
    for title, group in by_condition(cells).items():
        for cell, offset, width in side_by_side(group):
            for x, (status, name) in enumerate(statuses.items()):
                shares = cell.by_session(cell.trials["status"].eq(status).astype(float))
                canvas.bar(cell, x + offset, width, name, shares, {"status": status})
        names = category_axis("", list(statuses.values()))
        canvas.finish_panel(title, names, proportion_axis("Proportion of trials"))
    caption = "What became of the replies. Only an answered trial can be right or wrong."
    return canvas.chart("Replies", caption, "Means with 95% CIs; dots are sessions.")


def side_bias(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    for title, group in by_condition(cells).items():
        phases = {
            p: p.capitalize() for p in reversed(values_in(group, "phase", {})) if p != "correction"
        }
        canvas.bars(
            [cell for cell in group if cell.sides_known], "phase", {}, phases, score="chose_first"
        )
        canvas.add(c.Rule(group[0].chance))
        canvas.finish_panel(
            title,
            category_axis("", list(phases.values())),
            proportion_axis("Proportion choosing the first"),
        )
    return canvas.chart("Side bias", "How often the option shown first was chosen.", BARS_NOTE)
