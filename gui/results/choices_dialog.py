"""Import animals' or people's choices: say which column holds what, and see the result."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from puzzlebox.core.imports import choices
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.records import Records
from puzzlebox.core.trials.recorded import Record
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.layouts import row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Choice, Dialog, Notice, button, captioned, label, named
from puzzlebox.models.base.progress import OnProgress, Progress

PARTS = {
    "individual": "Individual",
    "pair": "Pair, or left item",
    "second": "Right item",
    "choice": "Item chosen",
    "phase": "Phase",
}
ABOUT = (
    "Items are numbers or letters that give their ranks. A phase called test or probe marks a probe, "
    "as does a trial number from 0 on where training is negative; with no phase, any "
    "non-adjacent pair is one."
)
Individuals = dict[str, list[Record]]


class ChoicesDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, path: Path, records: Records) -> None:
        super().__init__(parent, f"Import {path.name}", 940, 620)
        self.study, self.path, self.records = study, path, records
        self.individuals: Individuals = {}
        self._latest = Latest[Individuals](self, self._show, on_refusal(self._refuse))
        guess = choices.guess_columns(records)
        names = {"": "None", **{n: n for n in records.columns}}
        self.pickers = {part: Choice(title, names) for part, title in PARTS.items()}
        for part, picker in self.pickers.items():
            picker.select(getattr(guess, part))
            picker.on_change(self._read)
        self.name = named(QLineEdit(path.stem), "Name of the subject")
        self.highest = QCheckBox("1 or A always wins")
        self.rewarded = QCheckBox("Probes were rewarded")
        self.highest.setChecked(True)
        for box in (self.highest, self.rewarded):
            box.toggled.connect(self._read)
        table = TextTable("The file")
        table.show_records([values for _, values in records.rows[:200]])
        self.outcome, self.problem = Notice("info"), Notice("problem")
        self.add = button("Import", self._import, role="primary")
        self.lay_out(
            captioned(*self.pickers.values()),
            label(ABOUT, "help", True),
            row(label("Subject"), (self.name, 1), self.highest, self.rewarded, spacing=16),
            (table, 1),
            self.outcome,
            self.problem,
            buttons=[self.add],
        )
        self._read()

    def _read(self) -> None:
        chosen = {part: picker.value for part, picker in self.pickers.items()}
        columns = choices.Columns(
            **chosen,
            highest_first=self.highest.isChecked(),
            probes_rewarded=self.rewarded.isChecked(),
        )
        self.add.setEnabled(False)
        self._latest.start(lambda _: choices.read_choices(self.records, columns))

    def _show(self, individuals: Individuals) -> None:
        self.individuals = individuals
        self.outcome.say(choices.describe(individuals))
        self.problem.say()
        self.add.setEnabled(True)

    def _refuse(self, reason: str) -> None:
        self.outcome.say()
        self.problem.say(reason)

    def _import(self) -> None:
        given = self.path, self.name.text(), self.individuals

        def work(project: Project, on_progress: OnProgress) -> int:
            with project.writing():
                run_id = choices.import_choices(project, *given)
                on_progress(Progress("Saving"))  # the last moment at which Cancel can take it back
            return run_id

        run_id = with_progress(self, "Importing", self.study.elsewhere(work))
        self.study.poll()
        self.study.reveal.emit("Results", run_id)
        self.accept()
