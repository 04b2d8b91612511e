"""A short chat with a subject, to see that it works and how fast."""

from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.gui.common.background import Job, on_refusal
from puzzlebox.gui.common.layouts import card
from puzzlebox.gui.common.transcript import Transcript
from puzzlebox.gui.common.widgets import Bar, Dialog, Notice, button, label, named
from puzzlebox.models.base.units import count_text
from puzzlebox.models.helper.process import Helper
from puzzlebox.models.protocol.answer_format import ANY_TEXT
from puzzlebox.models.protocol.content import text_content
from puzzlebox.models.protocol.history import NO_HISTORY, Exchange
from puzzlebox.models.protocol.request import Request
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.protocol.response import Response


class TestChat(Dialog):
    __test__ = False  # for pytest, which collects by name

    def __init__(self, parent: QWidget, subject: SubjectEntry) -> None:
        super().__init__(parent, f"Test {subject.name}", 640, 540)
        self.subject, self.helper = subject, Helper()
        self.history = NO_HISTORY
        self.transcript = Transcript("The chat")
        self.speed = label("Nothing said here is recorded.", "muted", True)
        self.entry = named(QLineEdit("Which is bigger, a whale or a mouse?"), "Your message")
        self.bar, self.problem = Bar(), Notice("problem")
        self.bar.show_share(0, 0)
        self.send = button("Send", self._send, "send", "primary")
        self.lay_out(
            (card(self.transcript), 1),
            self.bar,
            self.problem,
            self.speed,
            self.entry,
            buttons=[self.send],
            close="Close",
        )
        self.bar.hide()
        self.entry.setFocus()
        self.finished.connect(lambda: self.helper.close())

    def _request(self, prompt: str) -> Request:
        responding = Responding(responses="free", max_tokens=128)
        return Request("", self.history, text_content(prompt), ANY_TEXT, 1, responding)

    def _send(self) -> None:
        if not (prompt := self.entry.text().strip()):
            return
        if not self.helper.alive:
            self.helper.close()
            self.helper = Helper()
        helper, spec, request = self.helper, self.subject.spec, self._request(prompt)
        self.transcript.show_messages(request.messages())
        self._set_busy(True)
        Job(
            self,
            lambda on_progress: helper.ask("chat", spec, request, on_progress=on_progress),
            lambda r: self._show(prompt, *r),
            on_refusal(self._refuse),
        )

    def _set_busy(self, busy: bool) -> None:
        self.bar.setVisible(busy)
        self.send.setEnabled(not busy)
        self.problem.say()

    def _show(self, prompt: str, response: Response, conditions: dict[str, Any]) -> None:
        self._set_busy(False)
        self.entry.clear()
        self.history = self.history.followed_by(Exchange(text_content(prompt), response.text))
        self.transcript.show_messages(self._request("").messages()[:-1])
        self.transcript.moveCursor(self.transcript.textCursor().MoveOperation.End)
        facts = f"Replied in {response.seconds:.1f} s"
        if response.reply_tokens:
            facts += (
                f": {count_text(response.reply_tokens, 'token')}, "
                f"{response.reply_tokens / response.seconds:.0f} a second"
            )
        layers = ", ".join(
            f"{count} on {device}" for device, count in conditions.get("layers", {}).items()
        )
        ending = (
            ""
            if response.stop == "end"
            else f" The reply ended as: {response.stop.replace('_', ' ')}."
        )
        self.speed.setText(f"{facts}.{f' Layers: {layers}.' if layers else ''}{ending}")

    def _refuse(self, reason: str) -> None:
        self._set_busy(False)
        self.problem.say(reason)
