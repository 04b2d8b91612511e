"""Write a table as CSV, XLSX, JSON Lines or LaTeX, so that text stays text in each."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from puzzlebox.core.stimuli.files import replacing
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress, ignore_progress

EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_576, 32_767
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
LATEX = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}",
    "“": "``", "”": "''", "−": "$-$", "–": "--", "±": r"$\pm$", "\n": " ",
    "×": r"$\times$", "✓": r"$\surd$", "′": "$'$", "ε": r"$\varepsilon$", "…": r"\dots{}",
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Iterable[Mapping[str, Any]]
    codebook: Mapping[str, str] = field(default_factory=dict)  # column -> what it means

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]]) -> "Table":
        return cls(list(dict.fromkeys(column for row in rows for column in row)), rows)


def write_table(table: Table, path: Path, on_progress: OnProgress = ignore_progress) -> int:
    """The file's ending picks the format. Returns the number of rows."""
    writer = WRITERS.get(path.suffix.lower())
    if writer is None:
        raise PuzzleboxError(f"A table's file name must end in one of: {', '.join(WRITERS)}.")
    count = 0

    def rows() -> Iterable[list[Any]]:
        nonlocal count
        for count, row in enumerate(table.rows, 1):
            if count % 2000 == 0:
                on_progress(Progress(f"Written {count:,} rows"))
            yield [row.get(column) for column in table.columns]

    with replacing(path) as draft:
        writer(draft, table, rows())
    return count


def _flat(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return value


def _write_jsonl(path: Path, table: Table, rows: Iterable[list[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:  # escaped to ASCII, so that no reader finds a line break inside a record
            file.write(json.dumps(dict(zip(table.columns, row, strict=True))) + "\n")


def never_a_formula(text: str) -> str:
    """With an apostrophe before what a spreadsheet would otherwise work out."""
    return f"'{text}" if FORMULA.match(text) else text


def _write_csv(path: Path, table: Table, rows: Iterable[list[Any]]) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, bool):
            return str(value).upper()  # logical in both R and Excel
        return never_a_formula(value) if isinstance(value, str) else _flat(value)

    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM
        writer = csv.writer(file)
        writer.writerow(map(cell, table.columns))
        writer.writerows(map(cell, row) for row in rows)


def excel_cell(sheet: Any, value: Any) -> Any:
    """For a sheet that is only written."""
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str):
        return WriteOnlyCell(sheet, value)
    text = NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
    if len(text) > EXCEL_CHARACTERS:
        text = text[: EXCEL_CHARACTERS - 50] + " [cut here: Excel's cells hold no more]"
    written = WriteOnlyCell(sheet, text)
    written.data_type = "s"  # never a formula or an error code
    return written


def latex_text(text: str) -> str:
    return "".join(LATEX.get(character, character) for character in text)


def latex_tabular(texts: Iterable[Iterable[str]], alignments: str) -> str:
    """The first row is the headings. `alignments` has l, c or r for each column."""
    heading, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in texts)
    opening = r"\begin{tabular}{" + alignments + "}"
    lines = [opening, r"\hline", heading, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _write_xlsx(path: Path, table: Table, rows: Iterable[list[Any]]) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Data")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        return excel_cell(sheet, value) if isinstance(value := _flat(value), str) else value

    try:
        sheet.append([cell(column) for column in table.columns])
        for number, row in enumerate(rows, 2):
            if number > EXCEL_ROWS:
                raise PuzzleboxError(
                    f"Excel holds only {EXCEL_ROWS:,} rows. Export as CSV instead."
                )
            sheet.append([cell(value) for value in row])
        if table.codebook:
            codebook = book.create_sheet("Codebook")
            for column in table.columns:
                codebook.append([cell(column), table.codebook.get(column, "")])
    finally:
        # Saving removes openpyxl's temporary files. It cannot tidy up after a full disk.
        book.save(saved := io.BytesIO())
    path.write_bytes(saved.getbuffer())


def _write_latex(path: Path, table: Table, rows: Iterable[list[Any]]) -> None:
    def cell(value: Any) -> str:
        if value is None:
            return ""
        return f"{value:.3f}" if isinstance(value, float) else str(_flat(value))

    body = list(rows)
    numeric = [any(type(row[n]) in (int, float) for row in body) for n in range(len(table.columns))]
    alignments = "".join("r" if is_number else "l" for is_number in numeric)
    texts = [map(cell, row) for row in (table.columns, *body)]
    path.write_text(latex_tabular(texts, alignments), encoding="utf-8")


WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx, ".jsonl": _write_jsonl, ".tex": _write_latex}
