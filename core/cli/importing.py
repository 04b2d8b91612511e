"""The commands that bring files into a project."""

from collections.abc import Sequence
from pathlib import Path

import click

from puzzlebox.core import experiment_file
from puzzlebox.core.arc.files import challenges_beside, read_tasks
from puzzlebox.core.cli.common import PATH, opened_or_new, progress_bar, project_argument, warn
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.spreadsheets import read_sheet
from puzzlebox.core.stimuli import list_import
from puzzlebox.core.stimuli.checks import list_warnings
from puzzlebox.core.stimuli.sets import WordList
from puzzlebox.models.errors import PuzzleboxError
from puzzlebox.models.units import count_text


@click.command("import")
@project_argument
@click.argument("sources", metavar="PATH...", type=PATH, nargs=-1, required=True)
def import_files(path: Path, sources: Sequence[Path]) -> None:
    """Import word lists, ARC files or folders, and experiment files."""
    failures = []
    with opened_or_new(path) as project:
        editor = Editor(project)
        for source in sources:
            try:
                click.echo(_import_one(editor, source, sources))
            except PuzzleboxError as error:
                failures.append(str(error))
        if failures:
            raise PuzzleboxError("\n".join(failures))


def _import_one(editor: Editor, source: Path, others: Sequence[Path]) -> str:
    if source.suffix.lower() == experiment_file.SUFFIX:
        return (
            f"Imported the experiment “{experiment_file.import_experiment(editor, source).name}”."
        )
    if source.is_dir() or source.suffix.lower() == ".json":
        if challenges_beside(source) in others:
            return f"{source.name} is read with its challenges."
        with progress_bar() as report:
            loaded = read_tasks([source], report)
        if not loaded.tasks:
            raise PuzzleboxError("\n".join(loaded.failures))
        name = source.resolve().name if source.is_dir() else source.stem
        set_id = stimuli.add_task_set(editor, name, loaded.tasks)
        notes, size = loaded.failures + loaded.warnings(), count_text(len(loaded.tasks), "task")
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


COMMANDS = (import_files,)
