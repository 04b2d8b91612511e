"""A run's sessions, with notes and exclusions."""

from contextlib import suppress
from datetime import datetime
from functools import cache

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.project import session_log
from puzzlebox.core.project.runs import Run
from puzzlebox.core.project.session_log import LoggedSession
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import column, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import button, label
from puzzlebox.gui.run.exclusion_dialog import ExclusionDialog
from puzzlebox.gui.run.session_dialog import SessionDialog
from puzzlebox.models.base.errors import PuzzleboxError

HEADINGS = (
    "Session",
    "Condition",
    "Accuracy",
    "Experimenter",
    "Started",
    "Ended",
    "How it ended",
    "Notes",
)


def _local_time(stamp: str | None) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M:%S}" if stamp else ""


class SessionLog(QFrame):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.study = study
        self.run: Run | None = None
        self.sessions: list[LoggedSession] = []
        self._heading, self.table = label(role="heading", wrap=True), TextTable("Session log")
        self.table.setMinimumHeight(150)
        self._later = QTimer(self, singleShot=True, interval=900)
        self._later.timeout.connect(self._read_if_free)
        self.edit = button("Notes and exclusion…", self._edit, "pencil-outline", "quiet")
        self.exclude = button("Exclude by a rule…", self._exclude, "filter-remove-outline", "quiet")
        study.recoded.connect(self._read_afresh)
        self.table.doubleClicked.connect(guarded(self._edit))
        self.setLayout(
            column(
                row((self._heading, 1), self.exclude, self.edit),
                (self.table, 1),
                spacing=4,
                margin=12,
            )
        )

    def show_run(self, run: Run) -> None:
        if self.run is None or (run.id, run.state) != (self.run.id, self.run.state):
            self.run = run
            self._read()
        elif not self._later.isActive():  # a fast run would have it redrawn four times a second
            self._later.start()

    def _read(self) -> None:
        if not (run := self.run):
            return
        sessions = session_log.sessions(self.study.project, run.id)
        self._heading.setText(f"Session log of run {run.id}, {run.label}")
        self.edit.setEnabled(bool(sessions))
        self.exclude.setEnabled(bool(sessions))
        if sessions != self.sessions or not sessions:
            self.sessions = sessions
            headings = list(HEADINGS)
            if self._are_individuals:
                headings[2] = "Participant" if run.by_person else "Individual"
            cells = cache(lambda n: self._cells(sessions[n]))
            self.table.show_lazily(headings, len(sessions), cells)

    @property
    def _are_individuals(self) -> bool:
        return bool(self.run and self.run.by_person) or any(one.individual for one in self.sessions)

    def _read_afresh(self) -> None:
        self.sessions = []
        self._read()

    def _read_if_free(self) -> None:
        with suppress(PuzzleboxError), self.study.project.glance() as free:  # the study reports it
            if free:
                self._read()
            else:
                self._later.start()

    def _cells(self, session: LoggedSession) -> list[object]:
        """An individual is named in place of a score, which a participant might see."""
        accuracy = (
            session_log.accuracy(self.study.project, session.id) if session.end_reason else None
        )
        score = None if accuracy is None else decimal(accuracy)
        reason = session.excluded_because
        notes = f"Excluded: {reason}. {session.notes}" if reason is not None else session.notes
        times = _local_time(session.started_at), _local_time(session.ended_at)
        return [
            session.number,
            session.condition,
            session.individual if self._are_individuals else score,
            session.experimenter,
            *times,
            session.ending,
            notes,
        ]

    def _exclude(self) -> None:
        """One rule is for every subject of the experiment."""
        if own := self.run:
            fellows = [
                run
                for run in self.study.runs
                if (run.experiment, run.pilot) == (own.experiment, own.pilot)
            ]
            ExclusionDialog(self, self.study, fellows).open()

    def _edit(self) -> None:
        SessionDialog(self, self.study, self.sessions[max(self.table.current_row, 0)]).open()
