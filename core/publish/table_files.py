"""Write a table of results for Word, LaTeX, Excel or the clipboard, as it looks on screen."""

import csv
import html
import io
from pathlib import Path
from typing import Any

from puzzlebox.core.project.editing import free_name
from puzzlebox.core.publish.shown_table import ShownTable
from puzzlebox.core.publish.writers import (
    Table,
    excel_cell,
    latex_tabular,
    latex_text,
    never_a_formula,
    write_table,
)
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.models.base.errors import PuzzleboxError

KINDS = {
    ".docx": "Word document",
    ".xlsx": "Excel workbook",
    ".tex": "LaTeX",
    ".csv": "CSV",
    ".jsonl": "JSON Lines",
}
RULE = "1px solid"


def as_html(table: ShownTable) -> str:
    """With rules above and below the headings and at the foot, as APA asks."""

    def line(texts: Any, values: Any, tag: str, rules: str) -> str:
        cells = []
        for text, value, is_centred in zip(texts, values, table.is_centred, strict=True):
            style = f"{rules}padding:3px 10px;text-align:{'center' if is_centred else 'left'}"
            if isinstance(value, str):
                style += (
                    ";mso-number-format:'\\@'"  # which Excel takes as text, and never as a formula
                )
            cells.append(f'<{tag} style="{style}">{html.escape(text)}</{tag}>')
        return f"<tr>{''.join(cells)}</tr>"

    rows = [line(table.headings, table.headings, "th", f"border-top:{RULE};border-bottom:{RULE};")]
    for number, (texts, values) in enumerate(zip(table.texts, table.values, strict=True), 1):
        rules = f"border-bottom:{RULE};" if number == len(table.values) else ""
        rows.append(line(texts, values, "td", rules))
    return f'<table style="border-collapse:collapse">{"".join(rows)}</table>'


def as_text(table: ShownTable) -> str:
    """With tabs between its cells."""
    writer = csv.writer(out := io.StringIO(), delimiter="\t", lineterminator="\n")
    for row in (table.headings, *table.texts):
        writer.writerow(map(never_a_formula, row))
    return out.getvalue()


def _latex(table: ShownTable) -> str:
    """A bare tabular, to go inside the author's own table."""
    alignments = "".join("c" if is_centred else "l" for is_centred in table.is_centred)
    latex = latex_tabular((table.headings, *table.texts), alignments)
    for name, text in (("Caption", table.caption), ("Note", table.note)):
        if text:
            latex += f"% {name}: {latex_text(' '.join(text.split()))}\n"
    return latex


def _excel(table: ShownTable) -> bytes:
    """Numbers keep all their digits, and show as many as the screen does."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Border, Font, Side
    from openpyxl.utils import get_column_letter

    book, rule = Workbook(write_only=True), Side("thin")
    sheet = book.create_sheet("Data")
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip(table.headings, *table.texts, strict=True), 1):
        sheet.column_dimensions[get_column_letter(number)].width = min(
            max(map(len, column)) + 3, 70
        )
    for number, row in enumerate((table.headings, *table.values)):
        cells = [excel_cell(sheet, value) for value in row]
        for cell, value, is_centred in zip(cells, row, table.is_centred, strict=True):
            cell.alignment = Alignment("center" if is_centred else "left")
            if isinstance(value, float):
                cell.number_format = "#.00"
            if number == 0:
                cell.font, cell.border = Font(bold=True), Border(top=rule, bottom=rule)
            elif number == len(table.values):
                cell.border = Border(bottom=rule)
        sheet.append(cells)
    notes = book.create_sheet("Caption")
    for text in filter(None, (table.caption, table.note)):
        notes.append([excel_cell(notes, text)])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _word(table: ShownTable, name: str) -> bytes:
    from puzzlebox.core.publish.word import Paper  # python-docx is slow to import

    paper = Paper()
    paper.captioned_table(name, table)
    return paper.as_bytes()


def save_table(table: ShownTable, name: str, path: Path) -> None:
    """CSV and JSON Lines are for programs, and so have numbers in full."""
    ending = path.suffix.lower()
    if ending not in KINDS:
        raise PuzzleboxError(f"A table's file name must end in one of: {', '.join(KINDS)}.")
    if not table.values:
        raise PuzzleboxError(f"“{name}” has no rows. {table.caption}")
    if ending in (".csv", ".jsonl"):
        columns: list[str] = []
        for heading in table.headings:  # which the user may have made alike
            columns.append(
                free_name(heading, set(columns)) if heading in ("", *columns) else heading
            )
        write_table(
            Table(columns, [dict(zip(columns, row, strict=True)) for row in table.values]), path
        )
        return
    if ending == ".docx":
        data = _word(table, name)
    else:
        data = _excel(table) if ending == ".xlsx" else _latex(table).encode()
    with replacing(path) as draft:
        draft.write_bytes(data)
