"""Rows whose cells go by the names of their columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from puzzlebox.core.stimuli.sheets.cells import TOTAL, column_name, signed_number, tidy, told_apart
from puzzlebox.core.stimuli.sheets.sheet import MOST_ROWS, Sheet
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text, some_text

Row = tuple[str, dict[str, str]]  # where it is, such as “row 7”, and its cells


@dataclass(frozen=True)
class Records:
    file: str
    headings: dict[str, str]  # each column's name -> its heading as it is written
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    lacking: dict[str, str] = field(default_factory=dict)  # a column -> a sheet or file without it

    def error(self, where: str, reason: str) -> PuzzleboxError:
        return PuzzleboxError(f"{self.file}, {where}: {reason}")

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self.headings]:
            raise PuzzleboxError(
                f"{self.file} has no column called {' or '.join(missing)}. It needs "
                f"{', '.join(names)}, and has {some_text(list(self.headings), 12)}."
            )

    def values(self, column: str) -> list[str]:
        return [tidy(cells[column]) for _, cells in self.rows]

    def renamed(self, names: Mapping[str, str]) -> "Records":
        """With only these columns: old name -> new name."""
        rows = [
            (where, {new: cells[old] for old, new in names.items()}) for where, cells in self.rows
        ]
        headings = {new: self.headings[old] for old, new in names.items()}
        return replace(self, headings=headings, rows=rows)


def part_of(where: str) -> str:
    """The sheet or file that a row is from, if several were joined."""
    return where.rpartition(",")[0]


def heading_row_of(sheet: Sheet) -> int:
    """From 1. It is the first row that is nearly as full as any; titles come before it."""
    if sheet.numbers:
        return 1
    widths = {n: _width(row) for n, row in enumerate(sheet.rows, 1) if _width(row)}
    first_rows = list(widths.items())[:30]
    widest = max(width for _, width in first_rows)
    usual = Counter(width for _, width in first_rows if width > 1).most_common(1) or [(1, 0)]
    return next(
        n for n, width in first_rows if width >= 0.7 * widest or width >= max(usual[0][0], 3)
    )


def _width(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def records_of(sheet: Sheet, heading_row: int) -> Records:
    if not 1 <= heading_row <= len(sheet.rows):
        raise PuzzleboxError(f"{sheet.name} needs a row of headings above its data.")
    heading = sheet.rows[heading_row - 1]
    notes = list(sheet.notes)
    if titles := [_excerpt(row) for row in sheet.rows[: heading_row - 1] if _width(row)]:
        notes.append(f"Taken as a title: {some_text(titles, 3, '; ')}.")
    below = enumerate(sheet.rows[heading_row:], heading_row + 1)
    body = [(n, row) for n, row in below if _width(row)]
    if repeats := sum(row == heading for _, row in body):
        notes.append(f"Left out {count_text(repeats, 'row')} in which the headings are repeated.")
        body = [(n, row) for n, row in body if row != heading]
    if totals := [n for n, row in body if _is_of_totals(row, heading)]:
        notes.append(
            f"Left out {count_text(len(totals), 'row')} of totals, such as row {totals[0]}."
        )
        body = [(n, row) for n, row in body if not _is_of_totals(row, heading)]
    _check_quotation_marks(sheet, body)
    while not sheet.numbers and _width(heading) > 2 and len(body) > 1 and _is_a_footer(body):
        number, row = body.pop()
        notes.append(f"Row {number} was left out as a footer: {_excerpt(row)}.")
    if not body:
        raise PuzzleboxError(f"{sheet.name} has no rows of data.")
    headings = _lined_up(sheet, heading_row, body)
    columns = _named_columns(sheet.name, headings, [row for _, row in body])
    rows = [
        (
            f"row {sheet.numbers[n - 1] if sheet.numbers else n}",
            {column_name(title): row[place] for place, title in columns.items()},
        )
        for n, row in body
    ]
    return Records(sheet.name, {column_name(one): one for one in columns.values()}, rows, notes)


def _excerpt(row: Sequence[str]) -> str:
    return tidy(" ".join(row))[:60]


def _is_of_totals(row: Sequence[str], heading: Sequence[str]) -> bool:
    """A word such as Mean with only figures after it."""
    if _width(row) >= _width(heading):
        return False
    first, *figures = (tidy(cell) for cell in row if cell.strip())
    is_labelled = TOTAL.fullmatch(first.casefold().rstrip(":"))
    return bool(is_labelled) and all(signed_number(one.rstrip("%")) is not None for one in figures)


def _is_a_footer(body: Sequence[tuple[int, list[str]]]) -> bool:
    """A remark by itself in the last row: set off by a gap, or a sentence under fuller rows."""
    (above, _), (number, last) = body[-2:]
    if _width(last) != 1 or not last[0].strip() or _width(body[0][1]) == 1:
        return False
    is_prose = len(last[0].split()) > 2 >= len(body[0][1][0].split())
    return number > above + 1 or is_prose or _width(body[-2][1]) == 1 < len(last[0].split())


def _check_quotation_marks(sheet: Sheet, body: Sequence[tuple[int, list[str]]]) -> None:
    """Two stray ones in a column make one cell of all the rows between them."""
    if not sheet.separator:
        return
    mark = sheet.separator
    for number, row in body:
        marks = sheet.lengths[number - 1] - 1
        for cell in (cell for cell in row[1:] if f"\n{row[0]}{mark}" in cell and marks > 2):
            if cell.count(mark) == cell.count("\n") * marks:
                raise PuzzleboxError(
                    f"{sheet.name}, row {number} has a quotation mark that is not closed until a "
                    "later row. Remove it, or save the file again from Excel."
                )


def _lined_up(sheet: Sheet, heading_row: int, body: Sequence[tuple[int, list[str]]]) -> list[str]:
    """In a text file, a row with more cells than there are headings has slipped sideways."""
    headings = list(map(tidy, sheet.rows[heading_row - 1]))
    written = sheet.lengths[heading_row - 1] if sheet.lengths else len(headings)
    longer = [n for n, row in body if _width(row[written:])]
    if not longer:
        return headings
    counts_rows = [row[0].strip() for _, row in body] == [str(n + 1) for n in range(len(body))]
    if len(longer) == len(body) and len(headings) == written + 1 and counts_rows:
        return ["", *headings[:-1]]  # as R writes them, with no heading over the rows' numbers
    raise PuzzleboxError(
        f"{sheet.name}, row {longer[0]} has more cells than there are headings. If a text there "
        f"has “{sheet.separator}” in it, put that text in quotation marks."
    )


def _named_columns(file: str, headings: Sequence[str], rows: Sequence[list[str]]) -> dict[int, str]:
    """Each column's place -> its heading, without any that is empty or is another over again."""
    columns: dict[int, str] = {}
    places: dict[str, int] = {}
    for place, heading in enumerate(told_apart(headings)):
        if not column_name(heading):
            if not any(row[place].strip() for row in rows):
                continue
            heading = f"Column {place + 1}"
        first = places.setdefault(column_name(heading), place)
        if first == place:
            columns[place] = heading
        elif any(row[first] != row[place] for row in rows):
            raise PuzzleboxError(f"{file} has two columns called “{heading}”. Rename one of them.")
    return columns


