"""Find everything in a text that is written as a grid, in any encoding, in one pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from puzzlebox.core.trials.grids.encodings import DIGITS, LETTERS
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, Grid

CELLS = {
    s: colour for symbols in (DIGITS, LETTERS, COLOUR_NAMES) for colour, s in enumerate(symbols)
}
CELLS["grey"] = CELLS["gray"]
SEPARATORS = re.compile(r"""[\s,|&;'"]+""")
# Possessive quantifiers never backtrack, which keeps the search linear in the length of the text.
ROW = r"\[[^\[\]]*+\]"
NESTED = re.compile(rf"\[\s*+((?:{ROW}[\s,;]*+)++)(\])?")
ROW_LABEL = re.compile(r"^(?:[-*] )?(?:row|line) ?\d+ ?:|^.{0,60}?(?:output|answer)[\w ]{0,12}:")
NUMBERS = re.compile(r"-?\d++(?:[ ,|]++-?\d++)++")
ROW_BREAK = re.compile(r"\\\\|\][ ,;]*+\[")  # within one line: LaTeX's, or brackets
TABLE_RULE = re.compile(r"[|:\s-]*-[|:\s-]*")
WRAPPING = re.compile(r"\\(?:boxed|text)\{|\\(?:begin|end)\{\w+\}(?:\{[clr|]+\})?|\\hline")

Rows = list[tuple[int, ...] | None]  # None: a row with something in it that is not a colour


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    grid: Grid | None  # None if it is ragged or has a cell that is no colour
    open_ended: bool = False  # the text may have been cut off in the middle of it
    bracketed: bool = False


def find_grids(text: str) -> list[Found]:
    """`text` must be in lower case."""
    found: list[Found] = []
    position = 0
    for match in NESTED.finditer(text):
        rows = [_cells(row[1:-1]) for row in re.findall(ROW, match[1])]
        if sum(row is not None for row in rows) * 2 <= len(rows) or not (match[2] or rows[1:]):
            continue  # program code, most likely
        found += _in_lines(text, position, match.start())
        # An unclosed grid is taken as written, unless a further row has been started.
        rest = text[match.end() : match.end() + 2000]
        broken = not match[2] and rest.startswith("[")
        open_ended = not match[2] and "]" not in rest and (broken or not rest.strip())
        grid = None if broken else _grid(rows)
        found.append(Found(match.start(), match.end(), grid, open_ended, bracketed=True))
        position = match.end()
    return found + list(_in_lines(text, position, len(text)))


def _cells(row: str) -> tuple[int, ...] | None:
    words = [word for word in SEPARATORS.split(row) if word]
    if len(words) == 1 and words[0].isascii() and words[0].isdigit():
        words = list(words[0])
    if not words or not all(word in CELLS for word in words):
        return None
    return tuple(CELLS[word] for word in words)


def _grid(rows: Rows) -> Grid | None:
    good = tuple(row for row in rows if row)
    return good if len(good) == len(rows) and len({len(row) for row in good}) == 1 else None


def _in_lines(text: str, start: int, end: int) -> Iterator[Found]:
    """Runs of lines that each hold one row."""
    rows: Rows = []
    first = last = start
    for line in re.compile(r"[^\n]*+\n?").finditer(text, start, end):
        content = line[0].strip()
        if rows and len(content) < 1000 and TABLE_RULE.fullmatch(content) and "|" in content:
            continue
        label = ROW_LABEL.match(content)
        written = WRAPPING.sub("", content[label.end() if label else 0 :]).strip("[]{}`*$\\, \t")
        if rows or label or " " in written:
            written = written.removesuffix(".")
        cells = [_cells(part) for part in ROW_BREAK.split(written)]
        is_row = all(cells) or bool(rows and NUMBERS.fullmatch(written))
        if rows and (not is_row or (label and not re.search("row|line", label[0]))):
            yield Found(first, last, _grid(rows), open_ended=_is_cut_row(text, last))
            rows = []
        if is_row:
            if not rows:
                first = line.start() + (line[0].index(content) + label.end() if label else 0)
            rows += cells
            last = line.end()


def _is_cut_row(text: str, end: int) -> bool:
    """Whether nothing follows a grid, or only the start of one more row."""
    if end + 1000 <= len(text):
        return False
    rest = text[end:]
    words = [word for word in SEPARATORS.split(rest) if word]
    started = all(any(cell.startswith(word) for cell in CELLS) for word in words)
    return "\n" not in rest and started
