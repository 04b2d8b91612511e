"""The project's word lists, ARC sets and tables."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.project import experiments, picture_sets
from puzzlebox.core.project.editing import Editor, checked_name, free_name, names_in
from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.values import to_json
from puzzlebox.core.stimuli.arc import library
from puzzlebox.core.stimuli.arc.files import MOST_TASKS
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.core.stimuli.sets import (
    LONGEST_ITEM,
    MOST_ITEMS,
    Stimuli,
    TrialRow,
    WordList,
    built_in_item_tables,
    built_in_lists,
    built_in_tables,
)
from puzzlebox.core.stimuli.trial_import import as_table, as_trials
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Hints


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


def word_lists(project: Project) -> dict[int, WordList]:
    return {
        row["id"]: WordList(
            row["name"], tuple(json.loads(row["items"])), bool(row["ranked"]), row["notes"]
        )
        for row in project.query("select * from stimulus_sets where kind = 'list' order by id")
    }


def _names(project: Project, kind: str) -> dict[int, str]:
    return dict(
        project.tuples("select id, name from stimulus_sets where kind = ? order by id", kind)
    )


def task_sets(project: Project) -> dict[int, str]:
    return _names(project, "arc")


def table_names(project: Project) -> dict[int, str]:
    return _names(project, "trials")


def load_table(project: Project, name: str) -> ItemTable:
    if name in built_in_tables():
        return as_table(built_in_tables()[name])
    stored = json.loads(project.value("select items from stimulus_sets where name = ?", name))
    if isinstance(stored, list):  # as format 1 kept it
        return as_table(list(map(TrialRow.from_json, stored)))
    return ItemTable.from_json(stored)


def _table_json(table: ItemTable) -> str:
    return to_json({one.name: getattr(table, one.name) for one in fields(table)})


def add_table(editor: Editor, name: str, table: ItemTable) -> int:
    name = free_name(name, _taken(editor.project))
    return editor.add(
        "Add table", "stimulus_sets", name=name, kind="trials", items=_table_json(table)
    )


def save_table(editor: Editor, set_id: int, table: ItemTable) -> None:
    editor.change("Edit table", "stimulus_sets", set_id, items=_table_json(table))


def set_name(project: Project, set_id: int) -> str:
    return str(project.value("select name from stimulus_sets where id = ?", set_id))


def set_names(project: Project, kind: str) -> list[str]:
    if kind in ("list", picture_sets.KIND):
        return list(_names(project, kind).values())
    if kind in ("trials", "table"):
        return [*table_names(project).values(), *built_in_tables()]
    return [*library.BUILT_IN, *task_sets(project).values()]


def _taken(project: Project, except_id: int | None = None) -> set[str]:
    return names_in(project, "stimulus_sets", except_id) | {*library.BUILT_IN, *built_in_tables()}


def check_list(items: Sequence[str]) -> None:
    if len(items) > MOST_ITEMS:
        raise PuzzleboxError(f"A list can hold at most {MOST_ITEMS:,} items.")
    for item in items:
        if len(item) > LONGEST_ITEM:
            raise PuzzleboxError(f"The item “{item[:30]}…” is over {LONGEST_ITEM} characters long.")


def _list_columns(words: WordList) -> Row:
    check_list(words.items)
    return {"items": to_json(words.items), "ranked": words.ranked, "notes": words.notes}


def add_list(editor: Editor, words: WordList) -> int:
    name = free_name(words.name, _taken(editor.project))
    return editor.add("Add list", "stimulus_sets", name=name, kind="list", **_list_columns(words))


def save_list(editor: Editor, set_id: int, words: WordList) -> None:
    editor.change("Edit list", "stimulus_sets", set_id, **_list_columns(words))


def add_built_in_sets(editor: Editor, wanted: Iterable[str]) -> None:
    """Copy in those of the named lists and tables that come with Puzzlebox and that the project lacks."""
    lists, tables, taken = built_in_lists(), built_in_item_tables(), _taken(editor.project)
    for name in wanted:
        if name in lists and name not in taken:
            add_list(editor, lists[name])
        elif name in tables and name not in taken:
            add_table(editor, name, tables[name])


def add_task_set(editor: Editor, name: str, tasks: Iterable[Task] = ()) -> int:
    with editor.step("Add set"):
        name = free_name(name, _taken(editor.project))
        set_id = editor.add("Add set", "stimulus_sets", name=name, kind="arc")
        add_tasks(editor, set_id, tasks)
    return set_id


def add_picture_set(editor: Editor, name: str, entries: Iterable[PictureEntry] = ()) -> int:
    with editor.step("Add pictures"):
        name = free_name(name, _taken(editor.project))
        set_id = editor.add("Add pictures", "stimulus_sets", name=name, kind=picture_sets.KIND)
        picture_sets.add_pictures(editor, set_id, entries)
    return set_id


def add_pictures_of_table(editor: Editor, table_id: int, entries: Sequence[PictureEntry]) -> int:
    """To the set that came with it; or else as a new set, unless one has the very same files."""
    project = editor.project
    name = set_name(project, table_id)
    if (own := load_table(project, name).pictures) in picture_sets.sizes(project):
        picture_sets.add_pictures(editor, own, entries)
        return own
    files = {(entry.file, entry.picture) for entry in entries}
    same = (
        set_id
        for set_id, (other, _) in picture_sets.sizes(project).items()
        if {(one.file, one.picture) for one in picture_sets.load(project, other).entries} == files
    )
    with editor.step("Add pictures"):
        set_id = next(same, None) or add_picture_set(editor, f"{name} pictures", entries)
        save_table(editor, table_id, replace(load_table(project, name), pictures=set_id))
    return set_id


def rename_set(editor: Editor, set_id: int, name: str) -> None:
    """Experiments that use the set follow it."""
    project = editor.project
    name = checked_name(name, _taken(project, set_id))
    old = set_name(project, set_id)
    with editor.step("Rename"):
        editor.change("Rename", "stimulus_sets", set_id, name=name)
        for experiment in experiments.all_experiments(project):
            design = experiment.design.with_sets_renamed({old: name})
            experiments.save(editor, replace(experiment, design=design))


def delete_set(editor: Editor, set_id: int) -> None:
    with editor.step("Delete set"):
        for row in editor.project.query("select id from arc_tasks where set_id = ?", set_id):
            delete_task(editor, row["id"])
        editor.delete("Delete set", "stimulus_sets", set_id)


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
    [row] = project.query("select set_id, name from arc_tasks where id = ?", task_id)
    with editor.step(label):
        name = row["name"]
        if task.name != name:
            name = checked_name(task.name, _task_names(project, row["set_id"], task_id))
        editor.change(label, "arc_tasks", task_id, name=name, task=to_json(task.to_json()))
        if name != row["name"]:
            _follow_rename(editor, set_name(project, row["set_id"]), row["name"], name)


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
    for row in project.query("select set_id, name from arc_tasks where id = ?", task_id):
        return TaskEntry(task_id, set_name(project, row["set_id"]), row["name"])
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


def freeze(project: Project, design: Design) -> FrozenDesign:
    """The design with a copy of the stimuli that it names."""
    found = available(project, design)
    for kind, name in sorted(design.sets_used()):
        if name not in found.of_kind(kind):
            what = {"list": "word list", "arc": "ARC set", "pictures": "picture set"}.get(
                kind, "table"
            )
            known = ", ".join(set_names(project, kind)) or "none"
            raise PuzzleboxError(f"The study has no {what} called “{name}”. It has: {known}.")
    return FrozenDesign(design, found)


def available(project: Project, design: Design) -> Stimuli:
    """As many of the sets that the design names as there are."""
    own = {words.name: words.items for words in word_lists(project).values()}
    all_lists = {name: words.items for name, words in built_in_lists().items()} | own
    lists, tasks, tables, item_tables, pictures = {}, {}, {}, {}, {}
    for kind, name in sorted(design.sets_used()):
        in_study = name in set_names(project, kind)
        if kind == "list" and name in all_lists:
            lists[name] = all_lists[name]
        elif kind == "arc" and in_study:
            tasks[name] = load_tasks(project, name)
        elif kind == "trials" and in_study:
            tables[name] = as_trials(name, load_table(project, name))
        elif kind == "table" and in_study:
            item_tables[name] = load_table(project, name)
        elif kind == "table" and name in built_in_item_tables():
            item_tables[name] = built_in_item_tables()[name]
        elif kind == picture_sets.KIND and in_study:
            pictures[name] = picture_sets.load(project, name)
    return Stimuli(lists, tasks, tables, item_tables, pictures)
