"""The named views as questions for the chart builder, which analyses them and can open them."""

from collections.abc import Callable, Sequence
from typing import Any

from puzzlebox.core.analysis.caveats import first_option_measures
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore import derived, factors, measures
from puzzlebox.core.analysis.explore.factors import level_text
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.naming import subject_names
from puzzlebox.core.charts.chart import SUBJECT_COLOURS
from puzzlebox.core.charts.general_charts import breakdowns_of
from puzzlebox.core.charts.learning_charts import stage_column
from puzzlebox.core.charts.plotting import MOST_PANELS, values_in
from puzzlebox.core.trials.measures import Breakdown, Measure

SpecOf = Callable[[Sequence[Cell]], ChartSpec]


def _has_conditions(cells: Sequence[Cell]) -> bool:
    return len({cell.title for cell in cells}) > 1


def main(cells: Sequence[Cell]) -> ChartSpec:
    """The main measure by subject and condition."""
    subjects = set(subject_names(cell.run for cell in cells).values())
    if len(subjects) > len(SUBJECT_COLOURS):  # too many to tell apart by colour
        has_panels = 1 < len({cell.title for cell in cells}) <= MOST_PANELS
        return ChartSpec(x="subject", rows="condition" if has_panels else "")
    return ChartSpec(x="condition" if _has_conditions(cells) else "subject", colour="subject")


def by(measure: str, x: str, **more: Any) -> SpecOf:
    """A colour for each subject, and a panel for each condition."""

    def spec(cells: Sequence[Cell]) -> ChartSpec:
        columns = "condition" if _has_conditions(cells) else ""
        return ChartSpec(measure=measure, x=x, colour="subject", columns=columns).changed(**more)

    return spec


def _general_name(measure: Measure) -> str:
    """The builder's name for the same score over all trials."""
    if measure.equals is None:
        return measure.variable.name
    return f"{measure.variable.name}={measure.equals}"


def _of_breakdown(cells: Sequence[Cell], breakdown: Breakdown, **more: Any) -> ChartSpec:
    """What the breakdown adds to its measure's own filter becomes the spec's."""
    measure = breakdown.measure
    own = (
        *cells[0].description.measures,
        *(one.measure for one in cells[0].description.breakdowns),
    )
    named = next((one for one in own if one.name == measure.name), None)
    added = {
        name: tuple(map(level_text, values_in(cells, name, measure.where)))
        for name, wanted in measure.where.items()
        if named is None or named.where.get(name) != wanted
    }
    general = _general_name(measure)
    if named and not set(named.where) <= set(measure.where):
        return by(general, breakdown.by.name, **more)(cells)
    return by(named.name if named else general, breakdown.by.name, where=added, **more)(cells)


def first_factor(cells: Sequence[Cell]) -> ChartSpec:
    """With the second factor in rows, if the view has panels for its levels."""
    first, *others = breakdowns_of(cells[0])
    spec = _of_breakdown(cells, first)
    panels = [
        one for one in others if one.by == first.by and one.measure.name == first.measure.name
    ]
    if panels and len(spec.where) == 1:
        return spec.changed(where={}, rows=next(iter(spec.where)))
    return spec


def learning(cells: Sequence[Cell]) -> ChartSpec:
    if not (curves := cells[0].description.curves):
        return by("training", "showing", mark="lines", rows=stage_column(cells))(cells)
    measure = curves[0].measure
    general = _general_name(measure)
    kinds = values_in(cells, "phase", {})
    where = {"phase": ("training",)} if "training" in kinds and len(kinds) > 1 else {}
    varying = [
        name for name in ("repetition", "phase_name") if len(values_in(cells, name, where)) > 1
    ]
    rows = varying[-1] if varying else ""
    colour = varying[0] if len(varying) > 1 else ""
    more = {"colour": colour} if colour and len({cell.run.id for cell in cells}) == 1 else {}
    return by(general, curves[0].by.name, mark="lines", where=where, rows=rows, **more)(cells)


def side_bias(cells: Sequence[Cell]) -> ChartSpec:
    rows = "option_count" if len(first_option_measures(cells)) > 1 else ""
    return by("chose_first", "phase", rows=rows)(cells)


def adapted(spec: ChartSpec, cells: Sequence[Cell]) -> ChartSpec:
    """Without whatever these cells lack, as when other runs have been ticked."""
    known = {*derived.WORKED_OUT, *(name for cell in cells for name in cell.variables)}
    boxes = {
        box: "" for box in ("x", "colour", "rows", "columns") if getattr(spec, box) not in known
    }
    if spec.x and "x" in boxes:
        boxes["x"] = main(cells).x
        boxes |= {box: "" for box in ("rows", "columns") if getattr(spec, box) == boxes["x"]}
    where = {}
    for name in (name for name in spec.where if name in known):
        variable, values = factors.variable_of(cells, name), factors.values_of(cells, name)
        where[name] = [one for one in spec.where[name] if factors.matching(variable, values, one)]
    has_measure = spec.measure and measures.is_known(cells, spec.measure)
    return spec.changed(
        **boxes,
        where={name: entries for name, entries in where.items() if entries},
        measure=spec.measure if has_measure else cells[0].measure.name,
    )
