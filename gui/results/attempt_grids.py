"""The grids of an ARC attempt: its examples, and its answer beside the expected one."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from puzzlebox.core.paradigms.arc.failures import wrong_cells
from puzzlebox.core.trials.grids.grid import Grid, shape
from puzzlebox.gui.common import grids, theme


class GridView(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.grid: Grid | None = None
        self.crossed: list[tuple[int, int]] = []
        self.setMinimumSize(120, 120)

    def show_grid(self, grid: Grid | None, against: Grid | None = None) -> None:
        self.grid, self.crossed = grid, wrong_cells(grid, against) if grid and against else []
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.grid:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No grid was read")
                return
            area = grids.place(self.grid, self.rect(), 40)
            area.moveTop(0)
            grids.paint(painter, self.grid, area)
            size = area.width() / len(self.grid[0])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for y, x in self.crossed:
                box = QRectF(
                    area.x() + (x + 0.25) * size, area.y() + (y + 0.25) * size, size / 2, size / 2
                )
                painter.setPen(
                    QPen(grids.ink_on(grids.palette()[self.grid[y][x]]), max(size / 12, 1))
                )
                painter.drawLine(box.topLeft(), box.bottomRight())
                painter.drawLine(box.topRight(), box.bottomLeft())


class ExamplesView(QWidget):
    """They are laid out in however many rows makes them largest."""

    GAP = 8

    def __init__(self) -> None:
        super().__init__(accessibleName="Examples")
        self.examples: Sequence[tuple[Grid, Grid]] = ()
        self.setMinimumHeight(90)

    def show_examples(self, examples: Sequence[tuple[Grid, Grid]]) -> None:
        self.examples = examples
        self.update()

    def _room(self, across: int) -> QSize:
        """For one grid, with that many pairs in a row."""
        down = math.ceil(len(self.examples) / across)
        line = self.fontMetrics().height() + 4
        return QSize(
            self.width() // (2 * across) - 2 * self.GAP, self.height() // down - line - self.GAP
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.examples:
            return
        shapes = [shape(grid) for pair in self.examples for grid in pair]
        rows, columns = map(max, zip(*shapes, strict=True))
        across = max(
            range(len(self.examples), 0, -1),
            key=lambda n: min(self._room(n).width() / columns, self._room(n).height() / rows),
        )
        room, line = self._room(across), self.fontMetrics().height() + 4
        with QPainter(self) as painter:
            painter.setPen(theme.colours["muted"])
            for number, pair in enumerate(self.examples):
                down, along = divmod(number, across)
                middle = (2 * along + 1) * self.width() // (2 * across)
                top = down * (room.height() + line + self.GAP)
                caption = QRect(middle - 100, top, 200, line)
                painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, f"Example {number + 1}")
                given, output = (grids.place(grid, QRect(QPoint(), room), 28) for grid in pair)
                given.moveTopRight(QPoint(middle - self.GAP // 2, top + line))
                output.moveTopLeft(QPoint(middle + self.GAP // 2, top + line))
                for grid, area in zip(pair, (given, output), strict=True):
                    grids.paint(painter, grid, area)
