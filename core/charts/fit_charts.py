"""The fits of the learners as a chart, a table and a sentence."""

from collections.abc import Sequence

from puzzlebox.core.analysis.audit import fitting
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.axes import category_axis, proportion_axis
from puzzlebox.core.charts.plotting import TWO_OPTIONS, Canvas
from puzzlebox.core.charts.series_charts import by_distance
from puzzlebox.core.paradigms.series import ALL_PAIRS
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.models.base.units import some_text

DRAWN = 3
POOR = 0.1  # a fit that explains less of the choices than this is no account of them


def _standing(cell: Cell, place: int, as_good: bool) -> str:
    if cell.is_withheld(cell.measure):
        return "Withheld"
    if not as_good:
        return "Worse"
    return "As good" if place else "Best"


def fit_table(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    rows = [
        {
            "Subject": cell_name(cell),
            "Learner": one.title,
            "Fit": _standing(cell, place, one.as_good),
            "Explained": f"{max(fitting.explained(one), 0):.0%}",
            "All trials": f"{one.held_out.mean():.3f}",
            "Training": one.training and f"{one.training:.3f}",
            "Probes": one.probes and f"{one.probes:.3f}",
            "Settings": ", ".join(f"{name} {value:.2g}" for name, value in one.settings.items()),
        }
        for cell in cells
        for place, one in enumerate(fitting.fits(cell))
    ]
    caption = (
        "Log-likelihood per choice in held-out sessions. Nearer zero is better, and guessing "
        "scores −0.693. Explained is how much of that a fit removes."
    )
    return c.Chart(
        "Learner fits",
        [],
        caption=caption,
        note=f"Up to the first {fitting.MOST_SESSIONS} sessions are used.",
        data=rows,
    )


def fit_chart(cells: Sequence[Cell], published: bool = False, drawn: int = DRAWN) -> c.Chart:
    canvas = Canvas(cells)
    data = c.Appearance("#BBBBBB", 2)
    keys = {"": c.Key("The subject", data)}
    for cell in cells:
        scores, probes = cell.split("pair", ALL_PAIRS), cell.where(ALL_PAIRS.where)
        pairs = sorted(scores, key=by_distance)
        for x, pair in enumerate(pairs):
            estimate = canvas.value(cell, x, pair, scores[pair], {**ALL_PAIRS.where, "pair": pair})
            canvas.add(c.Bars([x], [estimate.mean], 0.7, data))
            if estimate.interval:
                canvas.add(c.Intervals([x], [estimate.interval[0]], [estimate.interval[1]]))
        if pairs and drawn:
            for one in fitting.fits(cell)[:drawn]:
                appearance = c.Appearance(
                    c.subject_colour(len(keys) - 1), len(keys) - 1 + len(keys) // 9
                )
                key = keys.setdefault(one.strategy, c.Key(one.title, appearance, c.Line))
                predicted = (
                    probes["id"]
                    .map(one.predictions)
                    .groupby(probes["pair"], observed=True)
                    .mean()
                    .dropna()
                )
                shown = [pair for pair in pairs if pair in predicted]
                canvas.add(
                    c.Line(
                        [pairs.index(pair) for pair in shown],
                        list(predicted[shown]),
                        key.appearance,
                        True,
                    )
                )
        canvas.add(c.Rule(TWO_OPTIONS))
        canvas.finish_panel(cell_name(cell), category_axis("Probe pair", pairs), proportion_axis())
    caption = (
        f"Probe accuracy, with the predictions of the {DRAWN} learners or shortcuts that best fit the "
        "subject's choices."
    )
    return canvas.chart(
        "Learners",
        caption,
        "Bars are means with 95% CIs.",
        list(keys.values()),
        1 + (len(cells) > 3),
    )


def chart_before_fitting(cells: Sequence[Cell]) -> c.Chart | None:
    return None if all(map(fitting.is_fitted, cells)) else fit_chart(cells, drawn=0)


def table_before_fitting(cells: Sequence[Cell]) -> c.Chart | None:
    rows = [
        {"Subject": cell_name(cell), "Learner": STRATEGIES[name].title, "Fit": "…"}
        for cell in cells
        for name in fitting.contenders(cell)
    ]
    return None if all(map(fitting.is_fitted, cells)) else c.Chart("Learner fits", [], data=rows)


def fit_sentence(cell: Cell) -> str:
    if not (found := fitting.fits(cell)):
        return f"{cell_name(cell)}: fitting needs at least three sessions."
    best, *others = found
    as_good = {one.strategy: one.title for one in found if one.as_good}
    share = f"{max(fitting.explained(best), 0):.0%}"
    if "random" in as_good:
        return (
            f"{cell_name(cell)}: nothing fits reliably better than guessing with a side bias, so no "
            "learner describes these choices."
        )
    if fitting.explained(best) < POOR:
        return (
            f"{cell_name(cell)}: no learner describes these choices well. The least poor fit, "
            f"{best.title}, explains {share} of them."
        )
    rivals = [one.title for one in others if one.as_good]
    ending = (
        f"but it cannot be told apart from {some_text(rivals, 6)}"
        if rivals
        else "and every other fits reliably worse"
    )
    kind = "" if best.strategy in fitting.FITTED else ", which is a shortcut and no learner,"
    return (
        f"{cell_name(cell)}: {best.title}{kind} fits best and explains {share} of the choices, "
        f"{ending}. A good fit describes the choices, and does not show the mechanism."
    )
