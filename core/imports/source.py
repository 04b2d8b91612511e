"""Files with rows, as the user wants them read: which sheets, which encoding, which separator."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from puzzlebox.core.imports.interview import Interview, Place, Question
from puzzlebox.core.stimuli.sheets import records
from puzzlebox.core.stimuli.sheets.cells import tidy
from puzzlebox.core.stimuli.sheets.delimited import may_be_numbers
from puzzlebox.core.stimuli.sheets.reading import ALL_SHEETS, Book, Reading, read_book
from puzzlebox.core.stimuli.sheets.records import Records
from puzzlebox.core.stimuli.sheets.sheet import Sheet
from puzzlebox.core.stimuli.sheets.text import ENCODINGS, EncodingError, encoding_title
from puzzlebox.models.base.progress import Progress
from puzzlebox.models.base.units import count_text, some_text

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " ", "none": ""}
SEPARATOR_TITLES = {
    "comma": "Commas",
    "semicolon": "Semicolons",
    "tab": "Tabs",
    "bar": "Bars ( | )",
    "space": "Spaces",
    "none": "Nothing: whole lines",
}
HEADING_ROWS = 30  # that are offered


class Source:
    """One file, or several that have the same headings. It keeps what it last read."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths
        self._read: dict[Reading, list[Book]] = {}

    @property
    def name(self) -> str:
        return some_text([path.name for path in self.paths], 1)

    @property
    def stem(self) -> str:
        first = self.paths[0].absolute()
        return first.parent.name if self.paths[1:] else first.stem

    def books(self, reading: Reading, interview: Interview) -> list[Book]:
        if reading not in self._read:
            books = []
            for done, path in enumerate(self.paths):
                interview.on_progress(Progress(f"Reading {path.name}", done, len(self.paths)))
                books.append(read_book(path, reading))
            self._read = {reading: books}
        return self._read[reading]


def settle_sheets(source: Source, interview: Interview) -> list[Sheet]:
    answers = interview.answers
    reading = Reading(
        answers.get("sheet", ""),
        answers.get("encoding", ""),
        SEPARATORS.get(answers.get("separator", "")),
    )
    try:
        books = source.books(reading, interview)
    except EncodingError:
        _settle_encoding(interview, reading.encoding or None)
        raise
    _settle_sheet(source, books, interview)
    if texts := [book for book in books if book.encoding]:
        _settle_encoding(interview, next((b for b in texts if not b.is_unicode), texts[0]).encoding)
    for path, book in zip(source.paths, books, strict=True):
        if not book.is_unicode and not reading.encoding:
            interview.warnings.append(_encoding_warning(path, book, interview.is_unattended))
    sheets = _usual_first([sheet for book in books for sheet in book.sheets])
    if sheets[0].separator is not None:
        _settle_separator(sheets[0], interview)
    return sheets


def _usual_first(sheets: list[Sheet]) -> list[Sheet]:
    """The first stands for them all, so a sheet of notes must not be it."""
    headings = [tuple(one.rows[records.heading_row_of(one) - 1]) for one in sheets]
    first = headings.index(Counter(headings).most_common(1)[0][0])
    return sheets[first:] + sheets[:first]


def _settle_sheet(source: Source, books: Sequence[Book], interview: Interview) -> None:
    if not any(book.titles[1:] for book in books):
        return
    titles = list(dict.fromkeys(title for book in books for title in book.titles))
    question = Question(
        f"{source.name} has {count_text(len(titles), 'sheet')}: {some_text(titles, 8)}. Which is "
        "to be read?",
        "--sheet NAME, or --all-sheets",
    )
    choices = {ALL_SHEETS: "All, one after another", **{title.strip(): title for title in titles}}
    interview.settle(Place.FILE, "sheet", "Sheet", choices, None, question)


def _settle_encoding(interview: Interview, used: str | None) -> None:
    used = "utf-8" if used in ("ascii", "utf-8-sig") else used
    own = {one: encoding_title(one) for one in (interview.answers.get("encoding"), used) if one}
    interview.settle(Place.FILE, "encoding", "Encoding", {**ENCODINGS, **own}, used)


def _encoding_warning(path: Path, book: Book, is_unattended: bool) -> str:
    words = (word for row in book.sheets[0].rows for cell in row for word in tidy(cell).split())
    examples = list(dict.fromkeys(word[:30] for word in words if not word.isascii()))[:3]
    remedy = "give --encoding NAME" if is_unattended else "choose another encoding"
    return (
        f"{path.name} is not Unicode, and was read as {encoding_title(book.encoding)}. If words "
        f"such as “{'”, “'.join(examples)}” look wrong, {remedy}."
    )


def _settle_separator(sheet: Sheet, interview: Interview) -> None:
    used = next((name for name, mark in SEPARATORS.items() if mark == sheet.separator), "none")
    line = ",".join(next((row for row in sheet.rows if any(row[1:])), []))
    question = Question(
        f"Is “{line[:40]}” in {sheet.name} one number, or does the comma part two cells?",
        "--separator none, or --separator comma",
    )
    guess = None if may_be_numbers(sheet) else used
    interview.settle(
        Place.FILE, "separator", "Cells are parted by", SEPARATOR_TITLES, guess, question
    )


def settle_heading_row(sheet: Sheet, guess: int, interview: Interview, may_lack: bool) -> int:
    """From 1, or 0 for a file with no headings."""
    if sheet.numbers:
        return 1
    rows = range(1, min(len(sheet.rows), max(HEADING_ROWS, guess)) + 1)
    choices = {str(n): f"Row {n}: {tidy(' '.join(sheet.rows[n - 1]))[:40]}" for n in rows}
    if may_lack:
        choices = {"0": "No row", **choices}
    return int(
        interview.settle(Place.FILE, "heading-row", "Headings are in", choices, str(guess)) or 0
    )


def settle_records(source: Source, sheets: Sequence[Sheet], interview: Interview) -> Records:
    row = settle_heading_row(sheets[0], records.heading_row_of(sheets[0]), interview, False)
    if not sheets[1:]:
        return records.records_of(sheets[0], row)
    parts: dict[str, Records] = {}
    for sheet in sheets:
        title = sheet.title
        if source.paths[1:]:
            title = f"{Path(sheet.name).stem} {title}".strip()
        while title in parts:
            title += " again"
        own_row = row if "heading-row" in interview.answers else records.heading_row_of(sheet)
        if any(map(any, sheet.rows[own_row:])):
            parts[title] = records.records_of(sheet, own_row)
        else:
            interview.notes.append(f"“{title}” has no rows of data.")
    if not parts:
        return records.records_of(sheets[0], row)  # which says so
    return records.joined(parts, source.name, "File" if source.paths[1:] else "Sheet")
