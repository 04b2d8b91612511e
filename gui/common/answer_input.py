"""How a person gives an answer: by a button for a choice, and otherwise by typing it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from puzzlebox.core.trials.formats import Answer, FreeText, Rating, ResponseFormat
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import column, holder, row
from puzzlebox.gui.common.options import OptionButtons
from puzzlebox.gui.common.widgets import button, label, named


class AnswerInput(QWidget):
    def __init__(self, respond: Callable[[Answer], None]) -> None:
        super().__init__()
        self._respond = respond
        self._format: ResponseFormat[Any] | None = None
        self.options = OptionButtons(self._choose)
        self.entry = named(QLineEdit(), "Your answer")
        self.entry.returnPressed.connect(guarded(self._submit))
        self._problem = label(role="help", wrap=True)
        submit = button("Give this answer", self._submit, role="primary")
        submit.setAutoDefault(False)  # or Enter would give the answer twice
        self._typing = holder(column(row((self.entry, 1), submit), self._problem))
        self.setLayout(column(self.options, self._typing))
        self.offer(None)

    def offer(self, response_format: ResponseFormat[Any] | None, sort: bool = False) -> None:
        """With `sort`, the options' order does not tell which was shown first."""
        self._format = response_format
        labels = response_format.labels if response_format else ()
        self.options.offer(sorted(labels) if sort else labels)
        self.entry.clear()
        self._problem.clear()
        self._typing.setVisible(isinstance(response_format, Rating | FreeText))
        if isinstance(response_format, Rating | FreeText):
            self.entry.setPlaceholderText(self._wanted().capitalize())
            self.entry.setFocus()

    def _wanted(self) -> str:
        if isinstance(self._format, Rating):
            return f"one number from {self._format.low} to {self._format.high}"
        return "an answer"

    def _choose(self, chosen: str) -> None:
        if self._format:
            self._respond(self._format.load(chosen))

    def _submit(self) -> None:
        if self._format is None:
            return
        answer = self._format.read(self.entry.text(), cut_off=False)
        if answer is None:
            self._problem.setText(f"Please type {self._wanted()}.")
        else:
            self._respond(answer)
