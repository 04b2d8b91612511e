"""Read any file that has rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from puzzlebox.core.stimuli.files import read_bytes
from puzzlebox.core.stimuli.sheets.delimited import split_text
from puzzlebox.core.stimuli.sheets.json_rows import split_json
from puzzlebox.core.stimuli.sheets.sheet import LARGEST_MB, Sheet
from puzzlebox.core.stimuli.sheets.text import decode
from puzzlebox.core.stimuli.sheets.workbook import read_workbook
from puzzlebox.models.base.errors import PuzzleboxError

ALL_SHEETS = "*"  # which Excel allows in no sheet's name
JSON_ENDINGS = (".jsonl", ".ndjson", ".json")


@dataclass(frozen=True)
class Reading:
    """Whatever is left empty is worked out."""

    sheet: str = ""  # otherwise the first
    encoding: str = ""
    separator: str | None = None


@dataclass(frozen=True)
class Book:
    sheets: Sequence[Sheet]  # that were asked for
    titles: Sequence[str] = ()  # of all that a workbook has
    encoding: str = ""  # of a text file
    is_unicode: bool = True


def read_book(path: Path, reading: Reading) -> Book:
    data = read_bytes(path, LARGEST_MB)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise PuzzleboxError(
            f"{path.name} is an old or password-protected workbook. Save it as .xlsx or CSV."
        )
    if data.startswith(b"PK\x03\x04"):
        titles, sheets = read_workbook(data, path.name, lambda own: _chosen(own, reading, path))
        return Book(sheets, titles)
    decoded = decode(data, path.name, reading.encoding)
    if path.suffix.lower() in JSON_ENDINGS:
        sheet = split_json(decoded.text, path.name)
    else:
        sheet = split_text(decoded.text, path.name, reading.separator)
    return Book([sheet], (), decoded.encoding, decoded.is_unicode)


def _chosen(titles: list[str], reading: Reading, path: Path) -> list[str]:
    if reading.sheet == ALL_SHEETS:
        return titles
    wanted = reading.sheet.strip().casefold()
    for title in titles:
        if wanted in ("", title.strip().casefold()):
            return [title]
    raise PuzzleboxError(
        f"{path.name} has no sheet called “{reading.sheet}”. It has: {', '.join(titles)}."
    )
