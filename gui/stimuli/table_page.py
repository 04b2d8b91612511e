"""A lab's own table of trials. It is edited in a spreadsheet, and imported again."""

from PySide6.QtWidgets import QWidget

from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Row
from puzzlebox.core.publish.writers import Table, write_table
from puzzlebox.core.stimuli.sets import trials_text
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.layouts import column, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Name, button, label, more_button
from puzzlebox.models.base.units import count_text

ABOUT = (
    "The Custom trials template runs this table. Yours needs the columns prompt, options (as in "
    "dax|wug) and correct. A phase called training gets feedback, and any other column "
    "is a factor."
)


class TablePage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study, self.set_id = study, 0
        self.rows: list[Row] = []
        self.name = Name(lambda name: stimuli.rename_set(study.editor, self.set_id, name))
        self.table, self._size = TextTable("Trials"), label(wrap=True)
        self.more = more_button(
            "More actions", {"Export as a spreadsheet…": self._export, "Delete…": self._delete}
        )
        heading = row(
            (self.name, 1),
            button("Make an experiment", self._experiment, role="primary"),
            self.more,
        )
        self.setLayout(
            column(
                heading, label(ABOUT, "muted", True), self._size, (self.table, 1), margin=2 * SPACE
            )
        )

    def show_table(self, set_id: int | None, name: str) -> None:
        self.set_id = set_id or 0
        self.name.show_name(name)
        self.name.setReadOnly(set_id is None)
        self.more.menu().actions()[-1].setEnabled(set_id is not None)
        listed = stimuli.load_table(self.study.project, name)
        self._size.setText(f"{trials_text(listed)}.")
        self.rows = [
            {
                "phase": r.phase,
                "prompt": r.prompt,
                "options": " | ".join(r.options),
                "correct": r.correct,
                **dict(r.factors),
            }
            for r in listed
        ]
        self.table.show_records(self.rows)

    def _experiment(self) -> None:
        self.study.experiment_on("trials", self.name.text())

    def _export(self) -> None:
        if path := dialogs.save_file(
            self, "Export the trials", self.name.text(), {".xlsx": "Excel workbook", ".csv": "CSV"}
        ):
            with_progress(
                self,
                "Exporting",
                lambda on_progress: write_table(Table.of(self.rows), path, on_progress),
            )

    def _delete(self) -> None:
        question = (
            f"Delete “{self.name.text()}” and its {count_text(len(self.rows), 'trial')}? Runs "
            "that used it keep their own copy."
        )
        if dialogs.ask(self, question, "Delete"):
            stimuli.delete_set(self.study.editor, self.set_id)
