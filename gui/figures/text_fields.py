"""Fields for typing over a figure's texts."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QLineEdit, QWidget

from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.forms.fields import is_undo
from puzzlebox.gui.common.layouts import clear, column, row
from puzzlebox.gui.common.widgets import icon_button, label

LONGEST = 2000


class Entry(QLineEdit):
    """It saves when it is left, and leaves Undo to the study unless something is being typed."""

    def __init__(self, name: str, save: Callable[[str], object]) -> None:
        super().__init__(maxLength=LONGEST)
        self.setAccessibleName(name)
        self._save = save
        self.editingFinished.connect(guarded(self._finish))
        self.installEventFilter(self)

    def show_text(self, text: str) -> None:
        if not (self.hasFocus() and self.isModified()) and self.text() != text:
            self.setText(text)
            self.setCursorPosition(0)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._save(self.text())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return is_undo(event) and not self.isModified()


class TextFields(QWidget):
    def __init__(self, save: Callable[[str, str | None], object]) -> None:
        """`save` is given a slot and its text, or None for the usual one."""
        super().__init__()
        self._save, self._stack = save, column(spacing=4)
        self.entries: dict[str, Entry] = {}
        self._slots: Mapping[str, tuple[str, str]] = {}
        self.setLayout(self._stack)

    def show_texts(self, slots: Mapping[str, tuple[str, str]], texts: Mapping[str, str]) -> None:
        """`slots` have what each text is, and its usual wording."""
        if list(slots) != list(self._slots):
            clear(self._stack)
            self.entries = {
                slot: Entry(what, partial(self._edit, slot)) for slot, (what, _) in slots.items()
            }
            for slot, entry in self.entries.items():
                what = slots[slot][0]
                reset = icon_button(f"Reset: {what}", "restore", partial(self._edit, slot, None))
                self._stack.addWidget(label(what, "help"))
                self._stack.addLayout(row((entry, 1), reset, spacing=0))
        self._slots = dict(slots)
        for slot, entry in self.entries.items():
            entry.show_text(texts.get(slot, slots[slot][1]))

    def _edit(self, slot: str, text: str | None) -> None:
        self._save(slot, None if text == self._slots[slot][1] else text)
