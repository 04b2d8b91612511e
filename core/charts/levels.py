"""The identities of a chart's groups, which are the same in every chart of a study."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore.dataset import Dataset
from puzzlebox.core.analysis.explore.factors import Factor, level_label, level_text
from puzzlebox.core.analysis.naming import subject_names
from puzzlebox.core.analysis.scoring import plain
from puzzlebox.core.charts import chart as c
from puzzlebox.core.project.runs import Run

SUBJECT = "subject"
OF_RUN = "\n"  # parts a subject's id from the number of the run, where it has several on show


def subject_levels(runs: Iterable[Run]) -> dict[int, c.Level]:
    """By the run's id."""
    runs = list(runs)
    names = subject_names(runs)
    return {
        run.id: c.Level(
            SUBJECT,
            run.label if names[run.id] == run.label else f"{run.label}{OF_RUN}{run.id}",
            names[run.id],
            "Subject",
        )
        for run in runs
    }


def subject_appearances(runs: Sequence[Run]) -> dict[int, c.Appearance]:
    """By the run's id. Each has its subject's colour, unless another in the legend has that."""
    names = subject_names(runs)
    own = {c.subject_colour(run.colour) for run in runs}
    by_name: dict[str, c.Appearance] = {}
    for run in (run for run in runs if names[run.id] not in by_name):
        taken = {one.colour for one in by_name.values()}
        colour = c.subject_colour(run.colour)
        if colour in taken:
            colour = next((one for one in c.ALL_COLOURS if one not in taken | own), colour)
        by_name[names[run.id]] = c.Appearance(colour, len(by_name))
    return {run.id: by_name[names[run.id]] for run in runs}


def _condition_id(cell: Cell) -> str:
    return f"{cell.run.experiment}: {cell.frozen.conditions[cell.condition].id}"


def factor_levels(data: Dataset, factor: Factor) -> dict[int, c.Level]:
    """By their places, of those that have a mean."""
    column = data.factors.index(factor)
    cells = {key[column]: sources[0].cell for key, sources in sorted(data.members.items())}
    if factor.name == SUBJECT:
        subjects = subject_levels(one.cell.run for one in data.sources)
        return {place: subjects[cell.run.id] for place, cell in cells.items()}
    ids: dict[int, str] = {}
    for place, cell in sorted(cells.items(), key=lambda entry: entry[1].run.id):
        name = (
            _condition_id(cell) if factor.name == "condition" else level_text(factor.value(place))
        )
        is_a_later_version = name in ids.values()  # the experiment was edited between its runs
        ids[place] = f"{name} in run {cell.run.id}" if is_a_later_version else name
    return {
        place: c.Level(factor.name, name, factor.labels[place], factor.variable.label)
        for place, name in ids.items()
    }


def _crossed_levels(cell: Cell) -> tuple[c.Level, ...]:
    levels = []
    for path in cell.run.design.factors:
        variable = cell.variables[f"condition_{path}"]
        value = plain(cell.trials[variable.name].iloc[0])
        levels.append(
            c.Level(variable.name, level_text(value), level_label(variable, value), variable.label)
        )
    return tuple(levels)


def with_conditions(chart: c.Chart, cells: Sequence[Cell]) -> c.Chart:
    """A named view whose panels are conditions gains their levels, as rows and columns if they cross."""
    by_title = {cell.title: cell for cell in reversed(cells)}
    shown = [by_title.get(panel.title) for panel in chart.panels]
    known = [cell for cell in shown if cell and cell.title]
    if len(set(known)) < max(len(shown), 1):
        return chart
    crossed = list(map(_crossed_levels, known))
    if {len(levels) for levels in crossed} == {2} and len(
        {one.run.experiment for one in known}
    ) == 1:
        rows, columns = (list(dict.fromkeys(levels)) for levels in zip(*crossed, strict=True))
        if crossed == list(product(rows, columns)) and min(len(rows), len(columns)) > 1:
            panels = [
                replace(panel, levels=levels)
                for panel, levels in zip(chart.panels, crossed, strict=True)
            ]
            return replace(chart, panels=panels, columns=len(columns), is_crossed=True)
    ids = list(map(_condition_id, known))
    if len(set(ids)) < len(ids):  # one experiment, edited between its runs
        return chart
    panels = [
        replace(panel, levels=[c.Level("condition", name, panel.title, "Condition")])
        for panel, name in zip(chart.panels, ids, strict=True)
    ]
    return replace(chart, panels=panels)
