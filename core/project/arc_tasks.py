"""The tasks in the project's ARC sets."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from puzzlebox.core.project import experiments
from puzzlebox.core.project.editing import Editor, checked_name, free_name
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.values import to_json
from puzzlebox.core.stimuli.arc import library
from puzzlebox.core.stimuli.arc.files import MOST_TASKS
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Hints

WITH_ITS_SET = """
    select t.set_id, t.name, s.name as set_name
    from arc_tasks t join stimulus_sets s on s.id = t.set_id where t.id = ?"""


@dataclass(frozen=True)
class TaskEntry:
    """A task without its grids, for listing thousands at once."""

    id: int | None  # None for a built-in task
    set_name: str
    name: str
    notes: str = ""
    priors: tuple[str, ...] = ()
    original: str = ""
    change: str = ""
    made_from: str = ""


def _task_names(project: Project, set_id: int, except_id: int | None = None) -> set[str]:
    sql = "select name from arc_tasks where set_id = ? and id is not ?"
    return {row["name"] for row in project.query(sql, set_id, except_id)}


def add_tasks(editor: Editor, set_id: int, tasks: Iterable[Task]) -> list[int]:
    """A name that is taken is numbered, and variants that come with their original follow it."""
    tasks = list(tasks)
    taken = _task_names(editor.project, set_id)
    if len(taken) + len(tasks) > MOST_TASKS:
        raise PuzzleboxError(f"A set can hold at most {MOST_TASKS:,} tasks.")
    names = []
    for task in tasks:
        names.append(free_name(task.name, taken))
        taken.add(names[-1])
    renamed = {task.name: name for task, name in reversed([*zip(tasks, names, strict=True)])}
    added = []
    with editor.step("Add task"):
        for task, name in zip(tasks, names, strict=True):
            content = replace(task, original=renamed.get(task.original, task.original)).to_json()
            row = {"set_id": set_id, "name": name, "task": to_json(content)}
            added.append(editor.add("Add task", "arc_tasks", **row))
    return added


def save_task(editor: Editor, task_id: int, task: Task, label: str = "Edit task") -> None:
    """Its variants, and the experiments that name it, follow a task that is renamed."""
    project = editor.project
    [row] = project.query(WITH_ITS_SET, task_id)
    with editor.step(label):
        name = row["name"]
        if task.name != name:
            name = checked_name(task.name, _task_names(project, row["set_id"], task_id))
        editor.change(label, "arc_tasks", task_id, name=name, task=to_json(task.to_json()))
        if name != row["name"]:
            _follow_rename(editor, row["set_name"], row["name"], name)


def _follow_rename(editor: Editor, set_name: str, old: str, new: str) -> None:
    project = editor.project
    entries = task_entries(project, set_name)
    taken = {entry.name for entry in entries}
    for entry in entries:
        if entry.id and entry.original == old:
            name = entry.name
            if name.startswith(f"{old}, variant "):
                name = free_name(new + name.removeprefix(old), taken)
                taken.discard(entry.name)
                taken.add(name)
            save_task(editor, entry.id, replace(load_task(project, entry), name=name, original=new))

    def renamed(path: str, hints: Hints, value: Any) -> Any:
        is_of_tasks = hints.get("refers") == "task"
        return [new if one == old else one for one in value] if is_of_tasks else value

    for experiment in experiments.all_experiments(project):
        if experiment.design.settings.get("task_set") == set_name:
            design = experiment.design.rewritten(renamed)
            experiments.save(editor, replace(experiment, design=design))


def delete_task(editor: Editor, task_id: int) -> None:
    editor.delete("Delete task", "arc_tasks", task_id)


def task_entries(project: Project, set_name: str) -> list[TaskEntry]:
    if set_name in library.BUILT_IN:
        return [
            TaskEntry(None, set_name, name, priors=library.priors_of(set_name, name))
            for name in library.task_names(set_name)
        ]
    rows = project.query(
        "select t.id, t.name, json_extract(t.task, '$.puzzlebox') as extras from arc_tasks t "
        "join stimulus_sets s on s.id = t.set_id where s.name = ? order by t.id",
        set_name,
    )
    entries = []
    for row in rows:
        extras = json.loads(row["extras"] or "{}")
        texts = {key: extras.get(key, "") for key in ("notes", "original", "change", "made_from")}
        priors = tuple(extras.get("priors", ()))
        entries.append(TaskEntry(row["id"], set_name, row["name"], priors=priors, **texts))
    return entries


def find_entry(project: Project, task_id: int) -> TaskEntry | None:
    for row in project.query(WITH_ITS_SET, task_id):
        return TaskEntry(task_id, row["set_name"], row["name"])
    return None


def load_task(project: Project, entry: TaskEntry) -> Task:
    if entry.id is None:
        return library.load_task(entry.set_name, entry.name)
    for row in project.query("select name, task from arc_tasks where id = ?", entry.id):
        return Task.from_json(row["name"], json.loads(row["task"]))
    raise PuzzleboxError(f"The task {entry.name} has been deleted.")


def load_tasks(project: Project, set_name: str) -> tuple[Task, ...]:
    if set_name in library.BUILT_IN:
        return library.load_set(set_name)
    return tuple(load_task(project, entry) for entry in task_entries(project, set_name))
