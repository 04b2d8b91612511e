"""A person says which grid a reply gives."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from puzzlebox.core.analysis.review import whole_reply
from puzzlebox.core.project import codings
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.core.trials.recorded import Coder, RecordedTrial, grids_of
from puzzlebox.gui.common.layouts import card, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import Dialog, button, label, named
from puzzlebox.gui.stimuli.answer_editor import AnswerEditor


class ReadingDialog(Dialog):
    """The expected grid is left out, so that it cannot sway the reading."""

    def __init__(self, parent: QWidget, study: Study, recorded: RecordedTrial) -> None:
        super().__init__(parent, "Which grid does the reply give as its answer?", 1180, 640)
        self.study, self.recorded = study, recorded
        self.editor = AnswerEditor()
        self.editor.grids.set_transparent(False)  # a pasted grid must come out as it was written
        reply = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The reply")
        reply.setPlainText(whole_reply(recorded.response)[:200_000])
        hint = label(
            "Draw it, or copy it from the reply and paste it into the output with V.", "help"
        )
        restore = button("Use the automatic reading", self._restore)
        restore.setEnabled(self.recorded.recoded_by is Coder.PERSON)
        self.lay_out(
            (row((reply, 1), (card(self.editor, hint, margin=SPACE), 2)), 1),
            buttons=[
                restore,
                button("It gives none", partial(self._save, None)),
                button("Save", lambda: self._save(self.editor.answer()), role="primary"),
            ],
        )
        puzzle, _, answer = grids_of(self.recorded)
        self.editor.show_puzzle(puzzle.given, (), answer)

    def _save(self, grid: Grid | None) -> None:
        codings.code(self.study.project, self.recorded, grid)
        self.accept()

    def _restore(self) -> None:
        codings.uncode(self.study.project, self.recorded.id)
        self.accept()
