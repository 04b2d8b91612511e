"""The commands that bring files into a project."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from puzzlebox.core.cli.common import PATH, opened_or_new, progress_bar, project_argument, warn
from puzzlebox.core.imports import choices, experiment_file, picture_import, replies
from puzzlebox.core.project import runs, stimuli, trials
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli import list_import, trial_import
from puzzlebox.core.stimuli.arc.files import challenges_beside, read_tasks
from puzzlebox.core.stimuli.arc.library import PAPER_EXAMPLE
from puzzlebox.core.stimuli.checks import list_warnings
from puzzlebox.core.stimuli.pictures.folders import PictureFile, picture_files
from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.core.stimuli.records import column_name, read_records
from puzzlebox.core.stimuli.sets import WordList, trials_text
from puzzlebox.core.stimuli.spreadsheets import read_sheet
from puzzlebox.core.trials.trial import Phase
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text, some_text


@click.command("import")
@project_argument
@click.argument("sources", metavar="PATH...", type=PATH, nargs=-1, required=True)
def import_files(path: Path, sources: Sequence[Path]) -> None:
    """Import word lists, tables of trials, pictures, ARC files and experiment files."""
    failures = []
    loose = [source for source in sources if names_a_picture(source.name) and not source.is_dir()]
    with opened_or_new(path) as project:
        editor = Editor(project)
        imports = [
            partial(_import_one, editor, one, sources) for one in sources if one not in loose
        ]
        if loose:  # together they make one set
            name = loose[0].resolve().parent.name
            imports.append(partial(_import_pictures, editor, name, picture_files(loose)))
        for one in imports:
            try:
                click.echo(one())
            except PuzzleboxError as error:
                failures.append(str(error))
        if failures:
            raise PuzzleboxError("\n".join(failures))


def _import_pictures(
    editor: Editor, name: str, files: Sequence[PictureFile], table_id: int = 0
) -> str:
    with progress_bar() as on_progress:
        imported = picture_import.import_files(editor.project, files, on_progress)
    if table_id:
        set_id = stimuli.add_pictures_of_table(editor, table_id, imported.entries)
    else:
        set_id = stimuli.add_picture_set(editor, name, imported.entries)
    for note in imported.failures + imported.warnings:
        warn(note)
    size = count_text(len(imported.entries), "picture")
    return f"Imported “{stimuli.set_name(editor.project, set_id)}”: {size}."


def _import_one(editor: Editor, source: Path, others: Sequence[Path]) -> str:
    if source.suffix.lower() == experiment_file.SUFFIX:
        return (
            f"Imported the experiment “{experiment_file.import_experiment(editor, source).name}”."
        )
    if source.is_dir() or source.suffix.lower() == ".json":
        if challenges_beside(source) in others:
            return f"{source.name} is read with its challenges."
        with progress_bar() as on_progress:
            loaded = read_tasks([source], on_progress)
        name = source.resolve().name if source.is_dir() else source.stem
        if not loaded.tasks and (files := picture_files([source])):
            return _import_pictures(editor, name, files)
        if not loaded.tasks:
            raise PuzzleboxError("\n".join(loaded.failures))
        set_id = stimuli.add_task_set(editor, name, loaded.tasks)
        notes, size = loaded.failures + loaded.warnings(), count_text(len(loaded.tasks), "task")
    elif table := trial_import.trials_if_any(source):
        set_id = stimuli.add_table(editor, source.stem, table)
        size = trials_text(trial_import.as_trials(source.stem, table))
        files, notes = picture_import.files_wanted(editor.project, table)
        if files:
            click.echo(_import_pictures(editor, source.stem, files, set_id))
    else:
        sheet = read_sheet(source)
        found = list_import.extract(sheet, list_import.guess_layout(sheet))
        set_id = stimuli.add_list(editor, WordList(source.stem, found.items))
        for note in found.notes:
            click.echo(f"{source.name}: {note}")
        notes, size = list_warnings(found.items, ranked=True), count_text(len(found.items), "item")
    for note in notes:
        warn(note)
    return f"Imported “{stimuli.set_name(editor.project, set_id)}”: {size}."


@click.command("import-replies")
@project_argument
@click.argument("source", metavar="FILE", type=PATH)
@click.option(
    "--worked-example",
    "examples",
    metavar="TASK",
    multiple=True,
    help=f"A task that was shown solved, and so is not counted; or {replies.NO_EXAMPLE}.",
)
def import_arc_replies(path: Path, source: Path, examples: Sequence[str]) -> None:
    """Import ARC replies. Columns: model, task_id, attempt, reply; optional condition, test."""
    with opened_or_new(path) as project, progress_bar() as on_progress:
        records = replies.read_replies(source)
        for run_id in replies.import_replies(project, source, on_progress, examples, records):
            _announce(project, run_id)
    if not examples and (conditions := replies.in_doubt(records)):
        warn(
            f"Task {PAPER_EXAMPLE} is counted in: {some_text(conditions, 4, '; ')}. If it was the worked "
            f"example there, as in the paper, import again with --worked-example {PAPER_EXAMPLE}."
        )


@click.command("import-choices")
@project_argument
@click.argument("source", metavar="FILE", type=PATH)
@click.option("--subject", default="", help="Such as Wasps [the file's name].")
@click.option("--individual", metavar="COLUMN")
@click.option("--pair", metavar="COLUMN", help="Both items, as in 2|4; or the left one.")
@click.option("--second", metavar="COLUMN", help="The right item.")
@click.option("--choice", metavar="COLUMN")
@click.option("--phase", metavar="COLUMN")
@click.option("--lowest-first", is_flag=True, help="Item 1 or A is the one that always loses.")
@click.option("--probes-rewarded", is_flag=True)
def import_animal_choices(
    path: Path,
    source: Path,
    subject: str,
    lowest_first: bool,
    probes_rewarded: bool,
    **named: str | None,
) -> None:
    """Import animals' or people's choices in a transitive-inference task."""
    records = read_records(source)
    given: dict[str, Any] = {
        part: column_name(name) for part, name in named.items() if name is not None
    }
    columns = replace(
        choices.guess_columns(records),
        highest_first=not lowest_first,
        probes_rewarded=probes_rewarded,
        **given,
    )
    individuals = choices.read_choices(records, columns)
    click.echo(
        "Columns: "
        + ", ".join(f"{part} = {name}" for part in named if (name := getattr(columns, part)))
    )
    click.echo(choices.describe(individuals))
    with opened_or_new(path) as project:
        _announce(project, choices.import_choices(project, source, subject, individuals))


def _announce(project: Project, run_id: int) -> None:
    run = runs.get(project, run_id)
    size = f"{count_text(len(run.plan), 'condition')}, {count_text(trials.count(project, run_id), 'trial')}"
    click.echo(f"Imported run {run_id}: {run.subject}, {size}.")
    if examples := trials.count_in_phase(project, run_id, Phase.EXAMPLE):
        click.echo(f"Not counted, as replies to a worked example: {examples:,}.")


COMMANDS = (import_files, import_arc_replies, import_animal_choices)
