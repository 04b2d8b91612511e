"""What a subject has done in this study."""

from PySide6.QtWidgets import QFrame

from puzzlebox.core.project import trials
from puzzlebox.core.project.runs import Run
from puzzlebox.gui.common.layouts import STRETCH, column, row
from puzzlebox.gui.common.run_states import state_name
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import button, label

HEADINGS = ("Run", "Experiment", "Sessions per condition", "Trials so far", "State")


class History(QFrame):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._study = study
        self._runs: list[Run] = []
        self._about = label(role="help", wrap=True)
        self.table = TextTable("Its runs")
        self.table.setMinimumHeight(140)
        self.table.doubleClicked.connect(
            lambda at: study.reveal.emit("Run", self._runs[at.row()].id)
        )
        use = button("Use it in an experiment", lambda: study.reveal.emit("Experiments", None))
        heading = row((label("Its runs in this study", "heading"), 1), use)
        self.setLayout(column(heading, self._about, (self.table, 100), STRETCH, margin=16))

    def show_subject(self, name: str) -> None:
        self._runs = own = [run for run in self._study.runs if run.subject == name]
        self._about.setText(
            "Double-click a run to open it."
            if own
            else "It has none yet. In an experiment, tick it on the Subjects page and press Run."
        )

        def cells(run: Run) -> list[object]:
            done = trials.count(self._study.project, run.id)
            return [run.id, run.experiment, run.sessions, f"{done:,}", state_name(run)]

        self.table.setVisible(bool(own))
        self.table.show_rows(HEADINGS, list(map(cells, own)))
