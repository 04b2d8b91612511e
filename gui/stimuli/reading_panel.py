"""A task as a model will read it."""

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from puzzlebox.core.paradigms.arc.prompts import write_task
from puzzlebox.core.paradigms.arc.settings import Arc
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.arc.task_edits import new_task
from puzzlebox.core.trials.grids.encodings import ENCODINGS, Drawn
from puzzlebox.gui.common import theme
from puzzlebox.gui.common.layouts import column
from puzzlebox.gui.common.widgets import Choice, label, named
from puzzlebox.models.protocol.content import plain_text
from puzzlebox.models.protocol.tokens import rough_tokens

TITLE = "What the model will read"


class ReadingPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._task, self._index = new_task(), 0
        as_text = {name: e.title for name, e in ENCODINGS.items() if not isinstance(e, Drawn)}
        self.encoding = Choice("Encoding", as_text)
        self.encoding.on_change(lambda: self.show_task(self._task, self._index))
        self.text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), TITLE)
        self.text.setFont(theme.fixed_font())
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.length = label(role="help", wrap=True)
        self.setLayout(column(label(TITLE, "heading"), self.encoding, (self.text, 1), self.length))

    def show_task(self, task: Task, index: int) -> None:
        """Scrolled to the pair of that number."""
        self._task, self._index = task, index
        tests_before = index - len(task.train)
        test = task.test[max(tests_before, 0)]
        text = plain_text(write_task(Arc(encoding=self.encoding.value), task, test.input))
        self.text.setPlainText(text)
        heading = f"Example {index + 1} input:" if tests_before < 0 else "Test input:"
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.text.verticalScrollBar().setValue(text.count("\n", 0, text.index(heading)))
        self.length.setText(
            f"{len(text):,} characters, about {rough_tokens(text):,} tokens, after the instructions"
        )
