"""Charts that suit any paradigm."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from puzzlebox.core.analysis.caveats import first_option_measures
from puzzlebox.core.analysis.cells import FIRST_OPTION, Cell
from puzzlebox.core.analysis.sample import Sample
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.axes import category_axis, proportion_axis
from puzzlebox.core.charts.plotting import (
    BARS_NOTE,
    Canvas,
    by_condition,
    side_by_side,
    values_in,
)
from puzzlebox.core.trials.columns import PHASE
from puzzlebox.core.trials.measures import ANSWERED, CHANCE, Breakdown, Measure
from puzzlebox.core.trials.outcome import Status
from puzzlebox.core.trials.trial import Phase
from puzzlebox.core.trials.variables import Role, VariableKind


def _note(measures: Sequence[Measure]) -> str:
    if all(measure.baseline in (CHANCE, None) for measure in measures):
        return BARS_NOTE
    return BARS_NOTE.replace("is chance", "is the baseline")


def measures(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    """Each measure as a bar. Those on different scales, or with other baselines, get other panels."""
    canvas = Canvas(cells)
    drawn: list[Measure] = []
    for title, group in by_condition(cells).items():
        panels: dict[object, list[tuple[Measure, dict[Cell, Sample]]]] = defaultdict(list)
        for measure in group[0].description.measures:
            scores = {cell: cell.sample(measure) for cell in group}
            if any(map(len, scores.values())):
                panels[measure.axis_label, measure.unit.name, measure.baseline].append(
                    (measure, scores)
                )
                drawn.append(measure)
        for shown in panels.values() or [[]]:
            first = shown[0][0] if shown else group[0].measure
            canvas.begin_measure(first)
            for cell, offset, width in side_by_side(group):
                for x, (measure, scores) in enumerate(shown):
                    canvas.bar(cell, x + offset, width, measure.title, scores[cell], measure.where)
            across = category_axis("", [measure.title for measure, _ in shown])
            canvas.baselines(group, [measure for measure, _ in shown])
            canvas.finish_measure(title, across, first)
    if all(measure.is_accuracy for measure in drawn):
        name, caption = "Accuracy", "Accuracy on each kind of trial, among answered trials."
    else:
        name, caption = "Measures", "The score on each measure."
    definitions = dict.fromkeys(measure.definition for measure in drawn if measure.definition)
    return canvas.chart(name, " ".join([caption, *definitions]), _note(drawn))


def breakdowns_of(cell: Cell) -> Sequence[Breakdown]:
    """The paradigm's own, or the main measure by each factor that varies within it."""
    if cell.description.breakdowns:
        return cell.description.breakdowns
    by_factor = [
        Breakdown(variable.label, variable, cell.measure)
        for variable in cell.description.variables
        if variable.role is Role.FACTOR
        and variable.kind is not VariableKind.TEXT
        and len(values_in([cell], variable.name, cell.measure.where)) > 1
    ]
    return by_factor or [Breakdown(PHASE.label, PHASE, replace(cell.measure, where={}))]


def factors(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    widest = 1
    drawn = []
    caption = ["Scores at each level of a factor."]
    for title, group in by_condition(cells).items():
        breakdowns = breakdowns_of(group[0])
        widest = max(widest, len(breakdowns))
        for breakdown in breakdowns:
            by, measure = breakdown.by, breakdown.measure
            values = values_in(group, by.name, measure.where)
            caption += _left_out(group, breakdown)
            names = {value: by.level_labels.get(value, value) for value in values}
            is_long_series = len(names) > 8 and by.kind is VariableKind.NUMBER
            draw = canvas.curves if is_long_series else canvas.bars
            canvas.begin_measure(measure)
            draw(group, by.name, measure, {v: f"{breakdown.title} {n}" for v, n in names.items()})
            canvas.baselines_by(group, by.name, measure, values)
            canvas.finish_measure(title, category_axis(breakdown.title, [*names.values()]), measure)
            drawn.append(measure)
    columns = min(widest, 3) if widest > 1 else 0
    note = " ".join(dict.fromkeys(caption))
    return canvas.chart("By factor", note, _note(drawn), columns=columns)


def _left_out(group: Sequence[Cell], breakdown: Breakdown) -> Iterator[str]:
    name = breakdown.by.name
    counted = (cell.where(breakdown.measure.where) for cell in group if name in cell.trials)
    if any(trials[name].isna().any() for trials in counted):
        yield f"Trials with no level of “{breakdown.title}” are left out of its panel."


def replies(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    seen = {Status.ANSWERED, Status.UNREADABLE, *values_in(cells, "status", {})}
    statuses = [status for status in Status if status in seen]
    for title, group in by_condition(cells).items():
        for cell, offset, width in side_by_side(group):
            for x, status in enumerate(statuses):
                # A share of none needs no interval.
                shares = Sample(cell.scores(replace(ANSWERED, equals=status)))
                canvas.bar(cell, x + offset, width, status.label, shares, {"status": status})
        names = category_axis("", [status.label for status in statuses])
        canvas.finish_panel(title, names, proportion_axis("Proportion of trials"))
    caption = "What became of the replies. Only an answered trial can be right or wrong."
    return canvas.chart("Replies", caption, "Means with 95% CIs; dots are sessions.")


def side_bias(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    canvas = Canvas(cells)
    for title, group in by_condition(cells).items():
        by_options = first_option_measures(group) or {2: FIRST_OPTION}
        for options, measure in by_options.items():
            phases = {
                phase: phase.capitalize()
                for phase in values_in(group, "phase", measure.where)
                if phase != Phase.CORRECTION
            }
            among = f"{options} options" if len(by_options) > 1 else ""
            names = {
                phase: ", ".join(filter(None, [name, among])) for phase, name in phases.items()
            }
            canvas.bars([cell for cell in group if cell.sides_known], "phase", measure, names)
            canvas.add(c.Rule(1 / options))
            across = category_axis("", list(phases.values()))
            canvas.finish_measure(", ".join(filter(None, [title, among])), across, measure)
    return canvas.chart("Side bias", "How often the option shown first was chosen.", BARS_NOTE)
