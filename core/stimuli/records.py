"""Read a file whose columns have names: a spreadsheet with a heading row, or JSON Lines."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from puzzlebox.core.stimuli.files import decode, read_bytes
from puzzlebox.core.stimuli.list_import import tidy
from puzzlebox.core.stimuli.spreadsheets import MOST_COLUMNS, Sheet, read_sheet
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import some_text

LARGEST_MB, MOST_ROWS = 200, 500_000


@dataclass(frozen=True)
class Records:
    file: str
    columns: list[str]
    rows: list[tuple[int, dict[str, str]]]  # each with its number in the file

    def error(self, number: int, reason: str) -> PuzzleboxError:
        return PuzzleboxError(f"{self.file}, row {number}: {reason}")

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self.columns]:
            raise PuzzleboxError(
                f"{self.file} has no column called {' or '.join(missing)}. It needs "
                f"{', '.join(names)}, and has {some_text(self.columns, 12)}."
            )


@lru_cache(maxsize=1000)
def column_name(heading: str) -> str:
    """“Task ID”, “taskId” and “task-id” are all task_id."""
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)", " ", unicodedata.normalize("NFKC", heading)
    )
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def whole_number(text: str) -> int | None:
    match = re.fullmatch(
        r"'?\+?(\d{1,9})(?:[.,]0*)?(?:[eE]\+?0+)?", tidy(unicodedata.normalize("NFKC", text))
    )
    return int(match[1]) if match else None


def headed_rows(path: Path) -> "Rows":
    """The headings as they are written, and each row with its number in the file."""
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        headings, rows = _json_rows(path)
    else:
        headings, rows = _sheet_rows(read_sheet(path, limit_mb=LARGEST_MB, most_rows=MOST_ROWS))
    if not rows:
        raise PuzzleboxError(f"{path.name} has no rows of data.")
    return headings, rows


def read_records(path: Path, aliases: Mapping[str, str] | None = None) -> Records:
    return records_of(path.name, *headed_rows(path), aliases)


def records_of(
    file: str,
    headings: Sequence[str],
    rows: Sequence[tuple[int, Sequence[str]]],
    aliases: Mapping[str, str] | None = None,
) -> Records:
    """`aliases` maps other usual names of columns to ours."""
    names = list(map(column_name, headings))
    for other, name in (aliases or {}).items():
        if other in names and name not in names:
            names[names.index(other)] = name
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise PuzzleboxError(f"{file} has two columns called {twice[0]}. Rename one of them.")
    named = [(n, {k: v for k, v in zip(names, row, strict=True) if k}) for n, row in rows]
    return Records(file, list(filter(None, names)), named)


Rows = tuple[list[str], list[tuple[int, list[str]]]]


def _sheet_rows(sheet: Sheet) -> Rows:
    """The heading is the first row that is nearly as full as any; titles come before it."""
    filled = [(n, row) for n, row in enumerate(sheet.rows, 1) if "".join(row).strip()]
    widths = [sum(bool(cell.strip()) for cell in row) for _, row in filled]
    first = next(n for n, width in enumerate(widths) if width >= 0.7 * max(widths[:30]))
    heading, body = filled[first][1], filled[first + 1 :]
    while widths[first] > 2 and body and sum(bool(cell.strip()) for cell in body[-1][1]) == 1:
        body.pop()  # a footnote
    return heading, [(n, row) for n, row in body if row != heading]


def _json_rows(path: Path) -> Rows:
    text, _ = decode(read_bytes(path, LARGEST_MB), path.name)
    decoder, position, line = json.JSONDecoder(), 0, 1
    objects: list[tuple[int, Any]] = []
    while start := re.compile(r"[^\s,\x1a]").search(text, position):
        line += text.count("\n", position, start.start())
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            raise PuzzleboxError(f"{path.name}, line {line} is not valid JSON.") from None
        objects += enumerate(value, 1) if isinstance(value, list) else [(line, value)]
        line += text.count("\n", start.start(), position)
        if len(objects) > MOST_ROWS:
            raise PuzzleboxError(f"{path.name} has more than the limit of {MOST_ROWS:,} rows.")
    for number, value in objects:
        if not isinstance(value, dict):
            raise PuzzleboxError(f"{path.name}, row {number} is not an object with named fields.")
    folded = [(n, {column_name(k): v for k, v in value.items()}) for n, value in objects]
    keys = list(dict.fromkeys(key for _, value in folded for key in value))
    if len(keys) > MOST_COLUMNS:
        raise PuzzleboxError(f"{path.name} has more than the limit of {MOST_COLUMNS} columns.")
    return keys, [(n, [_as_text(value.get(key)) for key in keys]) for n, value in folded]


def _as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
