"""Which attempts are to be reviewed, and by which rater."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from puzzlebox.core.analysis import review
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.charts.chart import Target
from puzzlebox.core.paradigms.arc.failures import FAILURES
from puzzlebox.core.paradigms.arc.measures import TASK
from puzzlebox.core.project.ratings import Rater
from puzzlebox.core.stimuli.arc.library import numbered
from puzzlebox.gui.common.layouts import row
from puzzlebox.gui.common.widgets import Choice, button


class ReviewFilters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.selection = Choice("Attempts to review", review.SELECTIONS)
        self.task, self.condition = Choice("Task"), Choice("Condition")
        self.failure = Choice("Type of failure", {None: "Any outcome", **FAILURES})
        self.rater = Choice("Rater", {rater: f"{rater.name.capitalize()} rater" for rater in Rater})
        self._picked: Target | None = None
        self._widen = button("Show all attempts", self._unpick, role="quiet")
        self._widen.hide()
        boxes = self.selection, self.task, self.condition, self.failure, self.rater
        for box in boxes:
            box.on_change(self.changed.emit)
        self.setLayout(row(*((box, 1) for box in boxes), self._widen))

    def offer(self, cells: Sequence[Cell]) -> None:
        having = (cell.trials for cell in cells if TASK.name in cell.trials)
        tasks = sorted(
            {str(task) for table in having for task in table[TASK.name].dropna().unique()}
        )
        self.task.offer({None: "Every task", **{task: numbered("", task) for task in tasks}})
        self.condition.offer(
            {None: "Every condition", **{cell.condition: cell.condition for cell in cells}}
        )
        if self._picked and not {run for run, _ in self._picked.trials} <= {
            cell.run.id for cell in cells
        }:
            self.pick(None)

    def pick(self, target: Target | None) -> None:
        """The attempts behind one value of a chart or table, whatever was chosen before."""
        self._picked = target
        self._widen.setVisible(target is not None)
        self.selection.select("all")
        for box in (self.task, self.condition, self.failure):
            box.select(None)
            box.setEnabled(target is None)

    def _unpick(self) -> None:
        self.pick(None)
        self.changed.emit()

    @property
    def wanted(self) -> review.ReviewFilter:
        boxes = {TASK.name: self.task, "condition": self.condition, "failure": self.failure}
        where = {name: box.value for name, box in boxes.items() if box.value is not None}
        picked = self._picked.trials if self._picked else ()
        return review.ReviewFilter(self.selection.value, self.rater.value, where, picked)
