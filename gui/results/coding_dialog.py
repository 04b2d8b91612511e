"""A person reads the replies that the rules could not, blind to the subject and the right answer."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from puzzlebox.core.project import codings, trials
from puzzlebox.gui.common.options import OptionButtons
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Dialog, button, label, named


class CodingDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, ids: Sequence[int]) -> None:
        super().__init__(parent, "Code unreadable replies", 680, 480)
        self.study, self.ids, self.index = study, ids, 0
        self.place, self.options = label(role="heading"), OptionButtons(self._code)
        self.reply = named(QPlainTextEdit(readOnly=True), "The reply")
        self.reply.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.none = button("0    It chooses none", partial(self._code, None))
        QShortcut(QKeySequence("0"), self, autoRepeat=False).activated.connect(self.none.click)
        self.back = button("Undo the last", self._back, "undo")
        about = (
            "Which option does the reply choose? The feedback that the subject got is not changed."
        )
        self.lay_out(
            self.place,
            label(about, "muted", True),
            (self.reply, 1),
            self.options,
            self.none,
            buttons=[self.back, None],
            close="Close",
        )
        self.finished.connect(lambda: study.recoded.emit())
        self._show()

    def _show(self) -> None:
        left = trials.get(self.study.project, self.ids[self.index : self.index + 1])
        self.place.setText(
            f"Reply {self.index + 1:,} of {len(self.ids):,}" if left else "All coded."
        )
        self.reply.setPlainText(left[0]["reply"][:200_000] if left else "")
        self.options.offer(sorted(left[0]["options"]) if left else ())
        self.none.setEnabled(bool(left))
        self.back.setEnabled(self.index > 0)

    def _code(self, choice: str | None) -> None:
        codings.code(self.study.project, self.ids[self.index], choice)
        self.index += 1
        self._show()

    def _back(self) -> None:
        self.index -= 1
        codings.uncode(self.study.project, self.ids[self.index])
        self._show()
