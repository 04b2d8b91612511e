"""The project's sets of pictures, and the edits to them."""

import json
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from puzzlebox.core.project import experiments, pictures
from puzzlebox.core.project.editing import Editor, checked_name, free_name
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.values import to_json
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures.sets import (
    LARGEST_SET_MB,
    NAMED,
    PictureEntry,
    PictureSet,
    check_count,
)
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import Hints

KIND = "pictures"
LONGEST_TAG = 60


def sizes(project: Project) -> dict[int, tuple[str, int]]:
    """Each set's id -> its name, and how many pictures it has."""
    sql = "select id, name, json_array_length(items) from stimulus_sets where kind = ? order by id"
    return {set_id: (name, count) for set_id, name, count in project.tuples(sql, KIND)}


def load(project: Project, name: str) -> PictureSet:
    sql = "select items from stimulus_sets where kind = ? and name = ?"
    if (items := project.value(sql, KIND, name)) is None:
        raise PuzzleboxError(f"The study has no picture set called “{name}”.")
    return PictureSet.from_json(json.loads(items))


def set_for(project: Project, table: ItemTable) -> str:
    """The set that came with the table, or else the only one with every picture that it names."""
    sets = sizes(project)
    if table.pictures in sets:
        return sets[table.pictures][0]
    if not table.picture_cells:
        return ""
    fitting = []
    for name, _ in sets.values():
        with suppress(PuzzleboxError):
            load(project, name).check_names(table.picture_cells)
            fitting.append(name)
    return fitting[0] if len(fitting) == 1 else ""


def _entries(project: Project, set_id: int) -> tuple[PictureEntry, ...]:
    items = project.value("select items from stimulus_sets where id = ?", set_id)
    return PictureSet.from_json(json.loads(items or "[]")).entries


def _save(editor: Editor, label: str, set_id: int, entries: Iterable[PictureEntry]) -> None:
    editor.change(
        label, "stimulus_sets", set_id, items=to_json(PictureSet(tuple(entries)).to_json())
    )


def check_bytes(size: int) -> None:
    if size > LARGEST_SET_MB * 10**6:
        raise PuzzleboxError(
            f"A set can hold at most {LARGEST_SET_MB} MB of pictures. Use fewer, or save photos as JPEG."
        )


def add_pictures(editor: Editor, set_id: int, new: Iterable[PictureEntry]) -> None:
    """Their files must be in the project. One that is in the set already is passed over."""
    entries = list(_entries(editor.project, set_id))
    names = {entry.name for entry in entries}
    there = {(entry.picture, entry.file) for entry in entries}
    for entry in new:
        if (entry.picture, entry.file) not in there:
            entries.append(replace(entry, name=free_name(entry.name, names)))
            names.add(entries[-1].name)
    check_count(len(entries))
    check_bytes(pictures.bytes_of(editor.project, {entry.picture for entry in entries}))
    _save(editor, "Add pictures", set_id, entries)


def remove_pictures(editor: Editor, set_id: int, names: Collection[str]) -> None:
    kept = (entry for entry in _entries(editor.project, set_id) if entry.name not in names)
    _save(editor, "Remove pictures", set_id, kept)


def rename_picture(editor: Editor, set_id: int, old: str, new: str) -> None:
    """A role that is filled with just this picture follows it."""
    project = editor.project
    entries = _entries(project, set_id)
    new = checked_name(new, {entry.name for entry in entries} - {old})
    set_name, _ = sizes(project)[set_id]
    with editor.step("Rename"):
        _save(
            editor,
            "Rename",
            set_id,
            (replace(e, name=new) if e.name == old else e for e in entries),
        )
        for experiment in experiments.all_experiments(project):
            if (KIND, set_name) in experiment.design.sets_used():
                design = experiment.design.rewritten(_renaming(set_name, old, new))
                experiments.save(editor, replace(experiment, design=design))


def _renaming(set_name: str, old: str, new: str) -> Callable[[str, Hints, Any], Any]:
    sets: dict[str, str] = {}  # a role's path -> its set, which is always met before its selection

    def rewrite(path: str, hints: Hints, value: Any) -> Any:
        role = path.rpartition(".")[0]
        if hints.get("source") == KIND:
            sets[role] = value
        is_meant = hints.get("refers") == "picture" and sets.get(role) == set_name
        return NAMED + new if is_meant and value == NAMED + old else value

    return rewrite


def retag(
    editor: Editor, set_id: int, names: Collection[str], add: str = "", remove: str = ""
) -> None:
    """`add` may have several tags, with commas between them."""
    added = [tag for part in add.split(",") if (tag := " ".join(part.split()))]
    if any(len(tag) > LONGEST_TAG for tag in added):
        raise PuzzleboxError(f"A tag can have at most {LONGEST_TAG} characters.")

    def tagged(entry: PictureEntry) -> PictureEntry:
        tags = dict.fromkeys(tag for tag in (*entry.tags, *added) if tag != remove)
        return replace(entry, tags=tuple(tags))

    entries = _entries(editor.project, set_id)
    _save(editor, "Tag pictures", set_id, (tagged(e) if e.name in names else e for e in entries))
