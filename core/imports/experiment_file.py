"""An experiment with its stimuli as one JSON file, for another lab. It names no subject or address."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from puzzlebox.core.design.design import Design
from puzzlebox.core.imports.interview import Grid, Interview, Place, Ready, Saved
from puzzlebox.core.project import arc_tasks, experiments, picture_sets, pictures, stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.experiments import Experiment
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.formats.format_3 import with_earlier_sides
from puzzlebox.core.stimuli.arc import library
from puzzlebox.core.stimuli.arc.files import parse_task, read_json
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures.reading import is_plain, read_picture, thumbnail_of
from puzzlebox.core.stimuli.pictures.sets import LARGEST_SET_MB, PictureSet
from puzzlebox.core.stimuli.sets import TrialRow, WordList
from puzzlebox.core.stimuli.trial_import import as_table, as_trials, is_of_trials
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import count_text

SUFFIX = ".experiment"
FORMAT = "puzzlebox experiment 3"
WITH_PICTURES = "puzzlebox experiment 4"
LARGEST_MB = 2 * LARGEST_SET_MB  # pictures take a third more room as text
EARLIER = ("puzzlebox experiment 1", "puzzlebox experiment 2")
READABLE = (*EARLIER, FORMAT, WITH_PICTURES)
PARTS = {
    "lists": "Word list",
    "tasks": "ARC set",
    "tables": "Table of trials",
    "item_tables": "Table of items",
    "pictures": "Pictures",
}


def write_experiment(project: Project, experiment: Experiment, path: Path) -> None:
    used = stimuli.freeze(project, experiment.design).stimuli
    ranked = {words.name: words.ranked for words in stimuli.word_lists(project).values()}
    content = {
        "format": FORMAT,
        "name": experiment.name,
        "question": experiment.question,
        "design": experiment.design.model_dump(mode="json"),
        "lists": {
            n: {"items": items, "ranked": ranked.get(n, True)} for n, items in used.lists.items()
        },
        "tasks": {
            name: {task.name: task.to_json() for task in tasks}
            for name, tasks in used.tasks.items()
            if name not in library.BUILT_IN
        },
        "tables": {name: list(map(astuple, rows)) for name, rows in used.tables.items()},
        "item_tables": {
            name: {"columns": one.columns, "rows": one.rows}
            for name, one in used.item_tables.items()
        },
    }
    if used.pictures:
        content |= {"format": WITH_PICTURES, **_pictures_json(project, used.pictures)}
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def _pictures_json(project: Project, sets: Mapping[str, PictureSet]) -> dict[str, Any]:
    shown = dict.fromkeys(entry.picture for one in sets.values() for entry in one.entries)
    if pictures.bytes_of(project, shown) > LARGEST_SET_MB * 10**6:
        raise PuzzleboxError(
            f"An experiment file can hold at most {LARGEST_SET_MB} MB of pictures. Use File ▸ Save "
            "a copy, and send the whole study."
        )
    return {
        "pictures": {name: one.to_json() for name, one in sets.items()},
        "files": {p.sha256: b64encode(pictures.file_of(project, p)).decode() for p in shown},
    }


def _save_files(project: Project, one: PictureSet, files: Mapping[str, str], path: Path) -> None:
    """Saves the set's files, once each is known to be a picture and the very one that is named."""
    for entry in one.entries:
        name = f"In {path.name}, the picture “{entry.name}”"
        try:
            data = b64decode(files[entry.picture.sha256])
        except (KeyError, TypeError, ValueError):
            raise PuzzleboxError(f"{name} is missing.") from None
        thumbnail = thumbnail_of(read_picture(data, name))
        if not is_plain(data) or pictures.add_file(project, data, thumbnail) != entry.picture:
            raise PuzzleboxError(f"{name} is damaged.")


def _content(path: Path) -> dict[str, Any]:
    content = read_json(path, LARGEST_MB)
    if not isinstance(content, dict) or content.get("format") not in READABLE:
        raise PuzzleboxError(f"{path.name} is not an experiment file that this Puzzlebox can read.")
    return content


