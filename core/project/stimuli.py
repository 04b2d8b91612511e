"""The project's word lists, ARC sets and tables."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.project import arc_tasks, experiments, picture_sets
from puzzlebox.core.project.editing import Editor, checked_name, free_name, names_in
from puzzlebox.core.project.file import Project, Row
from puzzlebox.core.project.values import to_json
from puzzlebox.core.stimuli.arc import library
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
        arc_tasks.add_tasks(editor, set_id, tasks)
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
            arc_tasks.delete_task(editor, row["id"])
        editor.delete("Delete set", "stimulus_sets", set_id)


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
            tasks[name] = arc_tasks.load_tasks(project, name)
        elif kind == "trials" and in_study:
            tables[name] = as_trials(name, load_table(project, name))
        elif kind == "table" and in_study:
            item_tables[name] = load_table(project, name)
        elif kind == "table" and name in built_in_item_tables():
            item_tables[name] = built_in_item_tables()[name]
        elif kind == picture_sets.KIND and in_study:
            pictures[name] = picture_sets.load(project, name)
    return Stimuli(lists, tasks, tables, item_tables, pictures)
