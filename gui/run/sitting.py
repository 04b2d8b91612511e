"""A person sits one session. Nothing on screen says what the pairs mean or how well it is going."""

import time
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from puzzlebox.core.running.sitting import Sitting
from puzzlebox.core.trials.formats import Answer, Choice, GridAnswer
from puzzlebox.gui.common.answer_input import AnswerInput
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, card, column, holder, row
from puzzlebox.gui.common.pictures import ContentView
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import Dialog, button, label
from puzzlebox.gui.stimuli.answer_editor import AnswerEditor
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.content import (
    Content,
    pictures_in,
    plain_text,
    screens_of,
    stripped,
)

FEEDBACK_MS = 900
HEARTBEAT_MS = 30_000
GAP_MS = 250  # after a probe, so that the next trial is seen to be a new one
LEFT = "Thank you. Please tell the experimenter that you have stopped."
LEAVING = (
    "Do you want to leave?\n\nIf you stop for now, you can come back and carry on. If you withdraw, "
    "you take no further part. Your answers so far stay saved; if you do not want them used, "
    "please tell the experimenter."
)


def _choice_hint(choice: Choice) -> str:
    if len(choice.options) == 2:
        return "Click an option, or press its key or an arrow key."
    return "Click an option."


class SittingDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, sitting: Sitting) -> None:
        screen = parent.screen().size()
        super().__init__(parent, "Puzzlebox", screen.width(), screen.height())
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self.sitting = sitting
        self._shown_at = 0.0
        self._timed = 0  # the number of the trial whose clock is running
        self._screen: Content = ()  # that waits for Continue
        self._is_under_way = False
        self._withdraws = False
        self._puzzle: GridAnswer | None = None  # that the editor has
        # By the identity of their last parts: a screen that branches share is shown once.
        self._seen: dict[int, Content] = {}
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(guarded(self._next))
        self._heartbeat = QTimer(self, interval=HEARTBEAT_MS)
        self._heartbeat.timeout.connect(self._keep_claim)
        self._heartbeat.start()
        self.text = label(role="title", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.pictures = ContentView(study.project)
        self.answer = AnswerInput(self._respond)
        self.answer.setProperty("role", "answers")
        self.editor = AnswerEditor()
        self.counter = label(role="muted")
        self._hint = label(role="help")
        self.start = button("Start", self._next, role="primary")
        self.proceed = button("Continue", self._pass_screen, role="primary")
        self.submit = button(
            "This is my answer", lambda: self._respond(self.editor.answer()), role="primary"
        )
        self.leave = button("Leave…", self.reject, role="quiet")
        self.finish = button("Close", self.accept)
        self._leaving = holder(
            row(
                STRETCH,
                button("Carry on", self._next, role="primary"),
                button("Stop for now", partial(self._say_goodbye, LEFT)),
                button("Withdraw from the study", self._withdraw),
                STRETCH,
            )
        )
        parts = (self.text, 1), (self.pictures, 1), (self.editor, 1), self.answer, self._leaving
        buttons = self.start, self.proceed, self.submit, self.finish
        self.setLayout(
            column(
                (card(*parts, margin=24), 1),
                row(self.leave, self.counter, STRETCH, self._hint, *buttons, spacing=16),
                margin=2 * SPACE,
            )
        )
        self.finished.connect(guarded(self._end))
        self.finished.connect(study.poll)
        self._say(sitting.session.instructions)
        self.start.show()
        self.start.setFocus()

    def reject(self) -> None:
        """Escape and the window's own button come here too."""
        if not self._is_under_way:
            self.accept()
            return
        self._pause.stop()
        self._say(LEAVING)
        self._leaving.show()
        self.counter.clear()

    def _withdraw(self) -> None:
        self._withdraws = True
        self._say_goodbye(LEFT)

    def _say_goodbye(self, text: str) -> None:
        """The experimenter's window, which names the conditions, stays covered until Close."""
        self._is_under_way = False
        self._say(text)
        self.counter.clear()
        self.leave.hide()
        self.finish.show()

    def _say(self, text: str) -> None:
        self.text.setText(text)
        self.text.show()
        self.setFocus()  # and not on Leave, which a stray key would press
        self.answer.offer(None)
        self._hint.clear()
        buttons = self.submit, self.start, self.proceed, self.finish, self._leaving
        for part in (self.pictures, self.editor, *buttons):
            part.hide()

    def _next(self) -> None:
        if self.sitting.session.ended:
            self._say_goodbye(self.sitting.spec.closing)
            return
        self._is_under_way = True
        self.counter.setText(self._place() if self.sitting.spec.counter else "")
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
            if response_format != self._puzzle:  # for another attempt, the last one stays
                self._puzzle = response_format
                self.editor.show_puzzle(response_format.given, response_format.examples)
        else:
            self._show(question)
            self.answer.offer(response_format)
        if isinstance(response_format, Choice):
            self._hint.setText(_choice_hint(response_format))
        self._settle()
        if self._timed != self.sitting.number:  # and not again after thinking of leaving
            self._timed = self.sitting.number
            self._shown_at = time.perf_counter()

    def _place(self) -> str:
        number, total = self.sitting.number, self.sitting.total
        place = f"Trial {number:,}" + (f" of {total:,}" if total else "")
        attempt = self.sitting.trial.variables.get("attempt", 1)
        return place if attempt == 1 else f"{place}: attempt {attempt} at this puzzle"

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
        self._screen = screen
        self._show(stripped(screen))
        self._hint.setText("Click Continue, or press the space bar.")
        self.proceed.show()
        self.proceed.setFocus()

    def _pass_screen(self) -> None:
        self._seen[id(self._screen[-1])] = self._screen
        self._next()

    def _keep_claim(self) -> None:
        with suppress(PuzzleboxError):  # the next answer will report it
            self.sitting.keep_claim()

    def _respond(self, answer: Answer) -> None:
        feedback = self.sitting.respond(answer, time.perf_counter() - self._shown_at)
        self._say(feedback)
        self._pause.start(FEEDBACK_MS if feedback else GAP_MS)

    def _end(self) -> None:
        self._pause.stop()
        self._heartbeat.stop()
        self.sitting.close(self._withdraws)
