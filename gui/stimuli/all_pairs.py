"""Every pair of a task, one under another, each large enough to draw on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.arc.task_edits import Side, output_to_draw_on
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.gui.common.layouts import STRETCH, column, scrolled
from puzzlebox.gui.stimuli.grid_editor import GridEditor
from puzzlebox.gui.stimuli.grid_pane import PairPanes

CELL = 12  # pixels, at the least
LOWEST = 130


class AllPairs(QWidget):
    entered = Signal(int)  # the number of the pair that is being worked on

    def __init__(self, editor: GridEditor, commit: Callable[[int, Side, Grid, str], None]) -> None:
        super().__init__()
        self._editor, self._commit = editor, commit
        self.pairs: list[PairPanes] = []
        self._list = column()
        self._area = scrolled(column(self._list, STRETCH))
        self.setLayout(column(self._area))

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
        self._area.ensureWidgetVisible(self.pairs[index], 0, 0)
        self._editor.activate(self.pairs[index].input.canvas)
