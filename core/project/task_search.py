"""Search and filter a set of ARC tasks."""

from collections.abc import Callable
from functools import partial

from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.stimuli import TaskEntry
from puzzlebox.core.stimuli.arc.task import PRIORS, Task
from puzzlebox.core.trials.grids.grid import shape


def _longest_side(task: Task) -> int:
    return max(max(shape(g)) for pair in task.pairs for g in (pair.input, pair.output) if g)


def _keeps_size(task: Task) -> bool:
    return all(shape(pair.input) == shape(pair.output) for pair in task.pairs if pair.output)


def _is_tagged(prior: str, entry: TaskEntry) -> bool:
    return prior in entry.priors


BY_TAGS: dict[str, Callable[[TaskEntry], bool]] = {
    "All tasks": lambda entry: True,
    "Originals": lambda entry: not entry.original,
    "Control copies": lambda entry: bool(entry.original),
    **{f"Tagged {prior}": partial(_is_tagged, prior) for prior in PRIORS},
}
BY_GRIDS: dict[str, Callable[[Task], bool]] = {  # these have to load every task
    "Up to 5 × 5": lambda task: _longest_side(task) <= 5,
    "Up to 10 × 10": lambda task: _longest_side(task) <= 10,
    "Output the size of the input": _keeps_size,
    "Output of another size": lambda task: not _keeps_size(task),
    "With warnings": lambda task: bool(task.problems()),
}
FILTERS = {name: name for name in (*BY_TAGS, *BY_GRIDS)}


def find_tasks(
    project: Project, set_name: str, words: str, kind: str
) -> tuple[list[TaskEntry], int]:
    """The tasks that match, and how many the set has."""
    everything, wanted = stimuli.task_entries(project, set_name), words.casefold().split()
    found = [
        e for e in everything if all(word in f"{e.name} {e.notes}".casefold() for word in wanted)
    ]
    if kind in BY_GRIDS:
        found = [entry for entry in found if BY_GRIDS[kind](stimuli.load_task(project, entry))]
    else:
        found = list(filter(BY_TAGS[kind], found))
    if found:
        stimuli.load_task(
            project, found[0]
        )  # so that a built-in release is read here, and not while painting
    return found, len(everything)
