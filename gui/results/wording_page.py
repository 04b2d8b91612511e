"""The page of the export dialog on which a figure's titles and labels are reworded."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from puzzlebox.gui.common.layouts import STRETCH, clear, column, scrolled
from puzzlebox.gui.common.widgets import label, named


class WordingPage(QWidget):
    def __init__(self, change: Callable[[str, str], None]) -> None:
        super().__init__()
        self._change, self._stack = change, column(spacing=4)
        self.boxes: dict[str, QLineEdit] = {}
        about = label(
            "Type over any title or label. The marks “simulated” and “pilot” stay.", "help", True
        )
        self.setLayout(column(about, (scrolled(column(self._stack, STRETCH)), 1)))

    def show_texts(self, texts: Sequence[str], wording: Mapping[str, str]) -> None:
        if list(texts) == list(self.boxes):
            return
        clear(self._stack)
        self.boxes = {
            text: named(QLineEdit(wording.get(text, text), placeholderText=text), text)
            for text in texts
        }
        for text, box in self.boxes.items():
            box.setCursorPosition(0)
            box.editingFinished.connect(partial(self._edited, text))
            self._stack.addWidget(box)

    def _edited(self, text: str) -> None:
        if text in self.boxes:
            self._change(text, self.boxes[text].text())
