"""A grid being drawn on: tools, the selection, and a pasted or moved piece that still floats.

However many cells a stroke or a move touches, it is committed once, and so is one step to undo.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.edits import CLEAR, Region
from puzzlebox.core.trials.grids.grid import COLOUR_NAMES, Cell, Grid, blank, shape
from puzzlebox.core.trials.grids.objects import BLACK, background_of, connected

Tool = Literal["draw", "fill", "line", "rectangle", "select", "object", "colour", "pick"]
SELECTING = ("select", "object", "colour")
COLOURS = range(len(COLOUR_NAMES))


@dataclass
class Pen:
    """Shared by all the grids of an editor."""

    tool: Tool = "draw"
    colour: int = 1
    after_picking: Tool = "draw"
    transparent: bool = True  # whether a piece's background lets the grid show through

    def take(self, tool: Tool) -> None:
        if tool == "pick" and self.tool not in ("pick", *SELECTING):
            self.after_picking = self.tool
        self.tool = tool


@dataclass(frozen=True)
class Floating:
    piece: Grid
    top: int
    left: int
    under: Grid
    label: str
    background: int | None  # the colour that can be seen through

    @property
    def region(self) -> Region:
        return Region(self.top, self.left, *shape(self.piece))

    @cached_property
    def cells(self) -> set[Cell]:
        return {(self.top + r, self.left + c) for r, c in edits.cells_in(self.piece, COLOURS)}

    @cached_property
    def _opaque(self) -> Grid:
        return edits.pasted(self.under, self.piece, self.top, self.left)

    @cached_property
    def _see_through(self) -> Grid:
        clear = {} if self.background is None else {self.background: CLEAR}
        return edits.pasted(self.under, edits.recoloured(self.piece, clear), self.top, self.left)

    def merged(self, transparent: bool) -> Grid:
        """Kept, since one repaint asks for it several times."""
        return self._see_through if transparent else self._opaque


@dataclass
class Stroke:
    tool: Tool | Literal["move", "copy"]
    colour: int
    start: Cell
    last: Cell
    grid: Grid


class Drawing:
    def __init__(self, pen: Pen, commit: Callable[[Grid, str], None]) -> None:
        self.pen, self._on_commit = pen, commit
        self.grid = blank(1, 1)
        self.locked = False  # if so, it can only be picked from, selected and copied
        self.selected: set[Cell] = set()
        self.floating: Floating | None = None
        self._stroke: Stroke | None = None

    def load(self, grid: Grid) -> None:
        if grid != self.grid:
            self.grid = grid
            self.cancel()

    @property
    def shown(self) -> Grid:
        if self.floating:
            return self.floating.merged(self.pen.transparent)
        return self._stroke.grid if self._stroke else self.grid

    @property
    def selection(self) -> Region | None:
        return Region.around(self.selected) if self.selected else None

    @property
    def marked(self) -> set[Cell]:
        return self.floating.cells if self.floating else self.selected

    def _commit(self, grid: Grid, label: str) -> None:
        if self.locked:
            self.cancel()
            return
        self.grid, self._stroke = grid, None
        self.selected = set(filter(edits.whole(grid).__contains__, self.selected))
        self._on_commit(grid, label)

    def press(
        self,
        cell: Cell,
        tool: Tool | None = None,
        colour: int | None = None,
        adding: bool = False,
        copying: bool = False,
    ) -> None:
        """`tool` and `colour` stand in for the pen's, as with the right button or the Alt key."""
        using, colour = tool or self.pen.tool, self.pen.colour if colour is None else colour
        inside = cell in edits.whole(self.grid)
        if using == "pick":
            if cell in edits.whole(self.shown):
                self.pen.colour = self.shown[cell[0]][cell[1]]
                self.pen.tool = self.pen.after_picking if tool is None else self.pen.tool
        elif self.locked and using not in SELECTING:
            self.cancel()
        elif cell in self.marked and (self.floating or using in SELECTING):
            self._stroke = Stroke("copy" if copying else "move", colour, cell, cell, self.grid)
        elif self.floating and using not in SELECTING:
            self.put_down()
        else:
            self.put_down()
            kept, self.selected = self.selected if adding else set(), set()
            if inside and using in ("object", "colour"):
                self.selected = kept | self._like(cell, everywhere=using == "colour")
                self._stroke = Stroke("copy" if copying else "move", colour, cell, cell, self.grid)
            elif inside and using == "fill":
                self._commit(edits.flooded(self.grid, cell, colour), "Fill")
            elif inside:
                self._stroke = Stroke(using, colour, cell, cell, self.grid)
                self.drag(cell)

    def _like(self, cell: Cell, everywhere: bool) -> set[Cell]:
        """The cells of its colour: all of them, or its object. The background is no object."""
        colour = self.grid[cell[0]][cell[1]]
        if everywhere:
            return edits.cells_in(self.grid, [colour])
        if colour == background_of(self.grid):
            return set()
        return connected(self.grid, cell, [colour], corners=True)

    def select_touching(self, cell: Cell) -> None:
        """An object of several colours."""
        self.put_down()
        colours = set(COLOURS) - {background_of(self.grid)}
        if cell in edits.cells_in(self.grid, colours):
            self.selected |= connected(self.grid, cell, colours, corners=True)

    def drag(self, cell: Cell, solid: bool = True) -> None:
        if not (stroke := self._stroke):
            return
        box = Region.between(stroke.start, cell)
        if stroke.tool in ("move", "copy"):
            if cell != stroke.last and self.marked:
                if stroke.tool == "copy":
                    self.stamp()
                    self._stroke = stroke
                    stroke.tool = "move"
                self.nudge(cell[0] - stroke.last[0], cell[1] - stroke.last[1])
        elif stroke.tool == "select":
            region = box.within(self.grid)
            self.selected = set(region.cells() if region else ())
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
        if stroke and stroke.tool in ("draw", "line", "rectangle"):
            self._commit(stroke.grid, stroke.tool.capitalize())

    def select_all(self) -> None:
        self.put_down()
        self.selected = set(edits.whole(self.grid).cells())

    def _lift(self, label: str) -> Floating:
        """What floats; failing that the selection, or the whole grid, lifted off the background."""
        if self.floating:
            return self.floating
        cells = self.selected or set(edits.whole(self.grid).cells())
        region, background = Region.around(cells), background_of(self.grid)
        under = edits.painted(self.grid, cells, background)
        piece = edits.cut_out(self.grid, cells)
        return Floating(piece, region.top, region.left, under, label, background)

    def nudge(self, down: int, across: int) -> None:
        if self.locked:
            return
        lifted = self._lift("Move")
        moved = replace(lifted, top=lifted.top + down, left=lifted.left + across)
        self.floating = moved if moved.region.within(lifted.under) else lifted

    def put_down(self) -> None:
        if floating := self.floating:
            self.floating, self.selected = None, floating.cells
            self._commit(floating.merged(self.pen.transparent), floating.label)

    def stamp(self) -> None:
        """Leaves a copy where the piece is, and goes on holding the piece."""
        if self.marked and not self.locked:
            held = self.floating = self._lift("Stamp")
            self.put_down()
            self.floating = replace(held, under=self.grid, label="Stamp")

    def cancel(self) -> None:
        self.floating = self._stroke = None
        self.selected = set()

    def copy(self) -> Grid:
        return edits.recoloured(self._lift("").piece, {CLEAR: background_of(self.grid)})

    def paste(self, piece: Grid) -> None:
        """The grid grows if it must, so that no cell is lost. A piece that fills it replaces it."""
        if self.locked:
            return
        self.put_down()
        (rows, columns), (tall, wide) = shape(self.grid), shape(piece)
        background = background_of(self.grid)
        if tall > rows or wide > columns:
            is_blank = not any(map(any, self.grid))
            rows, columns = (tall, wide) if is_blank else (max(rows, tall), max(columns, wide))
        under = edits.resized(self.grid, rows, columns, background)
        corner = self.selection or edits.whole(self.grid)
        top, left = min(corner.top, rows - tall), min(corner.left, columns - wide)
        clear = background if edits.cells_in(piece, [background]) else BLACK
        fills_it = (tall, wide) == (rows, columns)
        self.floating = Floating(piece, top, left, under, "Paste", None if fills_it else clear)
        if fills_it and under != self.grid:
            self.put_down()

    def clear(self) -> None:
        """With nothing marked, the whole grid goes black."""
        under = self._lift("").under if self.marked else blank(*shape(self.grid))
        self.floating = None
        self._commit(under, "Clear")

    def transform(self, change: Callable[[Grid], Grid], label: str) -> None:
        """Of the floating piece or the selection if there is one, and otherwise of the grid."""
        if not self.floating and len(self.selected) in (0, len(edits.whole(self.grid).cells())):
            self.selected = set()
            self._commit(change(self.grid), label)
            return
        was_floating, lifted = bool(self.floating), self._lift(label)
        self.floating = replace(lifted, piece=change(lifted.piece))
        if not was_floating and self.floating.cells == lifted.cells:
            self.put_down()  # a piece that has changed shape floats, so that it can be placed

    def swap_colours(self, one: int, other: int) -> None:
        self.transform(
            lambda grid: edits.recoloured(grid, {one: other, other: one}), "Swap colours"
        )

    def recolour(self) -> None:
        """What is marked takes the pen's colour. A transparent background around it does not."""
        if not self.marked:
            return
        lifted = self._lift("")
        colours = {colour for row in lifted.piece for colour in row} - {CLEAR}
        if self.pen.transparent:
            colours = colours - {background_of(self.grid)} or colours
        new = dict.fromkeys(colours, self.pen.colour)
        self.transform(lambda grid: edits.recoloured(grid, new), "Recolour")

    def crop(self) -> None:
        """To the selection, or with none to the cells that are not background."""
        self.put_down()
        drawn = edits.cells_in(self.grid, set(COLOURS) - {background_of(self.grid)})
        if cells := self.selected or drawn:
            self.selected = set()
            self._commit(edits.cropped(self.grid, Region.around(cells)), "Crop")

    def resize(self, rows: int, columns: int) -> None:
        self.put_down()
        self._commit(edits.resized(self.grid, rows, columns), "Resize")

    def replace_all(self, grid: Grid, label: str) -> None:
        self.cancel()
        self._commit(grid, label)
