"""A sheet: the cells of a text file, or of one page of a workbook."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from puzzlebox.models.base.errors import PuzzleboxError

LARGEST_MB = 200
MOST_ROWS = 500_000
MOST_COLUMNS = 200


@dataclass(frozen=True)
class Sheet:
    name: str  # of its file
    rows: list[list[str]]  # all of one length; row n of the file is rows[n - 1]
    title: str = ""  # of a workbook's sheet
    separator: str | None = None  # of a text file. It is empty if each line is one cell
    lengths: Sequence[int] = ()  # of a text file: how many cells each row was written with
    numbers: Sequence[int] = ()  # of JSON, whose first row is its keys: where each row is
    notes: list[str] = field(default_factory=list)


def squared(rows: list[list[str]], name: str) -> list[list[str]]:
    """Cut to the last column that has anything in it. Of too many rows, it needs only one more."""
    if len(rows) > MOST_ROWS and any("".join(row).strip() for row in rows[-1000:]):
        raise PuzzleboxError(f"{name} has more than the limit of {MOST_ROWS:,} rows.")
    width = max((n + 1 for row in rows for n, cell in enumerate(row) if cell.strip()), default=0)
    if not width:
        raise PuzzleboxError(f"{name} is empty.")
    if width > MOST_COLUMNS:
        raise PuzzleboxError(f"{name} has more than the limit of {MOST_COLUMNS} columns.")
    return [(row + [""] * width)[:width] for row in rows]
