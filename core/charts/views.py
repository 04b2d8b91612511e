"""The standard views of results, by the names that paradigms and scripts use for them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from puzzlebox.core.analysis import wording
from puzzlebox.core.analysis.audit import claims, fitting, verdicts
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.comparisons import comparison_sentences
from puzzlebox.core.charts import (
    arc_charts,
    audit_charts,
    fit_charts,
    general_charts,
    learning_charts,
    published,
    series_charts,
    tables,
)
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.charts.view import View
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, ignore_progress


def each(describe: Callable[[Cell], str]) -> Callable[[Sequence[Cell]], list[str]]:
    return lambda cells: list(map(describe, cells))


def unless_withheld(describe: Callable[[Cell], str]) -> Callable[[Cell], str]:
    def sentence(cell: Cell) -> str:
        if cell.is_withheld(cell.measure):
            return f"{wording.cell_name(cell)}: {wording.withheld_sentence(cell, cell.measure)}"
        return describe(cell)

    return sentence


def silent(cells: Sequence[Cell]) -> list[str]:
    return []


def has_no_table_of_its_own(cell: Cell) -> bool:
    return "arc-table" not in cell.description.views


def trains_pairs(cell: Cell) -> bool:
    return any(variable.name == "pair" for variable in cell.description.variables)


def has_a_curve(cell: Cell) -> bool:
    curves = cell.description.curves
    return any(len(cell.where(one.measure.where)) for one in curves) or trains_pairs(cell)


def has_choices(cell: Cell) -> bool:
    return cell.has(FormatKind.CHOICE)


def in_table_1(cell: Cell) -> bool:
    return any(published.matches(cell, entry) for entry in published.SOURCE["table_1"])


def has_copies(cell: Cell) -> bool:
    return cell.trials["change"].nunique() > 1


MAIN, SLOPE, LEARNING = map(
    each, (wording.main_sentence, wording.slope_sentence, learning_charts.sentence)
)
SLOPES = each(wording.both_slopes_sentence)
FITS = each(unless_withheld(fit_charts.fit_sentence))
VIEWS = {
    "accuracy": View("Accuracy", "By kind of trial", general_charts.measures, MAIN),
    "factors": View("Accuracy", "By factor", general_charts.factors, MAIN),
    "inner-pairs": View("Accuracy", "Inner pairs", series_charts.inner_pairs, MAIN, True),
    "pairs": View("Accuracy", "Every pair", series_charts.pair_map, silent),
    "serial-position": View("Accuracy", "Serial position", series_charts.serial_position, silent),
    "arc-solved": View("Accuracy", "Tasks solved", arc_charts.solved, MAIN, True),
    "arc-tasks": View("Accuracy", "By task", arc_charts.tasks, silent),
    "arc-controls": View(
        "Accuracy", "Control copies", arc_charts.controls, silent, suits=has_copies
    ),
    "arc-priors": View("Accuracy", "By prior", arc_charts.priors, silent),
    "distance": View("Distance", "All pairs", series_charts.distance, SLOPES, True),
    "distance-effect": View("Distance", "Distance effect", series_charts.distance_effect, SLOPES),
    "inner-distance": View("Distance", "Inner pairs only", series_charts.inner_distance, SLOPE),
    "learning": View("Learning", "Curve", learning_charts.learning, LEARNING, suits=has_a_curve),
    "learning-by-pair": View(
        "Learning", "By pair", learning_charts.learning_by_pair, LEARNING, suits=trains_pairs
    ),
    "trials-to-learn": View(
        "Learning", "Trials to learn", learning_charts.trials_to_learn, LEARNING, suits=trains_pairs
    ),
    "replies": View("Errors", "Replies", general_charts.replies, each(wording.replies_sentence)),
    "side-bias": View(
        "Errors",
        "Side bias",
        general_charts.side_bias,
        each(wording.side_sentence),
        suits=has_choices,
    ),
    "arc-failures": View("Errors", "Failure types", arc_charts.failures, silent),
    "arc-cells": View("Errors", "Cell accuracy", arc_charts.cell_accuracy, silent),
    "arc-reasoning": View("Errors", "Reasoning", arc_charts.reasoning, silent),
    "measures": View(
        "Tables",
        "Measures",
        tables.measures,
        silent,
        suits=has_no_table_of_its_own,
        for_any_paradigm=True,
    ),
    "table-1": View(
        "Tables",
        "The paper's Table 1",
        published.table_1,
        silent,
        True,
        in_table_1,
        for_any_paradigm=True,
    ),
    "arc-table": View("Tables", "Tasks solved", arc_charts.solved_table, silent, True),
    "comparisons": View(
        "Tables",
        "Comparisons",
        tables.comparisons,
        comparison_sentences,
        for_any_paradigm=True,
    ),
    "audit": View(
        "Audit",
        "Shortcuts",
        audit_charts.audit_table,
        each(claims.audit_sentence),
        suits=lambda cell: bool(cell.description.shortcuts),
        for_any_paradigm=True,
        prepare=verdicts.audit,
    ),
    "principles": View(
        "Audit",
        "Five principles",
        audit_charts.page,
        audit_charts.lines,
        for_any_paradigm=True,
        prepare=verdicts.audit,
    ),
    "learners": View(
        "Audit",
        "Learners",
        fit_charts.fit_chart,
        FITS,
        prepare=fitting.fits,
        sketch=fit_charts.chart_before_fitting,
    ),
    "learner-fits": View(
        "Audit",
        "Learners' fits",
        fit_charts.fit_table,
        FITS,
        prepare=fitting.fits,
        sketch=fit_charts.table_before_fitting,
    ),
}
TABLES = (
    "arc-reasoning",
    "measures",
    "table-1",
    "arc-table",
    "comparisons",
    "audit",
    "principles",
    "learner-fits",
)


def cells_for(name: str, cells: Sequence[Cell]) -> list[Cell]:
    view = VIEWS[name]
    named = (cell for cell in cells if view.for_any_paradigm or name in cell.description.views)
    return list(filter(view.suits, named))


def offered(cells: Sequence[Cell]) -> list[str]:
    return [name for name in VIEWS if cells_for(name, cells)]


def draw(
    name: str,
    cells: Sequence[Cell],
    with_published: bool = False,
    on_progress: OnProgress = ignore_progress,
) -> Chart:
    if name not in VIEWS:
        raise PuzzleboxError(f"There is no figure “{name}”. Choose from: {', '.join(VIEWS)}.")
    if not (suitable := cells_for(name, cells)):
        advice = (
            f"They allow: {', '.join(offered(cells))}." if cells else "Run an experiment first."
        )
        raise PuzzleboxError(f"These runs have no trials for the figure “{name}”. {advice}")
    view = VIEWS[name]
    for cell in suitable:
        if view.prepare:
            view.prepare(cell, on_progress)
    return _with_caution(view.draw(suitable, with_published), suitable)


def _with_caution(chart: Chart, cells: Sequence[Cell]) -> Chart:
    """A figure travels without its sentences, so it carries the warning itself."""
    doubtful = dict.fromkeys(cell.subject for cell in cells if cell.is_withheld(cell.measure))
    if not doubtful:
        return chart
    caution = (
        "The options held under half of the model's probability, so verdicts are withheld, in at "
        f"least one condition of: {'; '.join(doubtful)}."
    )
    return replace(chart, note=f"{chart.note} {caution}".strip())
