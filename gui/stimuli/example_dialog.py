"""A puzzle's examples, one at a time and as large as the screen allows."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QWidget

from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.gui.common import grids
from puzzlebox.gui.common.layouts import row
from puzzlebox.gui.common.widgets import Dialog, button, label, named

LARGEST_CELL = 64  # pixels


class GridView(QWidget):
    grid: Grid = ((0,),)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRect(0, 0, self.width() - 1, self.height() - 1)
        with QPainter(self) as painter:
            grids.paint(painter, self.grid, grids.place(self.grid, area, LARGEST_CELL))


class ExampleDialog(Dialog):
    def __init__(self, parent: QWidget, examples: Sequence[tuple[Grid, Grid]], first: int) -> None:
        size = parent.window().size()
        super().__init__(parent, "Examples", size.width() - 60, size.height() - 60)
        self._examples, self._shown = examples, first
        self.title = label(role="heading")
        self.views = named(GridView(), "Input"), named(GridView(), "Output")
        previous = button("Previous", lambda: self._turn(-1), "arrow-left")
        following = button("Next", lambda: self._turn(1), "arrow-right")
        for keys, one in (("Left", previous), ("Right", following)):
            QShortcut(QKeySequence(keys), self, one.click)
        pair = row((self.views[0], 1), label("→", "hero"), (self.views[1], 1), spacing=16)
        self.lay_out(self.title, (pair, 1), buttons=[previous, following, None], close="Close")
        self._turn(0)

    def _turn(self, step: int) -> None:
        self._shown = (self._shown + step) % len(self._examples)
        self.title.setText(f"Example {self._shown + 1} of {len(self._examples)}: input and output")
        for view, grid in zip(self.views, self._examples[self._shown], strict=True):
            view.grid = grid
            view.update()
