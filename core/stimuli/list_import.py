"""Find a list of items in a spreadsheet, among titles, headings, blank rows and other columns."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

from puzzlebox.core.stimuli.sheets.cells import TOTAL, tidy
from puzzlebox.core.stimuli.sheets.delimited import split_text
from puzzlebox.core.stimuli.sheets.sheet import Sheet
from puzzlebox.models.base.errors import PuzzleboxError

ITEM = r"items?|words?|stimul(?:us|i)|names?|animals?|elements?|labels?|pseudowords?|nonwords?|strings?"
RANK = r"rank(?:s|ing)?|rang|order|position"
ITEM_HEADING = re.compile(rf"(?:\w+ )?(?:{ITEM})(?: (?:name|text|list))?")
RANK_HEADING = re.compile(rf"(?:\w+ )?(?:{RANK})(?: .*)?")
NUMBER = re.compile(
    r"#?([+-]?\d{1,9}(?:[.,]\d{1,20})?(?:e[+-]\d\d)?)(?:\.|st|nd|rd|th)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    first_row: int  # of the items, from 0
    item_column: int
    rank_column: int | None = None  # None: the file's own order
    largest_first: bool = False  # as for sizes, where ranks have 1 first


@dataclass(frozen=True)
class Found:
    items: tuple[str, ...]
    notes: list[str]  # every row that was left out, and why


def _words(cell: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", cell)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def _number(cell: str) -> float | None:
    match = NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).replace("−", "-").lstrip("'"))
    return float(match[1].replace(",", ".")) if match else None


def tidy_rows(sheet: Sheet) -> list[list[str]]:
    """A list written along one row is turned into a column."""
    rows = [[tidy(cell) for cell in row] for row in sheet.rows]
    filled = [row for row in rows if any(row)]
    if len(filled) != 1 or any(RANK_HEADING.fullmatch(_words(cell)) for cell in filled[0]):
        return rows
    return [[cell] for cell in filled[0]]


def _is_numeric(column: list[str]) -> bool:
    values = [cell for cell in column if cell]
    return sum(_number(cell) is not None for cell in values) > 0.7 * len(values)


def guess_layout(sheet: Sheet) -> Layout:
    rows = tidy_rows(sheet)
    filled = [n for n, row in enumerate(rows) if any(row)]
    if not filled:
        raise PuzzleboxError(f"{sheet.name} is empty.")
    usual = sorted(sum(map(bool, rows[n])) for n in filled)[len(filled) // 2]
    # Blocks set off by a blank row at the top, and shorter than what follows, are titles.
    gaps = [b for a, b in pairwise(filled[:8]) if b > a + 1]
    spaced_out = sum(b > a + 1 for a, b in pairwise(filled)) > len(filled) / 2
    candidates = [n for n in filled[:12] if sum(map(bool, rows[n])) >= min(usual, 2)]
    heading = next((n for n in candidates if _is_heading(rows, n, candidates)), None)
    if heading is not None:
        first = heading + 1
    elif (
        usual == 1 and gaps and not spaced_out and _is_title(rows[filled[0]], filled.index(gaps[0]))
    ):
        first = gaps[0]
    else:
        first = next((n for n in candidates if not "".join(rows[n]).startswith("# ")), filled[0])
    columns = [
        list(column) for column in zip(*(rows[n] for n in filled if n >= first), strict=True)
    ]
    if not columns:
        raise PuzzleboxError(f"{sheet.name} has a heading but no items under it.")
    names = [_words(cell) for cell in rows[heading]] if heading is not None else [""] * len(columns)
    used = [
        n for n, column in enumerate(columns) if any(column) or ITEM_HEADING.fullmatch(names[n])
    ]
    ranks = [n for n in used if RANK_HEADING.fullmatch(names[n]) and len(used) > 1]
    item = min(
        [n for n in used if n not in ranks] or used,
        key=lambda n: (
            not ITEM_HEADING.fullmatch(names[n]),
            sum(map(bool, columns[n])) * 2 < len(columns[n]),
            _is_numeric(columns[n]),
            len(set(columns[n])) * 2 < len(columns[n]),
        ),
    )
    ranks = sorted((n for n in ranks if n != item), key=lambda n: "ran" not in names[n])
    if not ranks:  # a column that is 1 to n in some order
        ranks = [
            n
            for n in used
            if n != item and _counts_from_one(columns[n]) and not names[n].endswith("id")
        ]
    return Layout(first, item, ranks[0] if ranks else None)


def _counts_from_one(column: list[str]) -> bool:
    return sorted(_number(cell) or 0 for cell in column) == list(range(1, len(column) + 1))


def _is_title(row: list[str], block_length: int) -> bool:
    return block_length <= 3 and len("".join(row).split()) > 2


def _is_heading(rows: list[list[str]], index: int, candidates: list[int]) -> bool:
    """A list can contain the word "name" too, so only titles may come before a heading."""
    above = [rows[n] for n in candidates if n < index]
    set_off = index > 0 and not any(rows[index - 1])
    names = [_words(cell) for cell in rows[index] if cell]
    titles = all(" " in "".join(row) or "".join(row).endswith(":") for row in above)
    if not (titles or set_off or (len(names) > 1 and len(above) == 1)):  # a second row of headings
        return False
    if (
        all(any(map(kind.fullmatch, names)) for kind in (ITEM_HEADING, RANK_HEADING))
        and len(names) > 1
    ):
        return True
    below = [row for row in rows[index + 1 :] if any(row)]
    numeric = [n for n in range(len(rows[index])) if _is_numeric([row[n] for row in below])]
    if len(names) > 1 and numeric and any(_number(rows[index][n]) is not None for n in numeric):
        return False
    if len(names) == 1:  # "Word list" above "Word" is a title
        next_is_heading = bool(below and ITEM_HEADING.fullmatch(_words("".join(below[0]))))
        return bool(ITEM_HEADING.fullmatch(names[0])) and not (" " in names[0] and next_is_heading)
    named = any(ITEM_HEADING.fullmatch(name) or RANK_HEADING.fullmatch(name) for name in names)
    next_is_data = bool(below) and any(_number(below[0][n]) is not None for n in numeric)
    return (named and (next_is_data or not numeric)) or (
        next_is_data and all(rows[index][n] for n in numeric)
    )


def headings(sheet: Sheet, layout: Layout) -> list[str]:
    """A name for each column."""
    rows = tidy_rows(sheet)
    above = rows[layout.first_row - 1] if 0 < layout.first_row <= len(rows) else [""] * len(rows[0])
    return [f"column {n}{f' ({name[:40]})' if name else ''}" for n, name in enumerate(above, 1)]


def extract(sheet: Sheet, layout: Layout) -> Found:
    rows, notes = tidy_rows(sheet), list(sheet.notes)
    heading = rows[layout.first_row - 1] if 0 < layout.first_row <= len(rows) else None
    if skipped := [
        " ".join(filter(None, row))[:60] for row in rows[: layout.first_row] if any(row)
    ]:
        notes.append(f"Taken as title or heading: {'; '.join(skipped)}.")
    if sum(map(any, zip(*rows, strict=True))) > 1:
        names = headings(sheet, layout)
        order = "" if layout.rank_column is None else f", ordered by {names[layout.rank_column]}"
        notes.append(f"Items are from {names[layout.item_column]}{order}.")
    body = [(n, row) for n, row in enumerate(rows, 1) if n > layout.first_row and any(row)]
    while len(body) > 1 and _is_footer(*body[-1], rows, layout, len(body)):
        number, row = body.pop()
        notes.append(f"Row {number} was left out as a footer: {' '.join(filter(None, row))[:60]}.")
    entries: list[tuple[float, int, str]] = []
    for number, row in body:
        item = row[layout.item_column]
        if row == heading:
            continue
        if not item:
            notes.append(f"Row {number} has no item, and was left out.")
            continue
        rank = (
            0.0
            if layout.rank_column is None
            else _rank(row[layout.rank_column], f"{sheet.name}, row {number}", item)
        )
        entries.append((-rank if layout.largest_first else rank, number, item))
    entries.sort()
    for (rank, row_a, a), (same, row_b, b) in pairwise(
        entries if layout.rank_column is not None else ()
    ):
        if rank == same:
            raise PuzzleboxError(
                f"{sheet.name}, rows {row_a} and {row_b}: “{a}” and “{b}” have the same rank. Give "
                "each item a rank of its own."
            )
    if not entries:
        raise PuzzleboxError(f"{sheet.name} has no items in that column.")
    return Found(tuple(item for *_, item in entries), notes)


def _is_footer(
    number: int, row: list[str], rows: list[list[str]], layout: Layout, length: int
) -> bool:
    """A total, or a remark in a cell of its own that is set off from the table."""
    text = [cell for cell in row if cell]
    if TOTAL.fullmatch(_words(text[0])) and layout.rank_column is not None:
        return _number(row[layout.rank_column]) != length
    set_off = not all(any(above) for above in rows[max(number - 4, layout.first_row) : number - 1])
    unranked = layout.rank_column is not None and _number(row[layout.rank_column]) is None
    is_prose = len(text[0].split()) > 2 and not any(
        len(r[layout.item_column].split()) > 2 for r in rows[layout.first_row :][:3]
    )
    return len(text) == 1 and (
        (set_off and is_prose) or (unranked and (is_prose or (set_off and " " in text[0])))
    )


def _rank(cell: str, where: str, item: str) -> float:
    if re.fullmatch("[A-Za-z]", cell):
        return float(ord(cell.upper()) - ord("A") + 1)
    if (number := _number(cell)) is None:
        what = f"its rank “{cell[:30]}” is not a number" if cell else "it has no rank"
        raise PuzzleboxError(f"{where}: “{item[:40]}” cannot be placed, since {what}.")
    return number


def pasted_items(text: str) -> tuple[str, ...]:
    """Lines are items just as they stand. Several columns from Excel are read like a file."""
    if not tidy(text):
        return ()
    if "\t" not in text.strip():
        return tuple(
            filter(None, (tidy(row[0]) for row in split_text(text, "The clipboard", "").rows))
        )
    sheet = split_text(text, "The clipboard", "\t")
    return extract(sheet, guess_layout(sheet)).items


def is_plainly_a_list(sheet: Sheet) -> bool:
    """One column; or short items with their ranks, where any further columns are only remarks."""
    rows = tidy_rows(sheet)
    if sum(map(any, zip(*rows, strict=True))) == 1:
        return True
    layout = guess_layout(sheet)
    body = [row for row in rows[layout.first_row :] if any(row)]
    used = sum(map(any, zip(*body, strict=True)))
    if used == 1 or layout.rank_column is None:
        return used == 1
    words = sum(len(row[layout.item_column].split()) for row in body) / len(body)
    heading = rows[layout.first_row - 1][layout.rank_column] if layout.first_row else ""
    return words < 4 and (used == 2 or "ran" in _words(heading))
