"""ARC grids and their ten colours."""

from collections.abc import Iterable

Grid = tuple[tuple[int, ...], ...]
Cell = tuple[int, int]  # row, column

LARGEST_SIDE = 100  # ARC itself stops at 30; 1D-ARC has rows of 93
COLOUR_NAMES = (
    "black", "blue", "red", "green", "yellow", "gray", "purple", "orange", "cyan", "brown",
)  # fmt: skip
PALETTE = (
    "#000000", "#0074D9", "#FF4136", "#2ECC40", "#FFDC00",
    "#AAAAAA", "#F012BE", "#FF851B", "#7FDBFF", "#870C25",
)  # fmt: skip
# Okabe and Ito's colours with a grey and Paul Tol's wine, each nearest to the colour it stands for.
COLOUR_BLIND_PALETTE = (
    "#000000", "#0072B2", "#D55E00", "#009E73", "#F0E442",
    "#DDDDDD", "#CC79A7", "#E69F00", "#56B4E9", "#661133",
)  # fmt: skip


def as_grid(rows: Iterable[Iterable[int]]) -> Grid:
    return tuple(map(tuple, rows))


def unpacked(text: str) -> Grid:
    """From rows of digits, parted by spaces or lines."""
    return as_grid(map(int, row) for row in text.split())


def blank(rows: int, columns: int) -> Grid:
    return ((0,) * columns,) * rows


def shape(grid: Grid) -> tuple[int, int]:
    return len(grid), len(grid[0])
