"""An experiment with its stimuli as one JSON file, for another lab. It names no subject or address."""

import json
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path

from puzzlebox.core.design.design import Design
from puzzlebox.core.project import experiments, stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.experiments import Experiment
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.formats.format_3 import with_earlier_sides
from puzzlebox.core.stimuli.arc import library
from puzzlebox.core.stimuli.arc.files import parse_task, read_json
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.sets import TrialRow, WordList
from puzzlebox.core.stimuli.trial_import import as_table, as_trials, is_of_trials
from puzzlebox.models.base.errors import PuzzleboxError

SUFFIX = ".experiment"
FORMAT = "puzzlebox experiment 3"
EARLIER = ("puzzlebox experiment 1", "puzzlebox experiment 2")
READABLE = (*EARLIER, FORMAT)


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
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def import_experiment(editor: Editor, path: Path) -> Experiment:
    """A set is reused if the study has the very same one, and otherwise added under a free name."""
    content = read_json(path)
    if not isinstance(content, dict) or content.get("format") not in READABLE:
        raise PuzzleboxError(f"{path.name} is not an experiment file that this Puzzlebox can read.")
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
                or stimuli.load_tasks(project, set_name) != tasks
            ):
                renamed[set_name] = stimuli.set_name(
                    project, stimuli.add_task_set(editor, set_name, tasks)
                )
        for set_name, table in ({n: as_table(rows) for n, rows in trials.items()} | tables).items():
            if not _has_table(project, set_name, table):
                renamed[set_name] = stimuli.set_name(
                    project, stimuli.add_table(editor, set_name, table)
                )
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
