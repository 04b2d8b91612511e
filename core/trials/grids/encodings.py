"""Ways of writing a grid as text."""

from dataclasses import dataclass

from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, Grid

DIGITS = tuple("0123456789")
LETTERS = tuple("abcdefghij")


@dataclass(frozen=True)
class Encoding:
    title: str
    symbols: tuple[str, ...]
    between_cells: str
    bracketed: bool = False

    def write(self, grid: Grid) -> str:
        rows = [self.between_cells.join(self.symbols[cell] for cell in row) for row in grid]
        return f"[[{']['.join(rows)}]]" if self.bracketed else "\n".join(rows)


# The first three are Galanti and Baron's; the rest are in their logs and in those of Xu et al.
ENCODINGS = {
    "digits": Encoding("Digits", DIGITS, " "),
    "letters": Encoding("Letters", LETTERS, " "),
    "names": Encoding("Colour names", COLOUR_NAMES, " "),
    "brackets": Encoding("Digits in brackets", DIGITS, "", bracketed=True),
    "packed": Encoding("Digits, no spaces", DIGITS, ""),
    "piped": Encoding("Digits with bars", DIGITS, "|"),
    "comma-names": Encoding("Names with commas", COLOUR_NAMES, ","),
    "piped-names": Encoding("Names with bars", COLOUR_NAMES, "|"),
}


def detect_encoding(text: str, grid: Grid) -> str | None:
    """The encoding in which the grid stands in the text, whatever spaces end its lines."""
    plain = "\n".join(line.strip() for line in text.lower().replace("grey", "gray").splitlines())
    return next((name for name, e in ENCODINGS.items() if e.write(grid) in plain), None)