def preview(path: Path, project: Project, interview: Interview) -> Ready:
    content = _content(path)
    interview.settle(Place.FILE, "kind", "It holds", {"experiment": "An experiment"}, "experiment")
    sets = [
        (name, title)
        for part, title in PARTS.items()
        if isinstance(content.get(part), dict)
        for name in content[part]
    ]

    def save(editor: Editor, name: str, _: OnProgress) -> Saved:
        added = _add(editor, {**content, "name": name}, path)
        return Saved("experiments", added.id, [f"Imported the experiment “{added.name}”."])

    summary = f"An experiment, with {count_text(len(sets), 'set')} of stimuli."
    return Ready(
        summary, Grid(["Stimuli", "Kind"], sets), str(content.get("name", path.stem)), save
    )


def _add(editor: Editor, content: Mapping[str, Any], path: Path) -> Experiment:
    """A set is reused if the study has the very same one, and otherwise added under a free name."""
    try:
        name, question = str(content["name"]), str(content["question"])
        saved = content["design"]
        if content["format"] in EARLIER:
            saved = json.loads(with_earlier_sides(json.dumps(saved)))
        design = Design.checked(saved)
        lists = [
            WordList(n, tuple(map(str, entry["items"])), bool(entry["ranked"]))
            for n, entry in content["lists"].items()
        ]
        sets = {
            n: tuple(parse_task(task_name, task, path.name) for task_name, task in tasks.items())
            for n, tasks in content["tasks"].items()
        }
        trials = {n: tuple(map(TrialRow.from_json, rows)) for n, rows in content["tables"].items()}
        tables = {
            n: ItemTable.of([list(map(str, row)) for row in (one["columns"], *one["rows"])])
            for n, one in content.get("item_tables", {}).items()
        }
        albums = {n: PictureSet.from_json(one) for n, one in content.get("pictures", {}).items()}
    except (KeyError, TypeError, AttributeError, ValueError):
        raise PuzzleboxError(f"{path.name} is damaged: a part of it is missing.") from None
    project, renamed = editor.project, {}
    with editor.step("Import experiment"):
        experiment = experiments.add(editor, name, question, design)
        own = {words.name: words.items for words in stimuli.word_lists(project).values()}
        for words in lists:
            if own.get(words.name) != words.items:
                renamed[words.name] = stimuli.set_name(project, stimuli.add_list(editor, words))
        for set_name, tasks in sets.items():
            if (
                set_name not in stimuli.set_names(project, "arc")
                or arc_tasks.load_tasks(project, set_name) != tasks
            ):
                renamed[set_name] = stimuli.set_name(
                    project, stimuli.add_task_set(editor, set_name, tasks)
                )
        for set_name, table in ({n: as_table(rows) for n, rows in trials.items()} | tables).items():
            if not _has_table(project, set_name, table):
                renamed[set_name] = stimuli.set_name(
                    project, stimuli.add_table(editor, set_name, table)
                )
        for set_name, album in albums.items():
            is_there = set_name in stimuli.set_names(project, picture_sets.KIND)
            if not is_there or picture_sets.load(project, set_name) != album:
                _save_files(project, album, content.get("files", {}), path)
                set_id = stimuli.add_picture_set(editor, set_name, album.entries)
                renamed[set_name] = stimuli.set_name(project, set_id)
        experiment = replace(experiment, design=design.with_sets_renamed(renamed))
        experiments.save(editor, experiment)
    return experiment


def _has_table(project: Project, name: str, table: ItemTable) -> bool:
    if name not in stimuli.set_names(project, "table"):
        return False
    own = stimuli.load_table(project, name)
    if table.feedback and is_of_trials(own):
        with suppress(PuzzleboxError):  # its own may be half edited
            return as_trials(name, own) == as_trials(name, table)
    return (own.columns, own.rows, own.feedback) == (table.columns, table.rows, table.feedback)
