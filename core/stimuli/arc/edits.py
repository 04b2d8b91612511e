"""Operations on a grid. Each returns a new grid, and ignores cells that lie outside it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from puzzlebox.core.trials.grids.grid import Cell, Grid, as_grid, shape
from puzzlebox.core.trials.grids.objects import BLACK, connected

CLEAR = -1  # in a piece, a cell that lets what is under it show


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

    @classmethod
    def around(cls, cells: Iterable[Cell]) -> "Region":
        rows, columns = zip(*cells, strict=True)
        return cls.between((min(rows), min(columns)), (max(rows), max(columns)))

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
    old = grid[start[0]][start[1]]
    return painted(grid, connected(grid, start, [old], corners=False), colour)


def cells_in(grid: Grid, colours: Collection[int]) -> set[Cell]:
    return {(r, c) for r, c in whole(grid).cells() if grid[r][c] in colours}


def cropped(grid: Grid, region: Region) -> Grid:
    rows = grid[region.top : region.top + region.rows]
    return tuple(row[region.left : region.left + region.columns] for row in rows)


def cut_out(grid: Grid, cells: Collection[Cell]) -> Grid:
    """A piece that is clear but for these cells."""
    region = Region.around(cells)
    return cropped(painted(grid, set(region.cells()) - set(cells), CLEAR), region)


def pasted(grid: Grid, piece: Grid, top: int, left: int) -> Grid:
    solid = (cell for cell in whole(piece).cells() if piece[cell[0]][cell[1]] != CLEAR)
    return _written(grid, {(top + r, left + c): piece[r][c] for r, c in solid})


def resized(grid: Grid, rows: int, columns: int, background: int = BLACK) -> Grid:
    """The top left corner stays put."""
    return pasted(((background,) * columns,) * rows, grid, 0, 0)


def padded(grid: Grid, margins: Sequence[int], background: int) -> Grid:
    top, right, bottom, left = margins
    rows, columns = shape(grid)
    larger = ((background,) * (left + columns + right),) * (top + rows + bottom)
    return pasted(larger, grid, top, left)


def scaled(grid: Grid, times: int) -> Grid:
    wide = (tuple(cell for cell in row for _ in range(times)) for row in grid)
    return tuple(row for row in wide for _ in range(times))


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
