"""Before a sitting: the experimenter says who is to sit, and deals with sessions that were left."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from puzzlebox.core.project import runs
from puzzlebox.core.project.runs import Run
from puzzlebox.core.project.session_log import LoggedSession
from puzzlebox.core.running import seats
from puzzlebox.core.running.sitting import Sitting
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, clear, column, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Dialog, button, label, named
from puzzlebox.gui.run.sitting import SittingDialog
from puzzlebox.models.base.errors import PuzzleboxError

ABOUT = (
    "Use a code, and not a name, since it is saved with the data. The session then fills the screen, "
    "and you can hand the computer over."
)
MOST_LISTED = 8


class ParticipantDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, run: Run) -> None:
        super().__init__(parent, "Test a participant", 540, 320)
        self.study = study
        self.run = runs.get(study.project, run.id)  # which may just have been given more sessions
        self.code = named(QLineEdit(placeholderText="Such as P01"), "Participant code")
        self.takes_uncoded = QCheckBox("This person began the session that has no code")
        self._seat, self._left = label(wrap=True), column(spacing=0)
        self.begin = button("Begin", self._begin, "play", "primary")
        self.code.textChanged.connect(guarded(self._show_seat))
        self.takes_uncoded.toggled.connect(guarded(self._show_seat))
        self.lay_out(
            column(label("Participant code"), self.code, label(ABOUT, "help", True), spacing=4),
            self.takes_uncoded,
            self._seat,
            self._left,
            STRETCH,
            buttons=[self.begin],
        )
        self._show_left_open()

    @property
    def _who(self) -> tuple[str, bool]:
        return " ".join(self.code.text().split()), self.takes_uncoded.isChecked()

    def _title(self, condition: str, number: int) -> str:
        return f"session {number}" + (f" of “{condition}”" if len(self.run.plan) > 1 else "")

    def _show_seat(self) -> None:
        try:
            seat = seats.seat_for(self.study.project, self.run, *self._who)
        except PuzzleboxError as error:
            self._seat.setText(str(error) if self._who[0] else "")
            self.begin.setEnabled(False)
            return
        verb = "carry on in" if seat.is_resumed else "begin"
        self._seat.setText(
            f"This participant will {verb} {self._title(seat.condition, seat.number)}."
        )
        self.begin.setEnabled(True)

    def _show_left_open(self) -> None:
        left = seats.left_open(self.study.project, self.run.id)
        if all(one.individual for one in left):
            self.takes_uncoded.setChecked(False)
            self.takes_uncoded.hide()
        clear(self._left)
        if left:
            self._left.addWidget(label("Left unfinished", "heading"))
        for one in left[:MOST_LISTED]:
            text = f"{one.individual or 'No code'}, in {self._title(one.condition, one.number)}"
            close = button("Close it…", partial(self._close, one), role="quiet")
            self._left.addLayout(row((label(text, wrap=True), 1), close))
        if more := len(left[MOST_LISTED:]):
            self._left.addWidget(label(f"The session log lists {more:,} more.", "help"))
        self._show_seat()

    def _close(self, session: LoggedSession) -> None:
        question = "Close this session for good? Its trials are kept, but it counts as unfinished."
        if dialogs.ask(self, question, "Close it"):
            seats.close_session(self.study.project, self.run.id, session.id)
            self.study.poll()
            self._show_left_open()

    def _begin(self) -> None:
        begun = Sitting(self.study.project, self.run.id, *self._who)
        self.accept()
        try:
            SittingDialog(self.parentWidget() or self, self.study, begun).showFullScreen()
        except Exception:
            begun.close()
            raise
