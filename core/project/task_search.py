"""Search and filter a set of ARC tasks."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from puzzlebox.core.project import arc_tasks
from puzzlebox.core.project.arc_tasks import TaskEntry
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.task_sets import outdated_variants
from puzzlebox.core.stimuli.arc.library import numbered
from puzzlebox.core.stimuli.arc.task import PRIORS, Task
from puzzlebox.core.trials.grids.grid import shape


def _keeps_size(task: Task) -> bool:
    return all(shape(pair.input) == shape(pair.output) for pair in task.pairs if pair.output)


def _is_tagged(prior: str, entry: TaskEntry) -> bool:
    return prior in entry.priors


BY_TAGS: dict[str, Callable[[TaskEntry], bool]] = {
    "All tasks": lambda entry: True,
    "Originals": lambda entry: not entry.original,
    "Variants": lambda entry: bool(entry.original),
    **{f"Tagged {prior}": partial(_is_tagged, prior) for prior in PRIORS},
    "Not tagged": lambda entry: not entry.priors,
}
BY_GRIDS: dict[str, Callable[[Task], bool]] = {  # these have to load every task
    "Up to 5 × 5": lambda task: task.longest_side <= 5,
    "Up to 10 × 10": lambda task: task.longest_side <= 10,
    "Output the size of the input": _keeps_size,
    "Output of another size": lambda task: not _keeps_size(task),
    "With warnings": lambda task: bool(task.problems()),
}
FILTERS = {name: name for name in (*BY_TAGS, *BY_GRIDS)}


class Found(NamedTuple):
    entries: Sequence[TaskEntry] = ()
    total: int = 0  # in the set
    outdated: Sequence[TaskEntry] = ()  # of the whole set's variants


def _has_word(entry: TaskEntry, word: str) -> bool:
    """A word such as #7 is the number of a task in the paper."""
    if re.fullmatch(r"#\d+", word):
        return numbered(entry.set_name, entry.original or entry.name).startswith(f"{word} ")
    return word in f"{entry.name} {entry.change} {entry.notes}".casefold()


def find_tasks(project: Project, set_name: str, words: str, kind: str) -> Found:
    everything = arc_tasks.task_entries(project, set_name)
    wanted = words.casefold().split()
    found = [entry for entry in everything if all(_has_word(entry, word) for word in wanted)]
    if kind in BY_GRIDS:
        found = [entry for entry in found if BY_GRIDS[kind](arc_tasks.load_task(project, entry))]
    else:
        found = list(filter(BY_TAGS[kind], found))
    if found:  # so that a built-in release is read here, and not while painting
        arc_tasks.load_task(project, found[0])
    return Found(found, len(everything), outdated_variants(project, everything))
