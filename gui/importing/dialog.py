"""The preview of an import: what the file was taken to be, and what it would add."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from puzzlebox.core.imports import columns, phases
from puzzlebox.core.imports.batches import Batch
from puzzlebox.core.imports.interview import Field, Grid, Interview, Place, Ready, Saved
from puzzlebox.core.project.editing import Editor, Step
from puzzlebox.core.project.file import Project
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row, scrolled
from puzzlebox.gui.common.study import EDITED_IN, Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Bar, Choice, Dialog, Notice, button, label, named
from puzzlebox.gui.importing import memory
from puzzlebox.gui.importing.fields import FieldRow, FileView
from puzzlebox.models.base.errors import CancelledError, PuzzleboxError
from puzzlebox.models.base.progress import OnProgress

RECALLED = "Your choices for the last file with these headings have been made again."
MOST_NOTES = 1000


class Preview(NamedTuple):
    interview: Interview
    ready: Ready | None
    problem: str = ""


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, batch: Batch) -> None:
        super().__init__(parent, f"Import {batch.name}", 1080, 700)
        self.study, self.batch = study, batch
        self.answers: dict[str, str] = {}
        self.shown = Preview(Interview(), None)
        self._recalled: bool | None = None  # until the file's headings are known
        self._answered = ""  # the key of the field that was last changed
        self._latest = Latest[Preview](self, self._show, on_refusal(self._refuse))
        self.file_fields = FieldRow(self._answer)
        self.task_fields = FieldRow(self._answer)
        self.word_fields = FieldRow(self._answer)
        self.file = FileView(self._answer)
        self.result_table = TextTable("What will be imported")
        self.summary = label(role="heading", wrap=True)
        self.notes = label(role="muted", wrap=True)
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.questions, self.warnings, self.problem = Notice(), Notice(), Notice("problem")
        self.name = named(QLineEdit(), "Name")
        self.name.setMinimumWidth(280)
        self._busy = Bar()
        self._busy.setFixedWidth(120)
        self._busy.show_share(0, 0)
        self.add = button("Import", self._import, role="primary")
        self._file_part = holder(
            column(label("The file, with what each column means", "heading"), self.file, spacing=4)
        )
        findings = column(
            self.task_fields,
            self.word_fields,
            self.summary,
            self.warnings,
            self.notes,
            STRETCH,
        )
        result = column(label("What will be imported", "heading"), self.result_table, spacing=4)
        self.lay_out(
            self.file_fields,
            (self._file_part, 4),
            (row((scrolled(findings), 3), (result, 2), spacing=16), 5),
            self.questions,
            self.problem,
            buttons=[label("Name"), self.name, self._busy, self.add],
        )
        self._read()

    def _read(self) -> None:
        answers, batch = dict(self.answers), self.batch

        def work(project: Project, on_progress: OnProgress) -> Preview:
            interview = Interview(answers, on_progress=on_progress)
            try:
                return Preview(interview, batch.preview(project, interview))
            except CancelledError:
                raise
            except PuzzleboxError as error:
                return Preview(interview, None, str(error))

        self.add.setEnabled(False)
        self._busy.show()
        self._latest.start(self.study.elsewhere(work))

    def _answer(self, field: Field, value: str) -> None:
        if field.key == "kind":  # each kind has meanings of its own
            self.answers = {
                key: given
                for key, given in self.answers.items()
                if not key.startswith((columns.KEY, phases.KEY))
            }
        if field.place is Place.COLUMN:  # the others stay as they are shown
            for other in self._fields(Place.COLUMN):
                if (shown := self.answers.get(other.key, other.value)) is None:
                    continue
                is_displaced = shown == value and value not in columns.SHARED
                self.answers[other.key] = columns.UNUSED if is_displaced else shown
        self.answers[field.key] = value
        self._answered = field.key
        self._read()

    def _fields(self, place: Place) -> list[Field]:
        return [field for field in self.shown.interview.fields if field.place is place]

    def _refuse(self, reason: str) -> None:
        self._show(Preview(Interview(), None, reason))

    def _show(self, preview: Preview) -> None:
        interview, ready, problem = preview
        if self._recalled is None and interview.headings:
            earlier = memory.recall(interview.headings)
            self._recalled = bool(earlier)
            if earlier:
                self.answers = earlier | self.answers
                self._read()
                return
        self.shown = preview
        self._show_fields()
        self.summary.setText(ready.summary if ready and not interview.questions else "")
        self.result_table.show_rows(*(ready.result if ready else Grid()))
        self.questions.say(*(question.text for question in interview.questions[:2]))
        self.problem.say(problem)
        self.warnings.say(*interview.warnings[:4])
        notes = [*interview.warnings[4:], *interview.notes, *([RECALLED] if self._recalled else [])]
        self.notes.setText("\n".join(notes[:MOST_NOTES]))
        if ready and not self.name.isModified():
            self.name.setText(ready.name)
        self._busy.hide()
        self.add.setEnabled(bool(ready) and not interview.questions)

    def _show_fields(self) -> None:
        cells = self.shown.interview.cells
        self.file_fields.show_fields(self._fields(Place.FILE))
        self.task_fields.show_fields(self._fields(Place.TASK))
        self.word_fields.show_fields(self._fields(Place.WORD), "“{}” means")
        self.file.show_file(cells, self._fields(Place.COLUMN))
        self._file_part.setVisible(bool(cells.headings))
        if self._answered and (boxes := self.findChildren(Choice, self._answered)):
            boxes[-1].setFocus()

    def _import(self) -> None:
        ready, name = self.shown.ready, self.name.text().strip()
        assert ready

        def work(project: Project, on_progress: OnProgress) -> tuple[Saved, Sequence[Step]]:
            editor = Editor(project)
            return ready.save(editor, name or ready.name, on_progress), editor.done

        saved, steps = with_progress(self, "Importing", self.study.elsewhere(work))
        for step in steps:
            self.study.editor.remember(step)
        memory.remember(self.shown.interview.headings, self.answers)
        self.study.poll()
        if saved.table == "runs":
            self.study.reveal.emit("Results", saved.id)
        else:
            self.study.reveal.emit(EDITED_IN[saved.table], (saved.table, saved.id))
        if saved.warnings:
            text = "\n\n".join([" ".join(saved.lines), *saved.warnings[:3]])
            details = "\n".join(saved.warnings) if saved.warnings[3:] else ""
            dialogs.tell(self.parentWidget(), text, details)
        self.accept()
