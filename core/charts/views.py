"""The standard views of results, by the names that paradigms and scripts use for them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from puzzlebox.core.analysis import caveats, series_effects, wording
from puzzlebox.core.analysis.agreement import agreement_sentences
from puzzlebox.core.analysis.audit import claims, fitting, verdicts
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.comparisons import comparison_sentences
from puzzlebox.core.analysis.exclusions import exclusion_sentences
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.variant_scores import has_variants, robustness_sentence
from puzzlebox.core.charts import (
    arc_charts,
    arc_tables,
    audit_charts,
    built_chart,
    fit_charts,
    general_charts,
    learning_charts,
    published,
    series_charts,
    tables,
    view_specs,
)
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.charts.view import View
from puzzlebox.core.charts.view_specs import SpecOf, by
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


def is_of_arc(cell: Cell) -> bool:
    return not has_no_table_of_its_own(cell)


def trains_pairs(cell: Cell) -> bool:
    return any(variable.name == "pair" for variable in cell.description.variables)


def has_a_curve(cell: Cell) -> bool:
    curves = cell.description.curves
    return any(len(cell.where(one.measure.where)) for one in curves) or trains_pairs(cell)


def has_choices(cell: Cell) -> bool:
    return cell.has(FormatKind.CHOICE)


def in_table_1(cell: Cell) -> bool:
    return any(published.matches(cell, entry) for entry in published.SOURCE["table_1"])


def main_spec(cells: Sequence[Cell]) -> ChartSpec | None:
    """None until the main measure has an answered trial."""
    cells = cells_for("main", cells)
    alike = (cell for cell in cells if cell.measure.name == cells[0].measure.name)
    return view_specs.main(cells) if any(len(cell.sample(cell.measure)) for cell in alike) else None


def main_chart(cells: Sequence[Cell], published: bool) -> Chart:
    spec = main_spec(cells)
    return built_chart.draw(gather(cells, spec)) if spec else general_charts.measures(cells)


MAIN, SLOPE, LEARNING = map(
    each, (wording.main_sentence, series_effects.inner_slope_sentence, learning_charts.sentence)
)
SLOPES = each(series_effects.slopes_sentence)
SLOPES_OF_GAINS = each(partial(series_effects.slopes_sentence, least=2))
POSITION = each(series_effects.serial_position_sentence)
FITS = each(unless_withheld(fit_charts.fit_sentence))
ROBUSTNESS = each(lambda cell: f"{wording.cell_name(cell)}: {robustness_sentence(cell)}")
VIEWS = {
    "main": View(
        "Accuracy",
        "Main measure",
        main_chart,
        MAIN,
        suits=has_no_table_of_its_own,
        for_any_paradigm=True,
    ),
    "accuracy": View("Accuracy", "By kind of trial", general_charts.measures, MAIN),
    "factors": View("Accuracy", "By factor", general_charts.factors, MAIN),
    "inner-pairs": View("Accuracy", "Inner pairs", series_charts.inner_pairs, MAIN, True),
    "pairs": View("Accuracy", "Every pair", series_charts.pair_map, silent),
    "serial-position": View("Accuracy", "Serial position", series_charts.serial_position, POSITION),
    "arc-solved": View("Accuracy", "Tasks solved", arc_charts.solved, MAIN, True),
    "arc-tasks": View("Accuracy", "By task", arc_charts.tasks, silent),
    "arc-controls": View(
        "Accuracy", "Variants by change", arc_charts.controls, ROBUSTNESS, suits=has_variants
    ),
    "arc-variants": View(
        "Accuracy", "Variants by task", arc_charts.variants, ROBUSTNESS, suits=has_variants
    ),
    "arc-priors": View("Accuracy", "By core knowledge", arc_charts.priors, silent),
    "distance": View("Distance", "All pairs", series_charts.distance, SLOPES, True),
    "distance-effect": View(
        "Distance", "Distance effect", series_charts.distance_effect, SLOPES_OF_GAINS
    ),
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
    "arc-reasoning": View("Errors", "Reasoning", arc_charts.reasoning, agreement_sentences),
    "measures": View(
        "Tables",
        "Measures",
        tables.measures,
        silent,
        suits=has_no_table_of_its_own,
        for_any_paradigm=True,
    ),
    "sessions": View("Tables", "Sessions", tables.sessions, silent, for_any_paradigm=True),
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
    "arc-table-1": View(
        "Tables",
        "The paper's Table 1",
        arc_tables.table_1,
        silent,
        has_published=True,
        suits=is_of_arc,
        for_any_paradigm=True,
    ),
    "arc-table-2": View(
        "Tables",
        "The paper's Table 2",
        arc_tables.table_2,
        silent,
        suits=is_of_arc,
        for_any_paradigm=True,
    ),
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
        audit_charts.matrix,
        each(claims.audit_sentence),
        suits=lambda cell: bool(cell.description.shortcuts),
        for_any_paradigm=True,
        prepare=verdicts.audit,
    ),
    "audit-numbers": View(
        "Audit",
        "Shortcuts in numbers",
        audit_charts.numbers,
        silent,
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
# These ask a question of the chart builder's, whose mixed model is shown under them.
ANALYSED: dict[str, SpecOf] = {
    "main": view_specs.main,
    "accuracy": view_specs.main,
    "factors": view_specs.first_factor,
    "inner-pairs": by("inner_pairs", "pair"),
    "serial-position": by("trained_pairs", "pair", mark="lines"),
    "distance": by("all_pairs", "distance"),
    "inner-distance": by("inner_pairs", "distance", mark="lines"),
    "learning": view_specs.learning,
    "side-bias": view_specs.side_bias,
    "arc-solved": view_specs.main,
}
# The chart builder cannot draw these, but opens the nearest question that it can.
NEAREST: dict[str, SpecOf] = {
    "pairs": by("all_pairs", "pair", rows="correct_side"),
    "distance-effect": by("all_pairs", "distance", mark="dots"),
    "learning-by-pair": by("training", "showing", mark="lines", colour="pair", rows="subject"),
    "trials-to-learn": by("training", "pair"),
    "replies": by("answered", "phase"),
    "arc-tasks": by("solved", "task_id"),
    "arc-controls": by("solved", "change"),
    "arc-variants": by("solved", "original"),
    "arc-priors": by("solved", "priors"),
    "arc-failures": by("answered", "subject"),
    "arc-cells": by("cell_accuracy", "subject"),
    "learners": by("all_pairs", "pair"),
}
TABLES = (
    "arc-reasoning",
    "measures",
    "table-1",
    "arc-table",
    "arc-table-1",
    "arc-table-2",
    "comparisons",
    "sessions",
    "audit-numbers",
    "principles",
    "learner-fits",
)


def cells_for(name: str, cells: Sequence[Cell]) -> list[Cell]:
    view = VIEWS[name]
    named = (cell for cell in cells if view.for_any_paradigm or name in cell.description.views)
    return list(filter(view.suits, named))


def is_analysed(name: str, cells: Sequence[Cell]) -> bool:
    """A built design's learning curves each have a measure and bins of their own."""
    return name in ANALYSED and not (
        name == "learning" and any(cell.description.curves for cell in cells)
    )


def spec_of(name: str, cells: Sequence[Cell]) -> ChartSpec:
    return (ANALYSED | NEAREST).get(name, view_specs.main)(cells_for(name, cells) or cells)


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
    doubts = caveats.doubt_sentences((cell, cell.measure) for cell in cells)
    cautions = [*exclusion_sentences(cells), *doubts]
    new = [caution for caution in cautions if caution not in chart.note]
    return replace(chart, note=" ".join([chart.note, *new]).strip())