def joined(parts: Mapping[str, Records], file: str, heading: str) -> Records:
    """Sheets or files one after another, with a column that says which each row is from."""
    usual = Counter(frozenset(one.headings) for one in parts.values()).most_common(1)[0][0]
    kept = {
        title: one
        for title, one in parts.items()
        if 2 * len(usual.intersection(one.headings)) > len(usual)
    }
    if sum(len(one.rows) for one in kept.values()) > MOST_ROWS:
        raise PuzzleboxError(f"{file} has more than the limit of {MOST_ROWS:,} rows.")
    headings = {name: text for one in kept.values() for name, text in one.headings.items()}
    empty = dict.fromkeys(headings, "")
    label = heading if column_name(heading) not in headings else f"Imported {heading.lower()}"
    rows = [
        (f"{heading.lower()} “{title}”, {where}", {**empty, **cells, column_name(label): title})
        for title, one in kept.items()
        for where, cells in one.rows
    ]
    notes = [f"{title}: {note}" for title, one in kept.items() for note in one.notes]
    if others := [title for title in parts if title not in kept]:
        notes.insert(0, f"Left out, because their headings differ: {some_text(others, 8)}.")
    lacking = {
        name: f"{heading.lower()} “{title}”"
        for title, one in kept.items()
        for name in headings.keys() - one.headings.keys()
    }
    return Records(file, {**headings, column_name(label): label}, rows, notes, lacking)
