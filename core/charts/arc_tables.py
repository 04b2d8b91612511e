"""Tables 1 and 2 of Galanti and Baron, in their layout."""

from collections.abc import Sequence
from typing import Any

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.naming import subject_names
from puzzlebox.core.charts import chart as c
from puzzlebox.core.charts.arc_charts import counting_notes, task_mark
from puzzlebox.core.charts.published import SOURCE
from puzzlebox.core.paradigms.arc.settings import CHAIN, TREE, ZERO_SHOT
from puzzlebox.core.stimuli.arc import library
from puzzlebox.models.base.units import count_text

METHODS = {ZERO_SHOT: "Zero-shot", CHAIN: "CoT", TREE: "ToT"}
SPELLED_OUT = {"CoT": "CoT is chain of thought.", "ToT": "ToT is tree of thoughts."}
MOST_TASKS = 60


def _method(cell: Cell) -> str:
    """A control, or a condition of imported replies, goes by its own name."""
    own = cell.frozen.conditions[cell.condition].id
    if not cell.run.can_go_on or any(one.id == own for one in cell.run.design.controls):
        return cell.condition
    return METHODS[dict(cell.settings)["prompting"]]


def _other_levels(cell: Cell) -> list[str]:
    """Of the crossed settings but for prompting and encoding. They may change the tasks."""
    design, levels = cell.run.design, cell.frozen.conditions[cell.condition].levels
    return [
        design.names_of_levels(path)[design.factors[path].index(levels[path])]
        for path in design.factors
        if cell.run.can_go_on
        and path not in ("prompting", "encoding")
        and levels[path] in design.factors[path]
    ]


def _best(cells: Sequence[Cell]) -> tuple[dict[tuple[str, str], Cell], list[str]]:
    """The condition in which each subject solved most by each method, and notes on that."""
    names = subject_names(cell.run for cell in cells)
    has_several = len({cell.run.experiment for cell in cells}) > 1
    groups: dict[tuple[str, str], list[Cell]] = {}
    for cell in cells:
        experiment = [cell.run.experiment] if has_several else []
        name = ", ".join([names[cell.run.id], *experiment, *_other_levels(cell)])
        groups.setdefault((name, _method(cell)), []).append(cell)
    notes = [
        text for short, text in SPELLED_OUT.items() if any(short == method for _, method in groups)
    ]
    notes += counting_notes(cells)
    if (most := max(map(len, groups.values()))) > 1:
        notes.append(f"Each result is the best of up to {most} encodings, which flatters it.")
    if any(cell.trials["session"].nunique() > 1 for cell in cells):
        notes.append(
            "A task that was given in several sessions counts by the share that solved it."
        )
    best = {
        key: max(own, key=lambda cell: cell.scores(cell.measure).sum())
        for key, own in groups.items()
    }
    return best, notes


def table_1(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    best, notes = _best(cells)
    results = {
        key: (cell.scores(cell.measure).sum(), len(cell.scores(cell.measure)))
        for key, cell in best.items()
    }
    if published:
        for credit, models in SOURCE["arc"].items():
            for model, counts in models.items():
                for method, count in zip((METHODS[ZERO_SHOT], METHODS[CHAIN]), counts, strict=True):
                    results[f"{model} ({credit.partition(' (')[0]})", method] = count, 50
            notes.append(f"Published values are from {credit}.")
    totals = {tasks for _, tasks in results.values()}
    rows: dict[str, dict[str, Any]] = {}
    for (name, method), (solved, tasks) in results.items():
        whole = int(solved) if float(solved).is_integer() else float(solved)
        row = rows.setdefault(name, {"Model": name})
        row[method] = whole if len(totals) == 1 else f"{solved:.4g} of {tasks:,}"
    of_all = f", out of {min(totals):,}," if len(totals) == 1 else ""
    caption = f"The number of tasks{of_all} that each model solved by each method of prompting."
    return c.Chart("Table 1", [], caption=caption, note=" ".join(notes), data=list(rows.values()))


def table_2(cells: Sequence[Cell], published: bool = False) -> c.Chart:
    best, notes = _best(cells)
    scores = {key: cell.scores(cell.measure).to_dict() for key, cell in best.items()}
    given = list(dict.fromkeys(str(task) for own in scores.values() for task in own))
    solved = [task for task in given if any(own.get(task) for own in scores.values())]
    numbers = {name: str(number) for name, number in library.paper_numbers().items()}
    has_numbers = set(given) <= set(numbers)
    if has_numbers:
        solved.sort(key=list(numbers).index)
        notes.append("Tasks are numbered from 0, as in Galanti and Baron (2024).")
    if len(solved) > MOST_TASKS:
        notes.append(f"Only the first {MOST_TASKS} of the {len(solved):,} are shown.")
    rows: list[dict[str, str]] = []
    targets = []
    for (name, method), own in scores.items():
        label = name if method == METHODS[ZERO_SHOT] else f"{name} using {method}"
        row = {"Model \\ task #" if has_numbers else "Model \\ task": label}
        cell = best[name, method]
        for column, task in enumerate(solved[:MOST_TASKS], 1):
            row[numbers[task] if has_numbers else task] = task_mark(own.get(task))
            if task in own:
                where = {"condition": cell.condition, cell.measure.unit.name: task}
                text = f"{label}\n{task}: {task_mark(own[task])}"
                targets.append(c.Target(column, len(rows), text, [(cell.run.id, where)]))
        rows.append(row)
    caption = (
        f"Which model solved which task. Of {count_text(len(given), 'task')}, {len(solved):,} had a "
        "success, and the others are not shown."
    )
    note = " ".join(["✓ is solved, × is not, and an empty cell was not run.", *notes])
    return c.Chart("Table 2", [], caption=caption, note=note, data=rows, targets=targets)
