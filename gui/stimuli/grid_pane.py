"""Grids to draw on, each under its name and size, side by side in pairs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from puzzlebox.core.stimuli.arc.drawing import Drawing, Pen
from puzzlebox.core.stimuli.arc.task import Pair
from puzzlebox.core.stimuli.arc.task_edits import Side
from puzzlebox.core.trials.grids.grid import LARGEST_SIDE, Grid, shape
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, column, row
from puzzlebox.gui.common.widgets import (
    WheelGuard,
    icon_button,
    label,
    spin_box,
)
from puzzlebox.gui.stimuli.canvas import Canvas


class GridPane(QWidget):
    def __init__(self, name: str, drawing: Drawing) -> None:
        super().__init__()
        self.canvas = Canvas(f"{name} grid", drawing)
        self.rows, self.columns = (
            spin_box(f"{name} {what}", 1, LARGEST_SIDE) for what in ("rows", "columns")
        )
        for box in (self.rows, self.columns):
            box.setFixedWidth(58)
            WheelGuard(box)
            box.valueChanged.connect(
                guarded(lambda: drawing.resize(self.rows.value(), self.columns.value()))
            )
            box.lineEdit().returnPressed.connect(self.canvas.setFocus)
        sizes = label("Rows", "muted"), self.rows, label("Columns", "muted"), self.columns
        self.title = label(f"{name}  ", "heading")
        heading = row(STRETCH, self.title, *sizes, STRETCH, spacing=6)
        self.setLayout(column(heading, (self.canvas, 1), spacing=4))

    def lock(self, is_locked: bool) -> None:
        self.canvas.drawing.locked = is_locked
        for box in (self.rows, self.columns):
            box.setEnabled(not is_locked)

    def show_grid(self, grid: Grid, missing: bool = False) -> None:
        if shape(grid) != shape(self.canvas.drawing.grid):
            self.canvas.fit()
        self.canvas.drawing.load(grid)
        self.canvas.missing = missing
        for box, size in zip((self.rows, self.columns), shape(grid), strict=True):
            with QSignalBlocker(box):
                box.setValue(size)
        self.canvas.update()


class PairPanes(QWidget):
    """`prefix` tells it from the other pairs on show."""

    def __init__(
        self, pen: Pen, commit: Callable[[Side, Grid, str], None], prefix: str = ""
    ) -> None:
        super().__init__()
        self.input = GridPane(
            f"{prefix} input".strip().capitalize(), Drawing(pen, partial(commit, "input"))
        )
        self.output = GridPane(
            f"{prefix} output".strip().capitalize(), Drawing(pen, partial(commit, "output"))
        )
        self.panes = self.input, self.output
        name = f"Copy {prefix.lower()} input to output" if prefix else "Copy input to output"
        self.transfer = icon_button(name, "arrow-right-bold-outline", self._copy_across)
        self.setLayout(row((self.input, 1), self.transfer, (self.output, 1), spacing=0))

    def _copy_across(self) -> None:
        given = self.input.canvas.drawing
        given.put_down()
        self.output.canvas.drawing.replace_all(given.grid, "Copy input to output")
        self.output.canvas.setFocus()

    def show_pair(self, pair: Pair, to_draw_on: Grid) -> None:
        self.input.show_grid(pair.input)
        self.output.show_grid(to_draw_on, missing=pair.output is None)
