"""A file as a word list."""

from collections.abc import Sequence

from puzzlebox.core.imports.columns import UNUSED, settle_meanings
from puzzlebox.core.imports.interview import (
    SHOWN_ROWS,
    Grid,
    Interview,
    Place,
    Question,
    Ready,
    Saved,
)
from puzzlebox.core.imports.source import Source, settle_heading_row
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.stimuli import list_import
from puzzlebox.core.stimuli.checks import list_warnings
from puzzlebox.core.stimuli.list_import import Layout
from puzzlebox.core.stimuli.sets import WordList
from puzzlebox.core.stimuli.sheets.cells import column_name
from puzzlebox.core.stimuli.sheets.sheet import Sheet
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import count_text

MEANINGS = {
    "item": "Item",
    "rank": "Rank, 1 first",
    "size": "Size, largest first",
    UNUSED: "Not used",
}
ORDERS = {"ranked": "A ranking, highest first", "unranked": "Of no meaning"}


def preview(source: Source, sheets: Sequence[Sheet], interview: Interview) -> Ready | None:
    if sheets[1:]:
        raise PuzzleboxError("A word list comes from one sheet of one file.")
    layout = _settle_layout(sheets[0], interview)
    if layout is None:
        return None
    is_ranked = interview.settle(Place.TASK, "order", "The order is", ORDERS, "ranked") == "ranked"
    found = list_import.extract(sheets[0], layout)
    stimuli.check_list(found.items)
    interview.notes += found.notes
    interview.warnings += list_warnings(found.items, is_ranked)
    size = count_text(len(found.items), "item")

    def save(editor: Editor, name: str, _: OnProgress) -> Saved:
        set_id = stimuli.add_list(editor, WordList(name, found.items, is_ranked))
        line = f"Imported “{stimuli.set_name(editor.project, set_id)}”: {size}."
        return Saved("stimulus_sets", set_id, [line])

    result = Grid(["No.", "Item"], list(enumerate(found.items, 1)))
    return Ready(f"A word list of {size}.", result, source.stem, save)


def _settle_layout(sheet: Sheet, interview: Interview) -> Layout | None:
    rows = list_import.tidy_rows(sheet)
    guess = list_import.guess_layout(sheet)
    first_row = settle_heading_row(sheet, guess.first_row, interview, may_lack=True)
    headings: dict[str, str] = {}
    for number, cell in enumerate(rows[first_row - 1] if first_row else [""] * len(rows[0]), 1):
        is_usable = column_name(cell) and column_name(cell) not in headings
        headings[column_name(cell) if is_usable else f"#{number}"] = cell or f"Column {number}"
    names = list(headings)
    interview.cells = Grid(list(headings.values()), rows[first_row:][:SHOWN_ROWS])
    usual = {
        "item": [names[guess.item_column]],
        "rank": [] if guess.rank_column is None else [names[guess.rank_column]],
    }
    if "size" in interview.answers.values():
        del usual["rank"]
    columns = settle_meanings(sheet.name, headings, MEANINGS, usual, interview)
    if not columns["item"]:
        text = f"Which column of {sheet.name} holds the items?"
        interview.ask(Question(text, "--column NAME=item"))
        return None
    if columns["rank"] and columns["size"]:
        raise PuzzleboxError("A list is ordered by a rank or by a size, and not by both.")
    order = [names.index(name) for name in columns["rank"] + columns["size"]]
    item = names.index(columns["item"][0])
    return Layout(first_row, item, order[0] if order else None, bool(columns["size"]))
