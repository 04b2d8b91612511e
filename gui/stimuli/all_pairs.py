"""Every pair of a task, each large enough to draw on. It scrolls if they do not all fit."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.arc.task_edits import Side, output_to_draw_on
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.gui.common.layouts import column, scrolled
from puzzlebox.gui.stimuli.grid_editor import GridEditor
from puzzlebox.gui.stimuli.grid_pane import PairPanes

CELL = 9  # pixels, at the least
LOWEST = 80


class AllPairs(QWidget):
    entered = Signal(int)  # the number of the pair that is being worked on

    def __init__(self, editor: GridEditor, commit: Callable[[int, Side, Grid, str], None]) -> None:
        super().__init__()
        self._editor, self._commit = editor, commit
        self.pairs: list[PairPanes] = []
        self._list = column(spacing=4)
        self._area = scrolled(self._list)
        self.setLayout(column(self._area))
        editor.commanded.connect(lambda: self.reveal(editor.canvas))

    def _add(self) -> None:
        index = len(self.pairs)
        pair = PairPanes(self._editor.pen, partial(self._commit, index), f"Pair {index + 1}")
        self._editor.adopt(pair)
        for pane in pair.panes:
            pane.canvas.used.connect(partial(self.entered.emit, index))
        self.pairs.append(pair)
        self._list.addWidget(pair)

    def show_task(self, task: Task) -> None:
        while len(self.pairs) < len(task.pairs):
            self._add()
        for index, panes in enumerate(self.pairs):
            panes.setVisible(index < len(task.pairs))
        for index, (pair, panes) in enumerate(zip(task.pairs, self.pairs, strict=False)):
            output = output_to_draw_on(task, index)
            panes.show_pair(pair, output)
            panes.input.title.setText(f"{task.pair_name(index)}  ")
            panes.output.title.setText("Output  ")
            rows = max(len(pair.input), len(output))
            panes.input.canvas.setMinimumHeight(max(rows * CELL + 10, LOWEST))

    def go_to(self, index: int) -> None:
        """Commands act on the active grid, so it must be in sight."""
        pair = self.pairs[index]
        if not pair.isAncestorOf(self._editor.canvas):
            self._editor.activate(pair.input.canvas)
        QTimer.singleShot(0, self, partial(self.reveal, pair))  # once it has been laid out

    def reveal(self, widget: QWidget) -> None:
        if self.isAncestorOf(widget):
            self._list.activate()
            self._area.ensureWidgetVisible(widget, 0, 0)
