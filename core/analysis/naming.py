"""The cells of several runs, named so that no two can be confused."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.design.conditions import ONLY_CONDITION
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run


def all_cells(some_runs: Sequence[TrialTable], conditions: Collection[str] = ()) -> list[Cell]:
    """Of these conditions or of all."""
    cells = [
        c for data in some_runs for c in data.cells if not conditions or c.condition in conditions
    ]
    uses = Counter(data.run.label for data in some_runs)
    return [
        replace(
            cell,
            subject=f"{cell.subject}, run {cell.run.id}"
            if uses[cell.subject] > 1
            else cell.subject,
            title=_title(cell, cells),
        )
        for cell in cells
    ]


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
