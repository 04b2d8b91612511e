"""A session's notes, and its exclusion."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from puzzlebox.core.project import session_log
from puzzlebox.core.project.session_log import LoggedSession
from puzzlebox.gui.common.layouts import column
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Dialog, button, label, named


class SessionDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, session: LoggedSession) -> None:
        super().__init__(parent, f"Session {session.number}, {session.condition}", 480)
        self.study, self.session = study, session
        self.experimenter = named(QLineEdit(session.experimenter), "Experimenter")
        self.notes = named(QPlainTextEdit(tabChangesFocus=True), "Notes")
        self.notes.setPlainText(session.notes)
        excluded = session.excluded_because is not None
        self.exclude = QCheckBox("Exclude this session from the results")
        self.exclude.setChecked(excluded)
        self.reason = QLineEdit(session.excluded_because or "", placeholderText="Reason")
        self.reason.setEnabled(excluded)
        self.exclude.toggled.connect(self.reason.setEnabled)
        self.lay_out(
            column(label("Experimenter"), self.experimenter, spacing=4),
            column(label("Notes"), self.notes, spacing=4),
            column(
                self.exclude,
                self.reason,
                label("Its trials stay in the file and in exports, marked.", "help"),
                spacing=4,
            ),
            buttons=[button("Save", self._save, role="primary")],
        )

    def _save(self) -> None:
        reason = self.reason.text() if self.exclude.isChecked() else None
        written = self.experimenter.text(), self.notes.toPlainText(), reason
        session_log.annotate(self.study.project, self.session.id, *written)
        self.study.recoded.emit()
        self.accept()
