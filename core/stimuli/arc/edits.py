"""Operations on a grid. Each returns a new grid, and ignores cells that lie outside it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from puzzlebox.core.trials.grids.grid import Grid, as_grid, blank, shape

Cell = tuple[int, int]  # row, column


@dataclass(frozen=True)
class Region:
    top: int
    left: int
    rows: int
    columns: int

    @classmethod
    def between(cls, one: Cell, other: Cell) -> "Region":
        (top, bottom), (left, right) = (sorted(pair) for pair in zip(one, other, strict=True))
        return cls(top, left, bottom - top + 1, right - left + 1)

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] - self.top < self.rows and 0 <= cell[1] - self.left < self.columns

    def cells(self) -> list[Cell]:
        return [
            (self.top + r, self.left + c) for r in range(self.rows) for c in range(self.columns)
        ]

    def outline(self) -> list[Cell]:
        inside = Region(self.top + 1, self.left + 1, self.rows - 2, self.columns - 2)
        return [cell for cell in self.cells() if cell not in inside]

    def within(self, grid: Grid) -> "Region | None":
        top, left = max(self.top, 0), max(self.left, 0)
        rows = min(self.top + self.rows, len(grid)) - top
        columns = min(self.left + self.columns, len(grid[0])) - left
        return Region(top, left, rows, columns) if rows > 0 and columns > 0 else None


def whole(grid: Grid) -> Region:
    return Region(0, 0, *shape(grid))


def line(start: Cell, end: Cell) -> list[Cell]:
    """Each cell touches the one before, so a fast stroke leaves no gap."""
    down, across = end[0] - start[0], end[1] - start[1]
    steps = max(abs(down), abs(across), 1)
    return [
        (start[0] + round(down * n / steps), start[1] + round(across * n / steps))
        for n in range(steps + 1)
    ]


def _written(grid: Grid, colours: Mapping[Cell, int]) -> Grid:
    rows, area = [list(row) for row in grid], whole(grid)
    for cell, colour in colours.items():
        if cell in area:
            rows[cell[0]][cell[1]] = colour
    return as_grid(rows)


def painted(grid: Grid, cells: Iterable[Cell], colour: int) -> Grid:
    return _written(grid, dict.fromkeys(cells, colour))


def flooded(grid: Grid, start: Cell, colour: int) -> Grid:
    """Fills cells that share a side, not only a corner."""
    area, old, reached, waiting = whole(grid), grid[start[0]][start[1]], {start}, [start]
    while waiting:
        row, column = waiting.pop()
        for cell in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if cell in area and cell not in reached and grid[cell[0]][cell[1]] == old:
                reached.add(cell)
                waiting.append(cell)
    return painted(grid, reached, colour)


def cropped(grid: Grid, region: Region) -> Grid:
    rows = grid[region.top : region.top + region.rows]
    return tuple(row[region.left : region.left + region.columns] for row in rows)


def pasted(grid: Grid, piece: Grid, top: int, left: int) -> Grid:
    return _written(grid, {(top + r, left + c): piece[r][c] for r, c in whole(piece).cells()})


def resized(grid: Grid, rows: int, columns: int) -> Grid:
    """The top left corner stays put."""
    return pasted(blank(rows, columns), grid, 0, 0)


def mirrored(grid: Grid) -> Grid:
    return tuple(row[::-1] for row in grid)


def upside_down(grid: Grid) -> Grid:
    return grid[::-1]


def transposed(grid: Grid) -> Grid:
    return as_grid(zip(*grid, strict=True))


def rotated(grid: Grid) -> Grid:
    """A quarter turn clockwise."""
    return transposed(grid[::-1])


def recoloured(grid: Grid, colours: Mapping[int, int]) -> Grid:
    return tuple(tuple(colours.get(cell, cell) for cell in row) for row in grid)
