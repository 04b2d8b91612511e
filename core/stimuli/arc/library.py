"""The ARC tasks that come with Puzzlebox, through the arckit package."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.resources import read_toml

PAPER = "Paper's 50"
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


def task_names(set_name: str) -> list[str]:
    if set_name == PAPER:
        return list(read_toml("stimuli.toml")["paper_tasks"].split())
    return sorted(_tasks_of(set_name))


def load_task(set_name: str, name: str) -> Task:
    return Task.from_json(name, _tasks_of(set_name)[name])


@cache
def load_set(set_name: str) -> tuple[Task, ...]:
    return tuple(load_task(set_name, name) for name in task_names(set_name))
