"""The commands that bring files into a project."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from puzzlebox.core.cli.common import PATH, in_project, progress_bar, project_argument, warn
from puzzlebox.core.imports import batches, columns, phases, replies
from puzzlebox.core.imports.batches import Batch
from puzzlebox.core.imports.choices.preview import OF_EXPERIMENT, TASKS
from puzzlebox.core.imports.choices.rows import ONE_INDIVIDUAL
from puzzlebox.core.imports.interview import Interview, Place, Saved
from puzzlebox.core.imports.source import SEPARATORS
from puzzlebox.core.imports.tabular import Kind
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.sheets.cells import tidy
from puzzlebox.core.stimuli.sheets.reading import ALL_SHEETS
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text

Command = Callable[..., None]
READING = (
    click.option("--sheet", metavar="NAME", help="Which sheet of a workbook."),
    click.option("--all-sheets", is_flag=True, help="Every sheet, one after another."),
    click.option("--encoding", metavar="NAME", help="Such as cp1250 or mac-roman."),
    click.option("--separator", type=click.Choice(list(SEPARATORS))),
    click.option("--heading-row", metavar="N", help="From 1. A list may have 0."),
    click.option("--column", metavar="NAME=MEANING", multiple=True, help="Can be repeated."),
    click.option(
        "--word",
        metavar="WORD=MEANING",
        multiple=True,
        help="What a phase word means: training, probe or omit. Can be repeated.",
    ),
    click.option(
        "--empty-cells",
        type=click.Choice(["above", "empty"]),
        help="Whether an empty phase or name repeats the one above it.",
    ),
)
OF_CHOICES = (
    click.option("--subject", default="", help="Such as Wasps [the file's name]."),
    click.option("--individual", metavar="COLUMN", multiple=True, help="Can be repeated."),
    click.option("--one-individual", is_flag=True, help="No column names the individual."),
    click.option("--pair", metavar="COLUMN", help="Both items, as in 2|4; or the left one."),
    click.option("--second", metavar="COLUMN", help="The right item."),
    click.option("--choice", metavar="COLUMN"),
    click.option("--phase", metavar="COLUMN"),
    click.option("--task", type=click.Choice(list(TASKS))),
    click.option("--experiment", metavar="NAME", help="The built design whose task it was."),
    click.option("--options", metavar="N", help="In each trial, if the file does not list them."),
    click.option("--lowest-first", is_flag=True, help="Item 1 or A is the one that always loses."),
    click.option("--probes-rewarded", is_flag=True),
)
OF_REPLIES = (
    click.option(
        "--worked-example",
        metavar="TASK",
        multiple=True,
        help=f"A task that was shown solved, and so is not counted; or {replies.NO_EXAMPLE}.",
    ),
)
COLUMN_OPTIONS = {"pair": "option", "second": "second", "choice": "choice", "phase": "phase"}
PLAIN_OPTIONS = (
    "kind",
    "sheet",
    "encoding",
    "separator",
    "heading_row",
    "empty_cells",
    "task",
    "options",
)
FLAGS = {
    "all_sheets": ("sheet", ALL_SHEETS),
    "one_individual": ("individuals", ONE_INDIVIDUAL),
    "lowest_first": ("winner", "last"),
    "probes_rewarded": ("probes-rewarded", "yes"),
}


def _with_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _pairs(texts: Iterable[str], option: str) -> list[tuple[str, str]]:
    pairs = [text.rpartition("=")[::2] for text in texts]
    for name, meaning in pairs:
        if not (name and meaning):
            raise PuzzleboxError(f"{option} needs a name, an = sign and a meaning.")
    return [(tidy(name), tidy(meaning)) for name, meaning in pairs]


def _answers(given: dict[str, Any]) -> dict[str, str]:
    """The options, as the answers that the window's preview would be given."""
    answers = {name.replace("_", "-"): given[name] for name in PLAIN_OPTIONS if given.get(name)}
    answers |= dict(answer for flag, answer in FLAGS.items() if given.get(flag))
    if given.get("lowest_first") or given.get("probes_rewarded"):
        answers.setdefault("task", "transitive")
    if given.get("experiment"):
        answers["task"] = OF_EXPERIMENT + given["experiment"]
    if given.get("one_individual"):
        answers[columns.WITHOUT + "individual"] = ""
    if given.get("worked_example"):
        answers["worked-example"] = "\n".join(given["worked_example"])
    for word, meaning in _pairs(given["word"], "--word"):
        answers[phases.KEY + word.casefold()] = meaning
    named = _pairs(given["column"], "--column")
    named += [(name, "individual") for name in given.get("individual", ())]
    named += [
        (given[one], role) for one, role in COLUMN_OPTIONS.items() if given.get(one) is not None
    ]
    for name, meaning in named:
        answers[columns.KEY + name if name else columns.WITHOUT + meaning] = meaning
    return answers


