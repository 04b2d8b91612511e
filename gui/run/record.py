"""What a run really was: its frozen design, its subject, and each launch."""

from PySide6.QtWidgets import QWidget

from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.record import run_record
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import Dialog


class RecordDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, run: Run) -> None:
        super().__init__(parent, f"Run {run.id}: what was run", 860, 620)
        self.table = TextTable("What was run", wraps=True)
        self.table.show_rows(["Part", "Fact", "Value"], run_record(study.project, run))
        self.lay_out((self.table, 1), close="Close")
