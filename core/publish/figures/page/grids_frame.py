"""ARC pairs, each input with an arrow to its output, all with cells of one size."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from matplotlib.colors import to_hex

from puzzlebox.core.publish.figures.compose import Part
from puzzlebox.core.publish.figures.contents import GridPair, GridsContent
from puzzlebox.core.publish.figures.page.inks import Inks, ink_on, lightness
from puzzlebox.core.publish.figures.page.scene import Box, Patches, Point, Scene, Strokes, Thing
from puzzlebox.core.publish.figures.page.typeface import POINT, Typeface
from puzzlebox.core.publish.figures.sources import AttemptSource, TaskSource
from puzzlebox.core.trials.grids.grid import PALETTE, Grid, shape

ARROW, BETWEEN = 5.0, 3.0
LARGEST_CELL, SMALLEST_CELL, LONGEST_SIDE = 6.0, 0.5, 34.0
MOST_DIGITS = 1500
# In greyscale each colour but black has a digit, or where that would not fit, these strokes.
ACROSS, DOWN = ((-1, 0), (1, 0)), ((0, -1), (0, 1))
RISING, FALLING = ((-1, 1), (1, -1)), ((-1, -1), (1, 1))
SQUARE = ((-0.7, -0.7), (0.7, -0.7), (0.7, 0.7), (-0.7, 0.7), (-0.7, -0.7))
PATTERNS: tuple[Sequence[Sequence[tuple[float, float]]], ...] = (
    (), (ACROSS,), (DOWN,), (RISING,), (FALLING,), (ACROSS, DOWN), (SQUARE,),
    (((-1, -0.7), (0, 0.7), (1, -0.7)),), (((-1, 0.7), (0, -0.7), (1, 0.7)),),
    (((-1, -0.5), (1, -0.5)), ((-1, 0.5), (1, 0.5))),
)  # fmt: skip
# Greys keep the colours' order of lightness, in equal steps so that no two look alike.
GREYS = tuple(to_hex((sorted(PALETTE, key=lightness).index(one) / 9,) * 3) for one in PALETTE)


def draw_arrow(scene: Scene, start: Point, end: Point) -> None:
    """Level or upright."""
    (x0, y0), (x1, y1) = start, end
    length = abs(x1 - x0) + abs(y1 - y0)
    dx, dy = (x1 - x0) / length, (y1 - y0) / length
    base = x1 - 1.3 * dx, y1 - 1.3 * dy
    head = [end, (base[0] + 0.6 * dy, base[1] + 0.6 * dx), (base[0] - 0.6 * dy, base[1] - 0.6 * dx)]
    scene.add(Strokes([[start, base]], line_points=0.75), Patches([head], "black"))


class GridsFrame:
    """Pairs are the columns of a table whose rows are Input and Output, or the other way about."""

    def __init__(
        self, part: Part, width: float, face: Typeface, inks: Inks, least_points: float
    ) -> None:
        content, source = part.content, part.panel.source
        assert isinstance(content, GridsContent)
        assert isinstance(source, TaskSource | AttemptSource)
        self.panel, self.width, self.face, self.inks = part.panel.id, width, face, inks
        self._least_points, self._in_columns = least_points, source.arrangement == "columns"
        shown = [n for n in range(len(content.pairs)) if n not in source.left_out] or [0]
        self.pairs = [content.pairs[n] for n in shown]
        self._slots = [f"pair {n}" for n in shown]
        say = part.wording.text
        self._headings = [
            say(slot, "Heading of a pair", pair.heading)
            for slot, pair in zip(self._slots, self.pairs, strict=True)
        ]
        self._sides = {
            name.lower(): say(name.lower(), "Label", name) for name in ("Input", "Output")
        }
        lines = source.reply_lines if isinstance(source, AttemptSource) else 0
        written = "\n".join(filter(str.strip, content.reply.splitlines())) or "[nothing]"
        self._reply = face.wrap(written, width - 1, most=lines) if lines else []
        self._reply_heading = say("reply", "Above the reply", "The reply") if lines else ""
        longest = max(max(shape(grid)) for grid in self._grids)
        self._cell = self._largest(
            lambda cell: self._size(cell)[0] <= width, min(LARGEST_CELL, LONGEST_SIDE / longest)
        )
        self.natural_height = self._size(self._cell)[1]
        self.least_height = self._size(max(min(self._cell, SMALLEST_CELL), self._cell / 2))[1]

    @property
    def _grids(self) -> list[Grid]:
        return [grid for pair in self.pairs for grid in (pair.input, pair.output) if grid]

    def _largest(self, fits: Callable[[float], bool], cell: float) -> float:
        while not fits(cell) and cell > 0.1:
            cell *= 0.97
        return cell

    def _extent(self, grid: Grid | None, pair: GridPair, cell: float) -> tuple[float, float]:
        """Its width and height. An output that is not shown keeps its input's room."""
        if grid is None and pair.input is None and pair.output is not None:
            return 0, 0
        if grid is None and pair.input is None:
            return self.face.width(pair.absence) + 2, 2 * self.face.line
        rows, columns = shape(grid or pair.input or ())
        return columns * cell, rows * cell

    def _table(self, cell: float) -> tuple[list[float], list[float], float, float]:
        """The room of each pair, and of the two sides; and that of the labels at the left and on top."""
        face, along = self.face, 0 if self._in_columns else 1
        extents = [
            [self._extent(g, pair, cell) for g in (pair.input, pair.output)] for pair in self.pairs
        ]
        pairs = [max(one[along] for one in both) for both in extents]
        sides = [max(both[n][1 - along] for both in extents) for n in (0, 1)]
        if self._in_columns:
            least = (face.widest(heading.split()) for heading in self._headings)
            pairs = list(map(max, pairs, least))
            lines = max(len(face.wrap(*one)) for one in zip(self._headings, pairs, strict=True))
            return pairs, sides, face.widest([*self._sides.values()]) + 1.5, lines * face.line + 0.8
        sides = list(map(max, sides, map(face.width, self._sides.values())))
        return (
            [max(one, face.line) for one in pairs],
            sides,
            face.widest(self._headings) + 1.5,
            face.line + 0.8,
        )

    def _size(self, cell: float) -> tuple[float, float]:
        pairs, sides, left, top = self._table(cell)
        along, across = sum(pairs) + BETWEEN * (len(pairs) - 1), sum(sides) + ARROW
        reply = (len(self._reply) + 1) * self.face.line + 2 if self._reply else 0
        if self._in_columns:
            return left + along, top + across + reply
        return left + across, top + along + reply

    def draw(self, scene: Scene, box: Box) -> None:
        cell = self._largest(lambda one: self._size(one)[1] <= box.height + 1e-6, self._cell)
        if cell < SMALLEST_CELL:
            text = f"the cells are only {cell:.1f} mm wide. Show fewer pairs, or give it more room"
            scene.remarks.append((text, Thing("panel", self.panel)))
        pairs, sides, left, top = self._table(cell)
        width, height = self._size(cell)
        start = (
            box.left + (0 if self._reply else max(box.width - width, 0) / 2) + left,
            box.top + top,
        )
        across = [sides[0] / 2, sides[0] + ARROW + sides[1] / 2]

        def at(along: float, side: float) -> Point:
            x, y = (along, side) if self._in_columns else (side, along)
            return start[0] + x, start[1] + y

        def label(lines: Sequence[str], slot: str, middle: Point, is_on_top: bool) -> None:
            thing = Thing("text", self.panel, slot)
            if is_on_top:
                scene.write(lines, (middle[0], start[1] - 0.6), thing, "center", "bottom")
            else:
                scene.write(lines, (start[0] - 1.5, middle[1]), thing, "right", "center")

        for (slot, text), side in zip(self._sides.items(), across, strict=True):
            label([text], slot, at(0, side), not self._in_columns)
        edge = 0.0
        for pair, heading, slot, room in zip(
            self.pairs, self._headings, self._slots, pairs, strict=True
        ):
            along, edge = edge + room / 2, edge + room + BETWEEN
            lines = self.face.wrap(heading, room) if self._in_columns else [heading]
            label(lines, slot, at(along, 0), self._in_columns)
            if pair.input:
                extent = shape(pair.input)[0 if self._in_columns else 1] * cell
                self._draw_grid(scene, pair.input, at(along, sides[0] - extent / 2), cell, ())
                draw_arrow(scene, at(along, sides[0] + 0.8), at(along, sides[0] + ARROW - 0.8))
            if pair.output:
                extent = shape(pair.output)[0 if self._in_columns else 1] * cell
                middle = at(
                    along, sides[0] + ARROW + extent / 2
                )  # so that all begin at their arrows
                self._draw_grid(scene, pair.output, middle, cell, pair.crossed)
            else:
                scene.write(
                    [pair.absence],
                    at(along, across[1]),
                    Thing("panel", self.panel),
                    "center",
                    "center",
                )
        corner = box.left, box.top + height - len(self._reply) * self.face.line
        thing = Thing("text", self.panel, "reply")
        scene.write([self._reply_heading], corner, thing, "left", "bottom", bold=True)
        scene.write(self._reply, corner, Thing("panel", self.panel))

    def _draw_grid(
        self,
        scene: Scene,
        grid: Grid,
        middle: Point,
        cell: float,
        crossed: Sequence[tuple[int, int]],
    ) -> None:
        rows, columns = shape(grid)
        left, top = middle[0] - columns * cell / 2, middle[1] - rows * cell / 2
        colours = GREYS if self.inks.greyscale else PALETTE
        boxes = {
            (y, x): Box(
                left + x * cell, top + y * cell, left + (x + 1) * cell, top + (y + 1) * cell
            )
            for y in range(rows)
            for x in range(columns)
        }
        fills = [colours[grid[y][x]] for y, x in boxes]
        scene.add(
            Patches([box.corners for box in boxes.values()], fills, "#555555", min(0.3, cell / 4))
        )
        if self.inks.greyscale:
            self._mark_colours(scene, {box: grid[y][x] for (y, x), box in boxes.items()}, cell)
        for y, x in crossed:
            box = boxes[y, x].grown(-0.12 * cell)
            if self.inks.greyscale:  # in a corner, clear of the digit
                box = box._replace(left=box.right - 0.25 * cell, bottom=box.top + 0.25 * cell)
            a, b, c, d = box.corners
            scene.add(Strokes([[a, c], [b, d]], ink_on(colours[grid[y][x]]), min(0.9, cell / 3)))

    def _mark_colours(self, scene: Scene, cells: dict[Box, int], cell: float) -> None:
        points = min(self.face.points, 0.7 * cell / POINT)
        marked = sum(value > 0 for grid in self._grids for row in grid for value in row)
        strokes: dict[str, list[list[Point]]] = defaultdict(list)
        for box, value in cells.items():
            (x, y), ink = box.middle, ink_on(GREYS[value])
            if value and points >= self._least_points and marked <= MOST_DIGITS:
                thing = Thing("panel", self.panel)
                scene.write(
                    [str(value)], (x, y), thing, "center", "center", points=points, colour=ink
                )
            else:
                reach = 0.3 * cell
                strokes[ink] += [
                    [(x + a * reach, y + b * reach) for a, b in one] for one in PATTERNS[value]
                ]
        scene.add(*(Strokes(lines, ink, min(0.5, cell / 3)) for ink, lines in strokes.items()))
