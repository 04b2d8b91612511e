"""A person reads the replies that the rules could not, blind to the subject and the right answer."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from puzzlebox.core.project import codings, trials
from puzzlebox.core.trials.formats import Answer
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.gui.common.answer_input import AnswerInput
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Dialog, button, label, named


class CodingDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, ids: Sequence[int]) -> None:
        super().__init__(parent, "Code unreadable replies", 680, 480)
        self.study = study
        self.ids = ids
        self.index = 0
        self.recorded: RecordedTrial | None = None
        self.place = label(role="heading")
        self.answer = AnswerInput(self._code)
        self.reply = named(QPlainTextEdit(readOnly=True), "The reply")
        self.reply.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.none = button("0    It gives none", partial(self._code, None))
        QShortcut(QKeySequence("0"), self, autoRepeat=False).activated.connect(self.none.click)
        self.back = button("Undo the last", self._back, "undo")
        about = (
            "Which answer does the reply give? The feedback that the subject got is not changed."
        )
        self.lay_out(
            self.place,
            label(about, "muted", True),
            (self.reply, 1),
            self.answer,
            self.none,
            buttons=[self.back, None],
            close="Close",
        )
        self.finished.connect(lambda: study.recoded.emit())
        self._show()

    def _show(self) -> None:
        is_done = self.index == len(self.ids)
        self.recorded = None if is_done else trials.get(self.study.project, self.ids[self.index])
        if self.recorded:
            self.place.setText(f"Reply {self.index + 1:,} of {len(self.ids):,}")
            self.reply.setPlainText(self.recorded.response.reply[:200_000])
            self.answer.offer(self.recorded.trial.response_format, sort=True)
        else:
            self.place.setText("All coded.")
            self.reply.clear()
            self.answer.offer(None)
        self.none.setEnabled(self.recorded is not None)
        self.back.setEnabled(self.index > 0)

    def _code(self, answer: Answer | None) -> None:
        assert self.recorded is not None
        codings.code(self.study.project, self.recorded, answer)
        self.index += 1
        self._show()

    def _back(self) -> None:
        self.index -= 1
        codings.uncode(self.study.project, self.ids[self.index])
        self._show()
