"""A grid's background, and the objects that stand out from it."""

from collections import Counter
from collections.abc import Collection, Iterator

from puzzlebox.core.trials.grids.grid import Cell, Grid, shape

BLACK = 0
SIDES = ((-1, 0), (1, 0), (0, -1), (0, 1))
SIDES_AND_CORNERS = (*SIDES, (-1, -1), (-1, 1), (1, -1), (1, 1))


def background_of(*grids: Grid) -> int:
    """Black, unless under a quarter of the cells are black and over half have one other colour."""
    counts = Counter(colour for grid in grids for row in grid for colour in row)
    [(commonest, most)] = counts.most_common(1)
    is_another = 4 * counts[BLACK] < counts.total() < 2 * most
    return commonest if is_another else BLACK


def connected(grid: Grid, start: Cell, colours: Collection[int], corners: bool) -> set[Cell]:
    """The cells of these colours that can be reached from the start."""
    rows, columns = shape(grid)
    reached = {start}
    waiting = [start]
    while waiting:
        row, column = waiting.pop()
        for down, across in SIDES_AND_CORNERS if corners else SIDES:
            r, c = cell = row + down, column + across
            if 0 <= r < rows and 0 <= c < columns and cell not in reached and grid[r][c] in colours:
                reached.add(cell)
                waiting.append(cell)
    return reached


def objects_of(grid: Grid, background: int) -> Iterator[tuple[int, list[Cell]]]:
    """The colour and cells of each, in reading order. Its cells have one colour and share sides."""
    seen: set[Cell] = set()
    for r, row in enumerate(grid):
        for c, colour in enumerate(row):
            if colour != background and (r, c) not in seen:
                cells = connected(grid, (r, c), [colour], corners=False)
                seen |= cells
                yield colour, sorted(cells)
