"""Preview a file with rows, as whichever kind of thing it holds."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from puzzlebox.core.imports import lists, replies, tables
from puzzlebox.core.imports.choices import preview as choices
from puzzlebox.core.imports.columns import usual_columns
from puzzlebox.core.imports.interview import (
    SHOWN_ROWS,
    Answers,
    Grid,
    Interview,
    Place,
    Question,
    Ready,
)
from puzzlebox.core.imports.source import Source, settle_records, settle_sheets
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.list_import import is_plainly_a_list
from puzzlebox.core.stimuli.sheets.cells import column_name, told_apart
from puzzlebox.core.stimuli.sheets.records import heading_row_of
from puzzlebox.core.stimuli.sheets.sheet import Sheet
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text


class Kind(StrEnum):
    LIST = "list"
    TABLE = "table"
    TRIALS = "trials"
    CHOICES = "choices"
    REPLIES = "replies"


TITLES: dict[str, str] = {
    Kind.LIST: "A word list",
    Kind.TABLE: "A table of items",
    Kind.TRIALS: "A table of trials to run",
    Kind.CHOICES: "Choices of animals or people",
    Kind.REPLIES: "Models' replies to ARC tasks",
}
MOST_ROWS_OF_A_LIST = 20_000


def preview(project: Project, source: Source, interview: Interview) -> Ready | None:
    """None if a question must be answered first. Questions may be open even otherwise."""
    sheets = settle_sheets(source, interview)
    kind = _settle_kind(sheets, interview)
    if kind is None:
        rows = sheets[0].rows[:SHOWN_ROWS]
        interview.cells = Grid([f"Column {n + 1}" for n in range(len(rows[0]))], rows)
        return None
    if kind == Kind.LIST:
        if sum(map(any, sheets[0].rows)) > MOST_ROWS_OF_A_LIST:
            raise PuzzleboxError(
                f"{source.name} has more than the limit of {MOST_ROWS_OF_A_LIST:,} rows for a list."
            )
        return lists.preview(source, sheets, interview)
    if kind in (Kind.TABLE, Kind.TRIALS):
        table = _table(kind, source, sheets, interview)
        return tables.ready(source, table, kind == Kind.TRIALS) if table else None
    records = settle_records(source, sheets, interview)
    interview.notes += records.notes
    read = choices.preview if kind == Kind.CHOICES else replies.preview
    return read(project, source, records, interview)


def _table(
    kind: str, source: Source, sheets: Sequence[Sheet], interview: Interview
) -> ItemTable | None:
    records = settle_records(source, sheets, interview)
    interview.notes += records.notes
    read = tables.trials_table if kind == Kind.TRIALS else tables.items_table
    table = read(source, records, interview)
    return table and replace(table, answers={**table.answers, "kind": kind})


def table_again(path: Path, answers: Answers) -> ItemTable:
    """What a table's file now gives. A new phase needs no answer, since a table has its switches."""
    source, interview = Source([path]), Interview(answers)
    kind = answers.get("kind", Kind.TABLE)
    table = _table(kind, source, settle_sheets(source, interview), interview)
    if not table or any(one.value is None for one in interview.fields if one.place != Place.WORD):
        raise PuzzleboxError(f"{interview.questions[0].text} Import the file again to say so.")
    return table


def column_names(sheet: Sheet, interview: Interview | None = None) -> list[str]:
    given = interview.answers.get("heading-row", "") if interview else ""
    row = int(given) if given.isdecimal() and 0 < int(given) <= len(sheet.rows) else 0
    headings = sheet.rows[(row or heading_row_of(sheet)) - 1]
    return list(filter(None, map(column_name, told_apart(headings))))


def kind_by_headings(names: Collection[str]) -> Kind | None:
    of_replies, of_trials, of_choices = (
        usual_columns(kind, names) for kind in (Kind.REPLIES, Kind.TRIALS, Kind.CHOICES)
    )
    has_a_task = of_replies["task_id"] and (of_replies["attempt"] or "task_id" in names)
    if has_a_task and of_replies["reply"] and not of_choices["option"]:
        return Kind.REPLIES
    has_responses = of_choices["choice"] or (of_choices["outcome"] and of_choices["individual"])
    can_be_run = of_trials["prompt"] and of_trials["correct"]
    has_more = of_choices["option"] or of_choices["outcome"] or of_choices["right"]
    if has_responses and (of_choices["individual"] or (has_more and not can_be_run)):
        return Kind.CHOICES
    has_options = of_trials["option"] or any(map(tables.KEYS.fullmatch, of_trials["correct"]))
    return Kind.TRIALS if can_be_run and has_options else None


def _settle_kind(sheets: Sequence[Sheet], interview: Interview) -> str | None:
    sheet = sheets[0]
    by_headings = (kind_by_headings(column_names(one, interview)) for one in sheets)
    guess = next(filter(None, by_headings), None)
    names = column_names(sheet, interview)
    interview.headings = names if names[1:] else ()
    usual = usual_columns(Kind.TRIALS, names)
    has_prompts = usual["prompt"] and usual["prompt"][0].startswith(("prompt", "question"))
    if guess is None and not has_prompts and "kind" not in interview.answers:
        with suppress(PuzzleboxError):  # if it cannot be a list, reading it as one will say why
            guess = Kind.LIST
            if len(sheet.rows) > MOST_ROWS_OF_A_LIST:
                guess = None if names[1:] else guess
            elif not is_plainly_a_list(sheet):
                guess = None
    text = f"Is {sheet.name} a word list or a table? Its first row has: {some_text(names, 8)}."
    if has_prompts:
        lacking = [
            what
            for meaning, what in (("option", "options"), ("correct", "correct"))
            if not usual[meaning]
        ]
        text = (
            f"{sheet.name} has prompts, but no column called {' or '.join(lacking)}, so its rows "
            "cannot be run as they stand. Is it a table of items, for the builder?"
        )
    option = "--as table" if has_prompts else f"--as and one of: {', '.join(Kind)}"
    if sheet.separator and not has_prompts:
        option += " (and --separator none, if each line is one item)"
    question = None if interview.questions else Question(text, option)
    chosen = interview.settle(Place.FILE, "kind", "It holds", TITLES, guess, question)
    interview.fields.insert(0, interview.fields.pop())
    return chosen
