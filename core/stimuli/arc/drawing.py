"""A grid being drawn on: tools, the selection, and a pasted or moved piece that still floats.

However many cells a stroke or a move touches, it is committed once, and so is one step to undo.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.edits import Cell, Region
from puzzlebox.core.trials.grids.grid import Grid, blank, shape

Tool = Literal["draw", "fill", "line", "rectangle", "select", "pick"]


@dataclass
class Pen:
    """Shared by all the grids of an editor."""

    tool: Tool = "draw"
    colour: int = 1
    after_picking: Tool = "draw"

    def take(self, tool: Tool) -> None:
        if tool == "pick" and self.tool not in ("pick", "select"):
            self.after_picking = self.tool
        self.tool = tool


@dataclass(frozen=True)
class Floating:
    piece: Grid
    top: int
    left: int
    under: Grid
    label: str

    @property
    def region(self) -> Region:
        return Region(self.top, self.left, *shape(self.piece))

    @property
    def merged(self) -> Grid:
        return edits.pasted(self.under, self.piece, self.top, self.left)


@dataclass
class Stroke:
    tool: Tool | Literal["move"]
    colour: int
    start: Cell
    last: Cell
    grid: Grid


class Drawing:
    def __init__(self, pen: Pen, commit: Callable[[Grid, str], None]) -> None:
        self.pen, self._on_commit = pen, commit
        self.grid = blank(1, 1)
        self.locked = False  # if so, it can only be picked from, selected and copied
        self.selection: Region | None = None
        self.floating: Floating | None = None
        self._stroke: Stroke | None = None

    def load(self, grid: Grid) -> None:
        if grid != self.grid:
            self.grid = grid
            self.cancel()

    @property
    def shown(self) -> Grid:
        if self.floating:
            return self.floating.merged
        return self._stroke.grid if self._stroke else self.grid

    @property
    def marked(self) -> Region | None:
        return self.floating.region if self.floating else self.selection

    def _commit(self, grid: Grid, label: str) -> None:
        if self.locked:
            self.cancel()
            return
        self.grid, self._stroke = grid, None
        self.selection = self.selection and self.selection.within(grid)
        self._on_commit(grid, label)

    def press(self, cell: Cell, tool: Tool | None = None, colour: int | None = None) -> None:
        """`tool` and `colour` stand in for the pen's, as with the right button or the Alt key."""
        using, colour = tool or self.pen.tool, self.pen.colour if colour is None else colour
        inside = cell in edits.whole(self.grid)
        if using == "pick":
            if inside:
                self.pen.colour = self.shown[cell[0]][cell[1]]
                self.pen.tool = self.pen.after_picking if tool is None else self.pen.tool
        elif self.locked and using != "select":
            self.cancel()
        elif self.marked and cell in self.marked and (self.floating or using == "select"):
            self._stroke = Stroke("move", colour, cell, cell, self.grid)
        elif self.floating:
            self.put_down()
        else:
            self.selection = None
            if inside and using == "fill":
                self._commit(edits.flooded(self.grid, cell, colour), "Fill")
            elif inside:
                self._stroke = Stroke(using, colour, cell, cell, self.grid)
                self.drag(cell)

    def drag(self, cell: Cell, solid: bool = True) -> None:
        if not (stroke := self._stroke):
            return
        box = Region.between(stroke.start, cell)
        if stroke.tool == "move":
            if cell != stroke.last:
                self.nudge(cell[0] - stroke.last[0], cell[1] - stroke.last[1])
        elif stroke.tool == "select":
            self.selection = box.within(self.grid)
        elif stroke.tool == "draw":
            stroke.grid = edits.painted(stroke.grid, edits.line(stroke.last, cell), stroke.colour)
        elif stroke.tool == "line":
            stroke.grid = edits.painted(self.grid, edits.line(stroke.start, cell), stroke.colour)
        else:
            stroke.grid = edits.painted(
                self.grid, box.cells() if solid else box.outline(), stroke.colour
            )
        stroke.last = cell

    def release(self) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke and stroke.tool not in ("move", "select"):
            self._commit(stroke.grid, stroke.tool.capitalize())

    def select_all(self) -> None:
        self.put_down()
        self.selection = edits.whole(self.grid)

    def _lift(self, label: str) -> Floating:
        """What floats; failing that the selection, or the whole grid, lifted off black."""
        if self.floating:
            return self.floating
        region = self.selection or edits.whole(self.grid)
        under = edits.painted(self.grid, region.cells(), 0)
        return Floating(edits.cropped(self.grid, region), region.top, region.left, under, label)

    def nudge(self, down: int, across: int) -> None:
        lifted = self._lift("Move")
        moved = replace(lifted, top=lifted.top + down, left=lifted.left + across)
        self.floating = moved if moved.region.within(self.grid) else lifted

    def put_down(self) -> None:
        if floating := self.floating:
            self.floating, self.selection = None, floating.region
            self._commit(floating.merged, floating.label)

    def cancel(self) -> None:
        self.floating = self.selection = self._stroke = None

    def copy(self) -> Grid:
        return self._lift("").piece

    def paste(self, piece: Grid) -> None:
        self.put_down()
        top, left = (self.selection.top, self.selection.left) if self.selection else (0, 0)
        self.floating = Floating(piece, top, left, self.grid, "Paste")

    def clear(self) -> None:
        lifted, self.floating = self._lift("Clear"), None
        self._commit(lifted.under, "Clear")

    def transform(self, change: Callable[[Grid], Grid], label: str) -> None:
        """Of the floating piece or the selection if there is one, and otherwise of the grid."""
        if not self.marked:
            self._commit(change(self.grid), label)
            return
        was_floating, lifted = bool(self.floating), self._lift(label)
        self.floating = replace(lifted, piece=change(lifted.piece))
        if not was_floating and self.floating.region == lifted.region:
            self.put_down()  # a piece that has changed shape floats, so that it can be placed

    def swap_colours(self, one: int, other: int) -> None:
        self.transform(
            lambda grid: edits.recoloured(grid, {one: other, other: one}), "Swap colours"
        )

    def crop(self) -> None:
        """To the selection, or with none to the cells that are not black."""
        self.put_down()
        drawn = [cell for cell in edits.whole(self.grid).cells() if self.grid[cell[0]][cell[1]]]
        region = self.selection
        if region is None and drawn:
            rows, columns = zip(*drawn, strict=True)
            region = Region.between((min(rows), min(columns)), (max(rows), max(columns)))
        if region:
            self.selection = None
            self._commit(edits.cropped(self.grid, region), "Crop")

    def resize(self, rows: int, columns: int) -> None:
        self.put_down()
        self._commit(edits.resized(self.grid, rows, columns), "Resize")

    def replace_all(self, grid: Grid, label: str) -> None:
        self.cancel()
        self._commit(grid, label)
