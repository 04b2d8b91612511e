"""Read an Excel workbook's sheets as Excel shows them."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable
from itertools import islice
from typing import Any

from puzzlebox.core.stimuli.sheets.number_formats import as_shown
from puzzlebox.core.stimuli.sheets.sheet import LARGEST_MB, MOST_COLUMNS, MOST_ROWS, Sheet, squared
from puzzlebox.models.base.errors import PuzzleboxError

UNPACKED_MB = 10 * LARGEST_MB
# When openpyxl reads a row at a time, as a large file needs, it tells of neither of these.
MERGED = re.compile(rb'mergeCell\s+ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(
    data: bytes, name: str, choose: Callable[[list[str]], list[str]]
) -> tuple[list[str], list[Sheet]]:
    """The titles of the visible sheets that have anything on them, and those that `choose` picks."""
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > UNPACKED_MB * 1e6:
            raise PuzzleboxError(f"{name} unpacks to more than the limit of {UNPACKED_MB:,} MB.")
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets if _is_in_use(page)}
            if not pages:
                raise PuzzleboxError(f"{name} is empty.")
            sheets, rows = [], 0
            for title in choose(list(pages)):
                sheets.append(_sheet(pages[title], archive, name))
                if (rows := rows + sum(map(any, sheets[-1].rows))) > MOST_ROWS:
                    raise PuzzleboxError(f"{name} has more than the limit of {MOST_ROWS:,} rows.")
    except PuzzleboxError:
        raise
    except Exception:  # a damaged workbook can fail anywhere in the zip or XML readers
        raise PuzzleboxError(
            f"{name} cannot be read as an Excel workbook. Save it as .xlsx or CSV."
        ) from None
    return list(pages), sheets


def _is_in_use(page: Any) -> bool:
    page.reset_dimensions()  # programs often state them wrongly
    rows = islice(page.iter_rows(values_only=True), MOST_ROWS)
    values = (value for row in rows for value in row if value is not None)
    return bool(page.sheet_state == "visible") and any(str(value).strip() for value in values)


def _sheet(page: Any, archive: zipfile.ZipFile, name: str) -> Sheet:
    rows, date = [], ""
    for row in islice(page.iter_rows(), MOST_ROWS + 1):
        cells = row[: MOST_COLUMNS + 1]
        rows.append([as_shown(cell.value, cell.number_format) for cell in cells])
        dated = (cell for cell in cells if isinstance(cell.value, datetime.date))
        date = date or next((cell.coordinate for cell in dated), "")
    rows = squared(rows, name)
    source = archive.read(page._worksheet_path)
    _fill_merged_cells(rows, [area.decode() for area in MERGED.findall(source)])
    notes = []
    if date:
        notes.append(
            f"Excel holds cell {date} as a date. If it was typed as text, format the column as "
            "Text and type it again."
        )
    if formula := UNCALCULATED.search(source):
        notes.append(
            f"Cell {formula[1].decode()} is empty, because its formula has never been calculated. "
            "Open the file in Excel and save it."
        )
    return Sheet(name, rows, page.title, notes=notes)


def _fill_merged_cells(rows: list[list[str]], areas: list[str]) -> None:
    """A text is repeated down its rows. Across columns, it is unless it is a title or a heading."""
    from openpyxl.utils import range_boundaries

    first_filled = [
        next((n for n, cell in enumerate(column, 1) if cell), 0)
        for column in zip(*rows, strict=True)
    ]
    room = len(rows) * len(rows[0])  # which areas can exceed only by overlapping
    for area in areas:
        left, top, right, bottom = (end or 1 for end in range_boundaries(area))
        if top > len(rows) or left > len(rows[0]) or room < 0:
            continue
        own = rows[top - 1]
        right = min(right, len(own))
        is_under_headings = all(0 < first < top for first in first_filled[left - 1 : right])
        if not (is_under_headings and any(own[: left - 1] + own[right:])):
            right = left
        is_a_title = sum(map(bool, own)) == 1 < len(own) and top <= min(filter(None, first_filled))
        if not is_a_title:
            for row in rows[top - 1 : bottom]:
                row[left - 1 : right] = [own[left - 1]] * (right - left + 1)
                room -= right - left + 1
