"""Draw the answer to a puzzle, beside its input, which cannot be changed."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from puzzlebox.core.stimuli.arc.task import Pair
from puzzlebox.core.trials.grids.grid import Grid, blank, shape
from puzzlebox.gui.common.layouts import column
from puzzlebox.gui.stimuli.example_dialog import ExampleDialog
from puzzlebox.gui.stimuli.grid_editor import GridEditor
from puzzlebox.gui.stimuli.thumbnails import Thumbnails


class AnswerEditor(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._input = blank(1, 1)
        self._versions, self._undone = [self._input], list[Grid]()
        self._examples: Sequence[tuple[Grid, Grid]] = ()
        self.strip = Thumbnails("Examples", QSize(250, 150), lambda n: Pair(*self._examples[n]))
        self.strip.setFixedHeight(164)
        self.strip.setSelectionMode(Thumbnails.SelectionMode.NoSelection)
        self.strip.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys go on choosing colours
        self.strip.clicked.connect(lambda at: ExampleDialog(self, self._examples, at.row()).open())
        self.grids = GridEditor(lambda side, grid, label: self._draw(grid), self._undo, self._redo)
        self.grids.input.lock(True)
        for keys, name in (("Ctrl+Z", "Undo"), ("Ctrl+Shift+Z", "Redo")):
            QShortcut(QKeySequence(keys), self, self.grids.buttons[name].click)
        self.setLayout(column(self.strip, (self.grids, 1)))

    def show_puzzle(
        self, given: Grid, examples: Sequence[tuple[Grid, Grid]], start: Grid | None = None
    ) -> None:
        self._input, self._examples = given, examples
        self._versions, self._undone = [start or blank(*shape(given))], []
        self.strip.show_captions(
            [f"Example {n} (click to enlarge)" for n in range(1, len(examples) + 1)]
        )
        self.strip.setVisible(bool(examples))
        self._show()
        self.grids.output.canvas.setFocus()

    def answer(self) -> Grid:
        self.grids.put_down()
        return self._versions[-1]

    def _show(self) -> None:
        self.grids.pair.show_pair(Pair(self._input, self._versions[-1]), self._versions[-1])

    def _draw(self, grid: Grid) -> None:
        self._versions.append(grid)
        self._undone.clear()
        self._show()

    def _undo(self) -> None:
        if len(self._versions) > 1:
            self._undone.append(self._versions.pop())
            self._show()

    def _redo(self) -> None:
        if self._undone:
            self._versions.append(self._undone.pop())
            self._show()
