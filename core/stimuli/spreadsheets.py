"""Read CSV, TSV, TXT and XLSX files as rows of text. Nothing is ever retyped as a number or date."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from puzzlebox.core.stimuli.files import decode, read_bytes
from puzzlebox.models.base.errors import PuzzleboxError

SEPARATORS = {"\t": "Tabs", ";": "Semicolons", ",": "Commas", "|": "Bars", "": "None: whole lines"}
MOST_COLUMNS = 200
UNUSED = "\0"  # as a separator it leaves each line whole
csv.field_size_limit(2**30)


@dataclass(frozen=True)
class Sheet:
    name: str  # for messages
    rows: list[list[str]]  # all of one length; row n of the file is rows[n - 1]
    separator: str | None = None  # None for a workbook
    sheets: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)


def read_sheet(
    path: Path,
    separator: str | None = None,
    sheet: str | None = None,
    limit_mb: int = 20,
    most_rows: int = 20_000,
) -> Sheet:
    data = read_bytes(path, limit_mb)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise PuzzleboxError(
            f"{path.name} is an old or password-protected workbook. Save it as .xlsx or CSV."
        )
    if data.startswith(b"PK\x03\x04"):
        return _read_workbook(data, path.name, sheet, limit_mb, most_rows)
    text, encoding = decode(data, path.name)
    result = split_text(text, path.name, separator, most_rows)
    if not encoding.startswith("utf"):
        result.notes.append(
            f"The file is not Unicode, and was read as {encoding}. Check accented letters."
        )
    return result


def split_text(
    text: str, name: str, separator: str | None = None, most_rows: int = 20_000
) -> Sheet:
    text = text.rstrip("\x1a")
    if hint := re.match(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE):  # Excel's own
        separator, text = hint[1] if separator is None else separator, text[hint.end() :]
    if separator is None:
        separator = _guess_separator(text)
    try:
        rows = _parse(text, separator, most_rows + 1, strict=True)
    except csv.Error:  # a quotation mark that is never closed is just a character
        lines = islice(io.StringIO(text, newline=None), most_rows + 1)
        rows = [line.rstrip("\n").split(separator or UNUSED) for line in lines]
        rows = [[re.sub(r'^\s*"(.*)"\s*$', r"\1", cell) for cell in row] for row in rows]
    return Sheet(name, _squared(rows, name, most_rows), separator)


def _parse(text: str, separator: str, most: int, strict: bool = False) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True, strict=strict)
    return list(islice(reader, most))


def _guess_separator(text: str) -> str:
    """The one that cuts the most lines into the same number of cells, if it cuts most of them."""

    def fit(separator: str) -> float:
        rows = [row for row in _parse(text[:200_000], separator, 200) if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if separator == "\t" and widths.total() * 2 >= len(rows) > 0:  # its items may have commas
            return 2.0
        # A title's lines do not count against a table, but one comma does not make a table.
        table = rows[next((n for n, row in enumerate(rows) if len(row) > 1), 0) :]
        most = max(widths.values(), default=0)
        return (
            most / len(table)
            if most >= min(3, len(rows)) > 0 and len(table) * 2 >= len(rows)
            else 0
        )

    best = max("\t;,|", key=fit)
    return best if fit(best) > 0.6 else ""


def _squared(rows: list[list[str]], name: str, most_rows: int) -> list[list[str]]:
    if len(rows) > most_rows and any("".join(row).strip() for row in rows[-1000:]):
        raise PuzzleboxError(f"{name} has more than the limit of {most_rows:,} rows.")
    width = max((n + 1 for row in rows for n, cell in enumerate(row) if cell.strip()), default=0)
    if not width:
        raise PuzzleboxError(f"{name} is empty.")
    if width > MOST_COLUMNS:
        raise PuzzleboxError(f"{name} has more than the limit of {MOST_COLUMNS} columns.")
    return [(row + [""] * width)[:width] for row in rows]


def _read_workbook(
    data: bytes, name: str, wanted: str | None, limit_mb: int, most_rows: int
) -> Sheet:
    from openpyxl import load_workbook

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            > 10e6 * limit_mb
        ):
            raise PuzzleboxError(f"{name} unpacks to more than the limit of {10 * limit_mb} MB.")
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {s.title: s for s in book.worksheets if s.sheet_state == "visible"}
            cells: list[Any] = []
            for title in [wanted] if wanted in sheets else sheets:
                sheets[title].reset_dimensions()  # programs often state them wrongly
                cells = [
                    row[: MOST_COLUMNS + 1]
                    for row in islice(sheets[title].iter_rows(), most_rows + 1)
                ]
                if any(cell.value is not None for row in cells for cell in row):
                    break
    except PuzzleboxError:
        raise
    except Exception:  # a damaged workbook can fail anywhere in the zip or XML readers
        raise PuzzleboxError(
            f"{name} cannot be read as an Excel workbook. Save it as .xlsx or CSV."
        ) from None
    dated = [c for row in cells for c in row if isinstance(c.value, datetime.date)]
    notes = [f"Read the sheet “{title}”, one of {len(sheets)}."] if len(sheets) > 1 else []
    if dated:
        notes.append(
            f"Excel holds cell {dated[0].coordinate} as a date. If it was typed as text, format the "
            "column as Text and type it again."
        )
    rows = _squared([[_as_shown(cell) for cell in row] for row in cells], name, most_rows)
    return Sheet(name, rows, None, (title, *(other for other in sheets if other != title)), notes)


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.time):
        hour = f"{value.hour:02}" if "hh" in cell.number_format else value.hour
        return f"{hour}:{value:%M:%S}" if "s" in cell.number_format else f"{hour}:{value:%M}"
    if isinstance(value, int | float) and (
        digits := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format)
    ):
        return f"{value:0{len(digits[0])}.{len(digits[2] or '')}f}"  # 7 shown as 007
    return f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
