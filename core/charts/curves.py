"""Learning curves for any design that declares them: a panel for each, with trials gathered into bins."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.plotting import Canvas, CurvePoint, side_by_side, values_in
from puzzlebox.core.trials.measures import Breakdown
from puzzlebox.models.base.units import count_text

MOST_POINTS = 15
BIN = "_bin"
CAPTION = (
    "The course of each phase. If it is repeated, its first time has a panel of its own. Where a "
    "criterion ends a phase, later points have only the sessions that were still in it."
)


def _curves(group: Sequence[Cell]) -> Iterator[Breakdown]:
    """A repetition may reverse what the first time taught, so the two are never averaged."""
    for curve in group[0].description.curves:
        _, *later = values_in(group, "repetition", curve.measure.where) or [1]
        if not later:
            yield curve
            continue
        for name, repetitions in (("first time", 1), ("later times", later)):
            measure = curve.measure.narrowed(repetition=repetitions)
            yield replace(curve, title=f"{curve.title}, {name}", measure=measure)


def _bin_size(trials: int) -> int:
    """The last bin is kept full, or nearly so: a point of one trial can look like an effect."""
    least = math.ceil(trials / MOST_POINTS)
    return min(range(least, 2 * least), key=lambda size: -trials % size / size)


def add_panels(canvas: Canvas, title: str, group: Sequence[Cell]) -> None:
    for curve in _curves(group):
        counter, measure = curve.by.name, curve.measure
        last = max(values_in(group, counter, measure.where), default=0)
        if not last:
            continue
        size = _bin_size(last)
        canvas.begin_measure(measure)
        for cell, offset, _ in side_by_side(group):
            binned = replace(
                cell, trials=cell.trials.assign(**{BIN: (cell.trials[counter] - 1) // size})
            )
            points = []
            for number, scores in binned.split(BIN, measure).items():
                trials = range(number * size + 1, min((number + 1) * size, last) + 1)
                name = (
                    f"Trials {trials[0]} to {trials[-1]}"
                    if len(trials) > 1
                    else f"Trial {trials[0]}"
                )
                x = (trials[0] + trials[-1]) / 2
                points.append(
                    CurvePoint(
                        x,
                        f"{curve.title}, {name.lower()}",
                        scores,
                        {**measure.where, counter: trials},
                    )
                )
            canvas.curve(cell, points, shift=offset * size / 3)
        canvas.baselines(group, [measure])
        across = c.number_axis(f"Trial (in bins of {size})" if size > 1 else "Trial", last)
        canvas.finish_measure(", ".join(filter(None, [title, curve.title])), across, measure)


def _criterion_sentence(cell: Cell, curve: Breakdown) -> str:
    """It gives no gain, since a criterion ends a phase just when the last trials were right."""
    trials = cell.where({"phase_name": curve.title})
    trials = trials[~trials["session"].isin(cell.unfinished)]
    lengths = trials.groupby(["session", "repetition"])[curve.by.name].max()
    if lengths.empty:
        return f"No session has finished, so the criterion of “{curve.title}” is not summed up yet."
    return (
        f"“{curve.title}” was given {count_text(len(lengths), 'time')}, and in "
        f"{int((lengths < curve.cap).sum()):,} of "
        f"them the criterion ended it before its cap of {curve.cap:,} trials."
    )


def sentence(cell: Cell) -> str:
    parts = []
    for curve in cell.description.curves:
        if curve.cap and len(cell.where(curve.measure.where)):
            parts.append(_criterion_sentence(cell, curve))
    for curve in _curves([cell]):
        counter, measure = curve.by.name, curve.measure
        trials = cell.where(measure.where)
        if trials.empty or curve.cap:
            continue
        each_time = [name for name in ("session", "repetition") if name in trials]
        last = trials.groupby(each_time)[counter].transform("max")
        quarters = (trials[counter] <= last / 4 + 0.75, trials[counter] > last * 3 / 4)
        early, late = (
            replace(cell, trials=trials[quarter]).scores(measure) for quarter in quarters
        )
        if len(early) and len(late):
            parts.append(
                f"In “{curve.title}”, {measure.axis_label[0].lower()}{measure.axis_label[1:]} "
                f"went from {decimal(early.mean())} in the first "
                f"quarter to {decimal(late.mean())} in the last (n = {count_text(len(late), 'session')})."
            )
    return f"{cell_name(cell)}: {' '.join(parts) or 'No training trial was answered.'}"
