"""The ARC tasks that come with Puzzlebox, through the arckit package."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from puzzlebox.core.stimuli.arc.task import PRIORS, Task
from puzzlebox.resources import read_toml

PAPER = "Paper's 50"
PAPER_EXAMPLE = "05f2a901"  # its worked example
TAGS_NOTE = "The tags of the paper's 50 tasks are model-labelled."
# arckit's default is ARC-AGI-2, which reorders the pairs of tasks that keep their ids.
BUILT_IN = {
    PAPER: ("arcagi", "train"),
    "ARC-AGI-1 training": ("arcagi", "train"),
    "ARC-AGI-1 evaluation": ("arcagi", "eval"),
    "ARC-AGI-2 training": ("arcagi2", "train"),
    "ARC-AGI-2 evaluation": ("arcagi2", "eval"),
}


@cache
def _release(version: str) -> dict[str, dict[str, Any]]:
    from arckit.data import get_data_json  # load_data would also build arrays that nothing needs

    return dict(get_data_json(version))


def _tasks_of(set_name: str) -> Mapping[str, Any]:
    version, part = BUILT_IN[set_name]
    return _release(version)[part]


@cache
def paper_numbers() -> dict[str, int]:
    """Each of the paper's tasks -> its number there."""
    return {name: n for n, name in enumerate(read_toml("stimuli.toml")["paper_tasks"].split())}


def numbered(set_name: str, name: str) -> str:
    """A task's name, after its number in the paper. ARC-AGI-2 has other versions of those tasks."""
    number = None if set_name.startswith("ARC-AGI-2") else paper_numbers().get(name)
    return name if number is None else f"#{number} {name}"


def priors_of(set_name: str, name: str) -> tuple[str, ...]:
    if set_name != PAPER:
        return ()
    tagged = read_toml("stimuli.toml")["paper_priors"]
    return tuple(prior for prior in PRIORS if paper_numbers()[name] in tagged[prior])


def task_names(set_name: str) -> list[str]:
    if set_name == PAPER:
        return list(paper_numbers())
    return sorted(_tasks_of(set_name))


def load_task(set_name: str, name: str) -> Task:
    task = Task.from_json(name, _tasks_of(set_name)[name])
    return replace(task, priors=priors_of(set_name, name))


@cache
def load_set(set_name: str) -> tuple[Task, ...]:
    return tuple(load_task(set_name, name) for name in task_names(set_name))
