"""Cut the text of a CSV, TSV or TXT file into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from puzzlebox.core.stimuli.sheets.sheet import MOST_ROWS, Sheet, squared

SEPARATORS = "\t;,|"
UNUSED = "\x1f"  # as a separator it leaves each line whole
NUMBER_WITH_COMMAS = re.compile(r"[^\w,]{0,2}\d[\d.]*(?:,\d[\d.]*)*[^\w,]{0,2}")
PASSABLE = 0.61  # of rows that agree in their number of cells
csv.field_size_limit(2**30)


def split_text(text: str, name: str, separator: str | None = None) -> Sheet:
    if hint := re.match(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE):  # Excel's own
        separator, text = hint[1] if separator is None else separator, text[hint.end() :]
    if separator is None:
        separator = _guess_separator(text)
    try:
        rows = _parse(text, separator, MOST_ROWS + 1, strict=True)
    except csv.Error:
        rows = list(islice(_with_stray_quotes(text, separator or UNUSED), MOST_ROWS + 1))
    return Sheet(name, squared(rows, name), separator=separator, lengths=list(map(len, rows)))


def _parse(text: str, separator: str, most: int, strict: bool = False) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator or UNUSED, skipinitialspace=True, strict=strict)
    return list(islice(reader, most))


def _with_stray_quotes(text: str, separator: str) -> Iterator[list[str]]:
    """For a file that breaks the rules of CSV, and so was typed, or saved with no quoting.

    Quotation marks are then part of a cell, unless they are needed or every heading has them.
    """
    mark = re.escape(separator)
    cell = re.compile(
        rf' *+(?:"(?P<quoted>(?:[^"\\]|""|\\"(?![{mark}\n])|\\)*+)" *|(?P<plain>[^{mark}\n]*))'
        rf"(?P<end>{mark}|\n|\Z)"
    )
    text = re.sub(r"\r\n?", "\n", text)
    headings = text.lstrip().partition("\n")[0].split(separator)
    quotes_all = len(headings) > 1 and all(re.fullmatch(r' *"[^"]*" *', one) for one in headings)
    row = []
    for match in cell.finditer(text):
        quoted = match["quoted"]
        if quoted is not None and (quotes_all or re.search(rf'[{mark}\n]|""', quoted)):
            row.append(re.sub(r'["\\]"', '"', quoted))
        else:
            row.append(match[0].removesuffix(match["end"]))
        if match["end"] != separator:
            yield row
            row = []
        if not match["end"]:
            return


def _guess_separator(text: str) -> str:
    """The one that cuts the most lines into the same number of cells, if it cuts most of them."""
    fits = {separator: _fit(text[:200_000], separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    if fits[best][0] >= PASSABLE:
        return best
    return " " if _is_spaced_out(_parse(text[:200_000], " ", 50)) else ""


def _is_spaced_out(lines: list[list[str]]) -> bool:
    """As R writes a table: three or more words, and under them rows of one length with a number."""
    heading, *rows = [list(filter(None, line)) for line in lines if any(line)] or [[]]
    widths = {len(row) for row in rows}
    if len(heading) < 3 or len(rows) < 2 or widths not in ({len(heading)}, {len(heading) + 1}):
        return False
    has_numbers = any(all(map(str.isdecimal, column)) for column in zip(*rows, strict=True))
    return has_numbers and not any(map(str.isdecimal, heading))


def _fit(text: str, separator: str) -> tuple[float, int]:
    """The share of the table's rows that agree; and, to decide a tie, how early it starts."""
    rows = [row for row in _parse(text, separator, 200) if "".join(row).strip()]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, 0
    # A title's lines do not count against a table, but one comma does not make a table.
    start = next(n for n, row in enumerate(rows) if len(row) > 1)
    table = rows[start:]
    if separator == "\t" and widths.total() * 2 >= len(rows):  # its cells may have any other
        return 1, -start
    width, most = widths.most_common(1)[0]
    is_a_table = most >= min(3 if width == 2 else 2, len(rows)) and len(table) * 2 >= len(rows)
    # Under a row of headings, rows may stop early or run over.
    is_ragged = len(table) > 1 and len(table[0]) > 2 and widths.total() > 0.8 * len(rows)
    return max(most / len(table) if is_a_table else 0, PASSABLE if is_ragged else 0), -start


def may_be_numbers(sheet: Sheet) -> bool:
    """Whether the commas that it was cut at may instead be those of 1,000 or 2,5."""
    if sheet.separator != ",":
        return False
    lines = [",".join(row).rstrip(",") for row in sheet.rows[:200] if any(row)]
    body = lines[1:] if "," not in lines[0] else lines
    return all(NUMBER_WITH_COMMAS.fullmatch(line.strip()) for line in body)