def _import(path: Path, chosen: Sequence[Batch], given: dict[str, Any]) -> None:
    """A file that is refused does not hold up the rest."""
    answers, failures = _answers(given), []
    for batch in chosen:
        try:
            interview, saved = in_project(
                path, partial(_save, batch, answers, given.get("subject"))
            )
        except PuzzleboxError as error:
            failures.append(str(error))
        else:
            _report(batch, interview, saved)
    if failures:
        raise PuzzleboxError("\n".join(dict.fromkeys(failures)))


def _save(
    batch: Batch, answers: dict[str, str], name: str | None, project: Project
) -> tuple[Interview, Saved]:
    with progress_bar() as on_progress:
        interview = Interview(answers, is_unattended=True, on_progress=on_progress)
        try:
            ready = batch.preview(project, interview)
        except PuzzleboxError as error:  # which an open question may well have caused
            interview.refuse_if_open(str(error))
            raise
        interview.refuse_if_open()
        _check_words(batch, interview)
        assert ready
        return interview, ready.save(Editor(project), name or ready.name, on_progress)


def _check_words(batch: Batch, interview: Interview) -> None:
    """A word that is mistyped would otherwise change nothing, unnoticed."""
    own = {one.key: one.title for one in interview.fields if one.place is Place.WORD}
    for key in interview.answers:
        if own and key.startswith(phases.KEY) and key not in own:
            word, known = key.removeprefix(phases.KEY), some_text(list(own.values()), 12)
            raise PuzzleboxError(f"{batch.name} has no word “{word}”. It has: {known}.")


def _report(batch: Batch, interview: Interview, saved: Saved) -> None:
    for note in interview.notes:
        click.echo(f"{batch.name}: {note}")
    if saved.table == "runs":
        used = (one for one in interview.fields if one.place is Place.COLUMN)
        meant = [f"{one.value} = {one.title}" for one in used if one.value != columns.UNUSED]
        click.echo(f"Columns: {', '.join(meant)}")
    for warning in (*interview.warnings, *saved.warnings):
        warn(warning)
    for line in saved.lines:
        click.echo(line)


@click.command("import")
@project_argument
@click.argument("sources", metavar="PATH...", type=PATH, nargs=-1, required=True)
@click.option(
    "--as",
    "kind",
    type=click.Choice([*map(str, Kind), "arc", "pictures"]),
    help="What the files hold.",
)
@_with_options(*READING, *OF_CHOICES, *OF_REPLIES)
def import_files(path: Path, sources: Sequence[Path], **given: Any) -> None:
    """Import word lists, tables, pictures, ARC sets, experiments, and data from elsewhere."""
    _import(path, batches.batches(sources, joins_tasks=False), given)


@click.command("import-replies")
@project_argument
@click.argument("sources", metavar="FILE...", type=PATH, nargs=-1, required=True)
@_with_options(*OF_REPLIES, *READING)
def import_replies(path: Path, sources: Sequence[Path], **given: Any) -> None:
    """Import ARC replies. Columns: model, task_id, attempt, reply; optional condition, test."""
    _import(path, [batches.of_rows(sources)], {**given, "kind": Kind.REPLIES})


@click.command("import-choices")
@project_argument
@click.argument("sources", metavar="FILE...", type=PATH, nargs=-1, required=True)
@_with_options(*OF_CHOICES, *READING)
def import_choices(path: Path, sources: Sequence[Path], **given: Any) -> None:
    """Import animals' or people's choices, with a row for each trial."""
    _import(path, [batches.of_rows(sources)], {**given, "kind": Kind.CHOICES})


COMMANDS = (import_files, import_replies, import_choices)
