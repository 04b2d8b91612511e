"""A table of items: a lab's own rows of text, under headings. It never changes; an edit is a copy."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.core.stimuli.sheets.cells import column_name
from puzzlebox.core.stimuli.sheets.sheet import MOST_COLUMNS
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import LONGEST_TEXT

MOST_ROWS = 20_000
Cells = Sequence[Sequence[str]]


@dataclass(frozen=True)
class ItemTable:
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...] = ()
    file: str = ""  # that it was read from, and can be refreshed from
    # For a table that is run as Custom trials: a phase -> whether it gives feedback.
    feedback: Mapping[str, bool] = field(default_factory=dict)
    pictures: int = 0  # the id of the set of pictures that was imported with it
    answers: Mapping[str, str] = field(default_factory=dict)  # on how its file is to be read

    def __post_init__(self) -> None:
        check_size(len(self.rows), len(self.columns))
        names = Counter(map(column_name, self.columns))
        for heading in self.columns:
            if not column_name(heading) or set(heading) & set("{}\n"):
                raise PuzzleboxError(
                    f"A heading needs a letter or a digit, and no braces: “{heading[:40]}”."
                )
            if names[column_name(heading)] > 1:
                raise PuzzleboxError(
                    f"Two columns are called “{heading[:40]}”. Rename one of them."
                )
        if any(len(row) != len(self.columns) for row in self.rows):
            raise PuzzleboxError("Every row of a table needs a cell for each column.")
        if any(len(cell) > LONGEST_TEXT for row in self.rows for cell in row):
            raise PuzzleboxError(f"A cell can hold at most {LONGEST_TEXT:,} characters.")

    @classmethod
    def of(cls, cells: Cells, file: str = "") -> "ItemTable":
        """The first row has the headings. A column without one is named by its number."""
        width = max(map(len, cells), default=0)
        check_size(len(cells) - 1, width)
        headings, *rows = ([*row, *[""] * (width - len(row))] for row in cells)
        used = [n for n in range(width) if headings[n].strip() or any(row[n] for row in rows)]
        columns = (" ".join(headings[n].split()).strip("{}") or f"Column {n + 1}" for n in used)
        return cls(tuple(columns), tuple(tuple(row[n] for n in used) for row in rows), file)

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "ItemTable":
        rows = tuple(tuple(map(str, row)) for row in values["rows"])
        return cls(
            tuple(map(str, values["columns"])),
            rows,
            values.get("file", ""),
            values.get("feedback", {}),
            values.get("pictures", 0),
            values.get("answers", {}),
        )

    @cached_property
    def items(self) -> dict[int, dict[str, str]]:
        """The rows that are not empty, by their number from 1."""
        return {
            n: dict(zip(self.columns, row, strict=True))
            for n, row in enumerate(self.rows, 1)
            if any(row)
        }

    @cached_property
    def remembered(self) -> dict[object, Any]:
        """For whatever is slow to work out from its rows."""
        return {}

    @cached_property
    def longest(self) -> dict[str, int]:
        """The length of each column's longest cell."""
        return {
            heading: max((len(row[n]) for row in self.rows), default=0)
            for n, heading in enumerate(self.columns)
        }

    @cached_property
    def picture_shares(self) -> dict[str, float]:
        """For each column in which a cell names a picture file: what share of its filled cells do."""
        shares = {}
        for n, heading in enumerate(self.columns):
            filled = [row[n] for row in self.rows if row[n]]
            if named := sum(map(names_a_picture, filled)):
                shares[heading] = named / len(filled)
        return shares

    @property
    def picture_columns(self) -> list[str]:
        """A column of sentences is not one, though one of them may end in a file's name."""
        return [heading for heading, share in self.picture_shares.items() if share > 0.5]

    @cached_property
    def picture_cells(self) -> list[str]:
        """Each name of a picture file, once. A cell of options may list several."""
        names: dict[str, None] = {}
        for cell in (cell for row in self.rows for cell in row if "." in cell):
            listed = [name.strip() for name in split_options(cell)]
            names.update(dict.fromkeys(listed if all(map(names_a_picture, listed)) else [cell]))
        return list(filter(names_a_picture, names))

    def levels(self, column: str) -> list[str]:
        """In the order in which they first occur."""
        return list(dict.fromkeys(item[column] for item in self.items.values() if item[column]))

    def with_cells(self, top: int, left: int, cells: Cells) -> "ItemTable":
        """The table grows to take them."""
        height = max(len(self.rows), top + len(cells))
        width = max([len(self.columns), *(left + len(row) for row in cells)])
        check_size(height, width)
        table = self
        while len(table.columns) < width:
            table = table.with_new_column()
        rows = [*table.rows, *[("",) * width] * (height - len(table.rows))]
        for n, new in enumerate(cells, top):
            rows[n] = (*rows[n][:left], *new, *rows[n][left + len(new) :])
        return replace(table, rows=tuple(rows))

    def with_new_column(self, heading: str = "") -> "ItemTable":
        taken = set(map(column_name, self.columns))
        names = (f"Column {n}" for n in count(len(self.columns) + 1))
        heading = " ".join(heading.split()) or next(
            name for name in names if column_name(name) not in taken
        )
        return replace(
            self, columns=(*self.columns, heading), rows=tuple((*row, "") for row in self.rows)
        )

    def with_heading(self, column: int, heading: str) -> "ItemTable":
        columns = (*self.columns[:column], " ".join(heading.split()), *self.columns[column + 1 :])
        return replace(self, columns=columns)

    def without_rows(self, gone: Collection[int]) -> "ItemTable":
        return replace(self, rows=tuple(row for n, row in enumerate(self.rows) if n not in gone))

    def without_columns(self, gone: Collection[int]) -> "ItemTable":
        kept = [n for n in range(len(self.columns)) if n not in gone]
        if not kept:
            raise PuzzleboxError("A table needs at least one column.")
        rows = tuple(tuple(row[n] for n in kept) for row in self.rows)
        return replace(self, columns=tuple(self.columns[n] for n in kept), rows=rows)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise PuzzleboxError(
            f"A table can have at most {MOST_ROWS:,} rows and {MOST_COLUMNS} columns."
        )


def split_options(cell: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(cell), list):
            return list(map(str, listed))
    return cell.split(next((mark for mark in "|;\n" if mark in cell), ","))
