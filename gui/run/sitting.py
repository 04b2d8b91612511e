"""A person sits one session. Nothing on screen says what the pairs mean or how well it is going."""

import time

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from puzzlebox.core.project.runs import Run
from puzzlebox.core.running.sitting import Sitting
from puzzlebox.core.trials.formats import Answer, Choice, GridAnswer
from puzzlebox.gui.common.answer_input import AnswerInput
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import card, holder, row
from puzzlebox.gui.common.pictures import ContentView
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Dialog, button, label
from puzzlebox.gui.stimuli.answer_editor import AnswerEditor
from puzzlebox.models.protocol.content import (
    Content,
    pictures_in,
    plain_text,
    screens_of,
    stripped,
)

FEEDBACK_MS = 900
GAP_MS = 250  # after a probe, so that the next trial is seen to be a new one


class SittingDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, run: Run) -> None:
        super().__init__(parent, run.subject, 1080, 740)
        self.sitting = Sitting(study.project, run.id)
        self.session = self.sitting.session
        self._shown_at = 0.0
        # By the identity of their last parts: a screen that branches share is shown once.
        self._seen: dict[int, Content] = {}
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(guarded(self._next))
        self.text = label(role="title", wrap=True)
        self.pictures = ContentView(study.project)
        self.answer = AnswerInput(self._respond)
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.editor = AnswerEditor()
        self._hint = label(role="help")
        self.start = button("Start", self._next, role="primary")
        self.proceed = button("Continue", self._next, role="primary")
        self.submit = button(
            "This is my answer", lambda: self._respond(self.editor.answer()), role="primary"
        )
        self.lay_out(
            (card((self.text, 1), (self.pictures, 1), (self.editor, 1), self.answer, margin=24), 1),
            buttons=[self._hint, holder(row(self.start, self.proceed, self.submit))],
            close="Leave",
        )
        self.finished.connect(guarded(self._leave))
        self.finished.connect(study.poll)
        self._say(self.session.instructions if self.session else "Every session has been sat.")
        self.start.setVisible(self.session is not None)
        self.start.setFocus()

    def _say(self, text: str) -> None:
        self.text.setText(text)
        self.text.show()
        self.setFocus()  # and not on Leave, which a stray key would press
        self.answer.offer(None)
        self._hint.clear()
        for part in (self.pictures, self.editor, self.submit, self.start, self.proceed):
            part.hide()

    def _next(self) -> None:
        if self.sitting.session is not self.session:
            self._say("That is the end of the session. Thank you.")
            return
        *screens, question = screens_of(self.sitting.request.content)
        if unseen := [screen for screen in screens if id(screen[-1]) not in self._seen]:
            self._show_screen(unseen[0])
            return
        response_format = self.sitting.response_format
        if isinstance(response_format, GridAnswer):
            self._say("")
            self.text.hide()
            self.editor.show()
            self.submit.show()
            self.editor.show_puzzle(response_format.given, response_format.examples)
        else:
            self._show(question)
            self.answer.offer(response_format)
        if isinstance(response_format, Choice):
            self._hint.setText("Click, or press the option's number or letter, or an arrow key.")
        self._settle()
        self._shown_at = time.perf_counter()

    def _show(self, content: Content) -> None:
        self._say("" if pictures_in(content) else plain_text(content))
        if pictures_in(content):
            self.text.hide()
            self.pictures.show()
            self.pictures.show_content(content)

    def _settle(self) -> None:
        """So that drawing the trial is no part of the response time."""
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.repaint()

    def _show_screen(self, screen: Content) -> None:
        self._seen[id(screen[-1])] = screen
        self._show(stripped(screen))
        self._hint.setText("Click Continue, or press the space bar.")
        self.proceed.show()
        self.proceed.setFocus()

    def _respond(self, answer: Answer) -> None:
        feedback = self.sitting.respond(answer, time.perf_counter() - self._shown_at)
        self._say(feedback)
        self._pause.start(FEEDBACK_MS if feedback else GAP_MS)

    def _leave(self) -> None:
        self._pause.stop()
        self.sitting.close()
