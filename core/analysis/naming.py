"""The cells of several runs, named so that no two can be confused."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.cells import Cell, Exclusions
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
    "top_p": lambda value: f"top-p {value:g}",
    "max_tokens": lambda most: f"replies up to {most:,} tokens",
    "thinking_budget": lambda most: f"thoughts up to {most:,} tokens",
    "instructions_as": lambda role: f"instructions as a {role} message",
}


def all_cells(some_runs: Sequence[TrialTable], conditions: Collection[str] = ()) -> list[Cell]:
    """Of these conditions or of all."""
    cells = [
        c for data in some_runs for c in data.cells if not conditions or c.condition in conditions
    ]
    names = _names([data.run for data in some_runs], lambda run: run.label)
    titles = _titles(cells)
    counts = Counter((data.run.id, name) for data in some_runs for name, _ in data.exclusions)
    shared = _exclusions(some_runs, names, conditions)
    return [
        replace(
            cell,
            subject=names[cell.run.id],
            title=titles[cell],
            exclusions=replace(
                shared[cell.run.experiment], sessions=counts[cell.run.id, cell.condition]
            ),
        )
        for cell in cells
    ]


def _exclusions(
    some_runs: Sequence[TrialTable], names: Mapping[int, str], conditions: Collection[str]
) -> dict[str, Exclusions]:
    """By experiment."""
    found: dict[str, Exclusions] = defaultdict(Exclusions)
    for data in some_runs:
        lost = {name for name, _ in data.exclusions} - {cell.condition for cell in data.cells}
        emptied = [
            f"{names[data.run.id]}, {name}" if data.cells else names[data.run.id]
            for name in data.run.plan
            if name in lost and (not conditions or name in conditions)
        ]
        earlier = found[data.run.experiment]
        found[data.run.experiment] = Exclusions(
            reasons=earlier.reasons | {reason for _, reason in data.exclusions},
            emptied=tuple(dict.fromkeys([*earlier.emptied, *emptied])),
        )
    return found


def subject_names(runs: Iterable[Run]) -> dict[int, str]:
    """A subject is the same in every experiment, but its two runs of one are never merged."""
    return _names(runs, lambda run: (run.experiment, run.label))


def _names(runs: Iterable[Run], key: Callable[[Run], Hashable]) -> dict[int, str]:
    namesakes: dict[Hashable, dict[int, Run]] = defaultdict(dict)
    for run in runs:
        namesakes[key(run)][run.id] = run
    return {n: name for group in namesakes.values() for n, name in _told_apart([*group.values()])}


def _told_apart(namesakes: Sequence[Run]) -> Iterator[tuple[int, str]]:
    """Each run's label, with its number and how it responded if that is needed."""
    differing = [
        name
        for name in RESPONDING
        if len({getattr(run.design.responding, name) for run in namesakes}) > 1
    ]
    for run in namesakes:
        how = (RESPONDING[name](getattr(run.design.responding, name)) for name in differing)
        details = ", ".join(filter(None, how))
        number = f", run {run.id}" if len(namesakes) > 1 else ""
        yield run.id, run.label + number + (f" ({details})" if details else "")


def _is_adapted(cell: Cell) -> bool:
    """Whether its settings differ from the experiment's only because its subjects are no models."""
    run = cell.run
    return not run.can_go_on or (run.by_person and bool(run.design.definition.for_people))


def _titles(cells: Sequence[Cell]) -> dict[Cell, str]:
    """An experiment can be edited between its runs, and then one name stands for two designs."""
    experiments = {cell.run.experiment for cell in cells}
    with_conditions = {cell.run.experiment for cell in cells if cell.condition != ONLY_CONDITION}
    versions: dict[tuple[str, str], list[Cell]] = defaultdict(list)  # the first cell of each
    firsts = {}
    for cell in sorted(cells, key=_is_adapted):
        known = versions[cell.run.experiment, cell.condition]
        alike = (
            one
            for one in known
            if one.settings == cell.settings or (_is_adapted(cell) and not _is_adapted(one))
        )
        firsts[cell] = next(alike, cell)
        if firsts[cell] is cell:
            known.append(cell)
    titles = {}
    for cell in cells:
        parts = [cell.run.experiment] if len(experiments) > 1 else []
        if cell.run.experiment in with_conditions:
            parts.append(cell.condition)
        if len(versions[cell.run.experiment, cell.condition]) > 1:
            parts.append(f"{'settings' if parts else 'Settings'} of run {firsts[cell].run.id}")
        titles[cell] = ", ".join(parts)
    return titles


def load_cells(
    project: Project, some_runs: Sequence[Run], conditions: Collection[str] = ()
) -> list[Cell]:
    return all_cells([trial_table.load(project, run) for run in some_runs], conditions)
