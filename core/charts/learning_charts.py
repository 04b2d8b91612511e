"""Charts of training on a ranked series."""

from collections.abc import Sequence
from dataclasses import replace

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.wording import against_baseline, cell_name
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts import curves
from puzzlebox.core.charts.axes import category_axis, proportion_axis
from puzzlebox.core.charts.plotting import (
    LINES_NOTE,
    TWO_OPTIONS,
    Canvas,
    CurvePoint,
    by_condition,
    side_by_side,
    values_in,
)
from puzzlebox.core.charts.series_charts import largest
from puzzlebox.core.paradigms.training import TRAINING
from puzzlebox.core.trials.measures import Measure, Reducer
from puzzlebox.models.base.units import count_text

LEARNED = 0.75  # over the last two showings of each pair


def _showings(cells: Sequence[Cell]) -> dict[int, str]:
    return {n: f"Showing {n}" for n in range(1, largest(cells, "showing") + 1)}


def stage_column(cells: Sequence[Cell]) -> str:
    """What tells stages apart, if a later one counts its showings afresh, as a reversal does."""
    stages = values_in(cells, "stage", TRAINING.where)
    showings = [
        n
        for stage in stages
        for n in values_in(cells, "showing", {**TRAINING.where, "stage": stage})
    ]
    return "stage" if len(showings) > len(set(showings)) else ""


def _stages(group: Sequence[Cell]) -> dict[str, Measure]:
    stages = values_in(group, "stage", TRAINING.where) if stage_column(group) else []
    return {f"Stage {n}": TRAINING.narrowed(stage=n) for n in stages} or {"": TRAINING}


def learning(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells, c.Line)
    for title, group in by_condition(cells).items():
        if group[0].description.curves:
            curves.add_panels(canvas, title, group)
            continue
        canvas.begin_measure(TRAINING)
        for name, measure in _stages(group).items():
            values = values_in(group, "showing", measure.where) or [1]
            showings = range(values[0], values[-1] + 1)
            names = {n: ", ".join(filter(None, [name, f"Showing {n}"])) for n in showings}
            canvas.curves(group, "showing", measure, names, values[0])
            canvas.add(c.Rule(TWO_OPTIONS))
            across = category_axis("Showing of a pair", showings, values[0])
            canvas.finish_panel(", ".join(filter(None, [title, name])), across, proportion_axis())
    of_pairs = "Accuracy in training, by how often the pair had been shown."
    captions = dict.fromkeys(
        curves.CAPTION if cell.description.curves else of_pairs for cell in cells
    )
    return canvas.chart("Learning", " ".join(captions), LINES_NOTE)


def learning_by_pair(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells, c.Line)
    pairs = values_in(cells, "pair", TRAINING.where)
    keys = [
        c.Key(
            pair, c.Appearance(c.subject_colour(n), n), c.Line, c.Level("pair", pair, pair, "Pair")
        )
        for n, pair in enumerate(pairs)
    ]
    for cell in cells:
        for key in keys:
            of_pair = TRAINING.narrowed(pair=key.label)
            points = [
                CurvePoint(n, f"{key.label}, showing {n}", scores, {**of_pair.where, "showing": n})
                for n, scores in cell.split("showing", of_pair).items()
            ]
            canvas.curve(cell, points, key.appearance, spread="none")
        canvas.add(c.Rule(TWO_OPTIONS))
        canvas.finish_panel(
            cell_name(cell),
            category_axis("Showing of the pair", list(_showings([cell])), 1),
            proportion_axis(),
        )
    caption = "Accuracy in training, pair by pair."
    return canvas.chart(
        "Learning by pair", caption, "Means; the dashed line is chance.", keys, min(len(cells), 3)
    )


def trials_to_learn(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    for title, group in by_condition(cells).items():
        pairs = values_in(group, "pair", TRAINING.where)
        for cell, offset, width in side_by_side(group):
            for x, pair in enumerate(pairs):
                where = {**TRAINING.where, "pair": pair}
                if len(table := cell.where(where)):
                    errors = table["showing"].mask(table["correct"].fillna(False), 0)
                    last_error = cell.by_session(errors, Reducer.MAX)
                    canvas.bar(cell, x + offset, width, pair, last_error, where)
        canvas.finish_panel(
            title, category_axis("Pair", pairs), canvas.number_axis("Showings until always right")
        )
    caption = (
        "How many showings of a pair it took until the subject was always right. A trial without "
        "an answer is not right."
    )
    return canvas.chart("Trials to learn", caption, "Means with 95% CIs; dots are sessions.")


def sentence(cell: Cell) -> str:
    if cell.description.curves:
        return curves.sentence(cell)
    *_, (stage, last_stage) = _stages([cell]).items()
    table = cell.where(last_stage.where)
    if table.empty:
        return f"{cell_name(cell)}: there were no training trials."
    last = table.groupby(["session", "pair"], observed=True)["showing"].transform("max")
    sample = replace(cell, trials=table[table["showing"] > last - 2]).sample(TRAINING)
    if not len(sample):
        return f"{cell_name(cell)}: no training trial was answered."
    lengths = stats.estimate(cell.by_session(table["trial"].notna(), Reducer.SUM))
    length = (
        f"{lengths.mean:.1f} trials on average (SD = {lengths.sd:.1f})"
        if lengths.sd
        else f"{lengths.mean:.0f} trials"
    )
    of_stage = f" in {stage.lower()}" if stage else ""
    ending = against_baseline(
        cell, TRAINING, sample, f"accuracy over the last two showings of each pair{of_stage}"
    )
    return (
        f"{ending} Training{of_stage} took {length}; {(sample.values < LEARNED).sum():,} of "
        f"{count_text(len(sample), 'session')} ended "
        f"below {decimal(LEARNED)}, and all are kept."
    )
