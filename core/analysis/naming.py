"""The cells of several runs, named so that no two can be confused."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.design.conditions import ONLY_CONDITION
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run

RESPONDING: dict[str, Callable[[Any], str]] = {  # a setting -> its value in a run's name
    "responses": lambda how: "free replies" if how == "free" else "",
    "thinking": lambda how: "" if how == "model" else f"thinking {how}",
    "practice": lambda given: "practice" if given else "",
    "answer_prefix": lambda words: "answer started" if words else "",
    "constrained": lambda kept: "kept to options" if kept else "",
    "temperature": lambda value: f"temperature {value:g}",
}


def all_cells(some_runs: Sequence[TrialTable], conditions: Collection[str] = ()) -> list[Cell]:
    """Of these conditions or of all."""
    cells = [
        c for data in some_runs for c in data.cells if not conditions or c.condition in conditions
    ]
    runs = [data.run for data in some_runs]
    names = {
        run.id: name_among(run, [one for one in runs if one.label == run.label]) for run in runs
    }
    return [replace(cell, subject=names[cell.run.id], title=_title(cell, cells)) for cell in cells]


def name_among(run: Run, namesakes: Sequence[Run]) -> str:
    """Its label, with its number and how it responded if that is needed to tell it from the others."""
    if len(namesakes) < 2:
        return run.label
    differences = [
        wording(getattr(run.design.responding, name))
        for name, wording in RESPONDING.items()
        if len({getattr(one.design.responding, name) for one in namesakes}) > 1
    ]
    details = ", ".join(filter(None, differences))
    return f"{run.label}, run {run.id}" + (f" ({details})" if details else "")


def _title(cell: Cell, cells: Sequence[Cell]) -> str:
    """An experiment can be edited between its runs, and then one name stands for two designs."""
    fellows = [other for other in cells if other.run.experiment == cell.run.experiment]
    parts = [cell.run.experiment] if len(fellows) < len(cells) else []
    if any(other.condition != ONLY_CONDITION for other in fellows):
        parts.append(cell.condition)
    namesakes = [other for other in fellows if other.condition == cell.condition]
    alike = [other for other in namesakes if other.settings == cell.settings]
    if len(alike) < len(namesakes):
        parts.append(f"{'settings' if parts else 'Settings'} of run {alike[0].run.id}")
    return ", ".join(parts)


def load_cells(
    project: Project, some_runs: Sequence[Run], conditions: Collection[str] = ()
) -> list[Cell]:
    return all_cells([trial_table.load(project, run) for run in some_runs], conditions)
