"""Import files as the command line does, but in this process."""

import csv

from click.testing import CliRunner

from puzzlebox.core.cli.main import cli
from puzzlebox.core.imports.batches import batches
from puzzlebox.core.imports.interview import Interview
from puzzlebox.core.imports.tabular import table_again
from puzzlebox.core.project import experiments, runs
from puzzlebox.core.project.editing import Editor
from puzzlebox.models.base.progress import ignore_progress


def command(project, *arguments, name="import"):
    """What it printed. A refusal is raised."""
    words = [name, project.path, *arguments]
    return CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False).output


def import_runs(project, *arguments, name="import"):
    before = len(runs.all_runs(project))
    command(project, *arguments, name=name)
    return runs.all_runs(project)[before:]


def import_experiment(editor: Editor, path):
    ready = batches([path])[0].preview(editor.project, Interview())
    saved = ready.save(editor, ready.name, ignore_progress)
    return next(one for one in experiments.all_experiments(editor.project) if one.id == saved.id)


def read_trials(path):
    return table_again(path, {"kind": "trials"})


def saved(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def workbook(path, sheets, change=lambda sheet: None):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        change(sheet)
    book.save(path)
    return path
