"""Tables of items from the clipboard, and cells for the clipboard."""

import re

from puzzlebox.core.stimuli.item_table import Cells, ItemTable, check_size
from puzzlebox.core.stimuli.sheets.cells import clean
from puzzlebox.models.base.errors import PuzzleboxError

# Excel puts a cell in quotation marks only if it has a line break or a tab, and then doubles those inside.
CELL = re.compile(r'(?:"(?P<quoted>(?:[^"]|"")*+)"|(?P<plain>[^\t\n]*))(?P<end>\t|\n|\Z)')
LARGEST_PASTE = 20_000_000  # characters


def pasted_cells(text: str) -> list[list[str]]:
    """What a spreadsheet puts on the clipboard: tabs between cells, and a line for each row."""
    if len(text) > LARGEST_PASTE:
        raise PuzzleboxError(f"At most {LARGEST_PASTE:,} characters can be pasted.")
    rows: list[list[str]] = [[]]
    for match in CELL.finditer(re.sub(r"\r\n?", "\n", text).rstrip("\n")):
        quoted = match["quoted"]
        if quoted is not None and re.search(r'[\t\n]|""', quoted):
            rows[-1].append(clean(quoted.replace('""', '"')))
        else:
            rows[-1].append(clean(match[0]))
        if not match["end"]:
            break
        check_size(len(rows) - 1, len(rows[-1]))
        if match["end"] == "\n":
            rows.append([])
    return rows


def pasted_table(text: str) -> ItemTable:
    """With its headings in the first row."""
    cells = [row for row in pasted_cells(text) if any(row)]
    if len(cells) < 2:
        raise PuzzleboxError(
            "Copy the rows from your spreadsheet first, with their headings above them."
        )
    return ItemTable.of(cells)


def copied_text(cells: Cells) -> str:
    def cell(text: str) -> str:
        return '"{}"'.format(text.replace('"', '""')) if re.search(r'[\t\n]|^"', text) else text

    return "\n".join("\t".join(map(cell, row)) for row in cells)
