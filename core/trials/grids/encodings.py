"""Ways of giving a grid to a subject: as text, or as a picture."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from puzzlebox.core.trials.drawings import drawn
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, Grid, shape
from puzzlebox.core.trials.grids.objects import background_of, objects_of
from puzzlebox.models.base.units import count_text
from puzzlebox.models.protocol.content import Picture

DIGITS = tuple("0123456789")
LETTERS = tuple("abcdefghij")


@dataclass(frozen=True)
class Encoding(ABC):
    title: str
    symbols: tuple[str, ...]  # of the ten colours

    @abstractmethod
    def write(self, grid: Grid) -> str: ...

    def show(self, grid: Grid) -> str | Picture:
        """As a subject is given it."""
        return self.write(grid)


@dataclass(frozen=True)
class Rows(Encoding):
    between_cells: str
    bracketed: bool = False

    def write(self, grid: Grid) -> str:
        rows = [self.between_cells.join(self.symbols[cell] for cell in row) for row in grid]
        return f"[[{']['.join(rows)}]]" if self.bracketed else "\n".join(rows)


@dataclass(frozen=True)
class Objects(Encoding):
    """After Xu et al. (2023). Places are in round brackets, which no reply's grid is read from."""

    def write(self, grid: Grid) -> str:
        background = background_of(grid)
        rows, columns = shape(grid)
        lines = [f"Rows: {rows}. Columns: {columns}. Background: {self.symbols[background]}."]
        for number, (colour, cells) in enumerate(objects_of(grid, background), 1):
            top = min(row for row, _ in cells)
            left = min(column for _, column in cells)
            places = " ".join(f"({row + 1},{column + 1})" for row, column in cells)
            lines.append(
                f"Object {number}: colour {self.symbols[colour]}, from row {top + 1} and column "
                f"{left + 1}, {count_text(len(cells), 'cell')}: {places}"
            )
        return "\n".join(lines)


@dataclass(frozen=True)
class Drawn(Rows):
    """Shown as a picture, and answered in rows."""

    def show(self, grid: Grid) -> Picture:
        return drawn(grid=IN_ROWS["packed"].write(grid))


# The first three are Galanti and Baron's; the rest are in their logs and in those of Xu et al.
IN_ROWS = {
    "digits": Rows("Digits", DIGITS, " "),
    "letters": Rows("Letters", LETTERS, " "),
    "names": Rows("Colour names", COLOUR_NAMES, " "),
    "brackets": Rows("Digits in brackets", DIGITS, "", bracketed=True),
    "packed": Rows("Digits, no spaces", DIGITS, ""),
    "piped": Rows("Digits with bars", DIGITS, "|"),
    "comma-names": Rows("Names with commas", COLOUR_NAMES, ","),
    "piped-names": Rows("Names with bars", COLOUR_NAMES, "|"),
}
ENCODINGS: dict[str, Encoding] = {
    **IN_ROWS,
    "objects": Objects("Objects", DIGITS),
    "picture": Drawn("Pictures", DIGITS, " "),
}


def answer_encoding(name: str) -> Rows:
    """An answer is always written in rows, however the puzzle was shown."""
    return IN_ROWS.get(name, IN_ROWS["digits"])


def detect_encoding(text: str, grid: Grid) -> str | None:
    """The encoding in which the grid stands in the text, whatever spaces end its lines."""
    plain = "\n".join(line.strip() for line in text.lower().replace("grey", "gray").splitlines())
    return next((name for name, e in IN_ROWS.items() if e.write(grid) in plain), None)
