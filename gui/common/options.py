"""A row of large buttons, one for each option, which the number keys press too."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import clear, row
from puzzlebox.gui.common.widgets import button, named


class OptionButtons(QWidget):
    def __init__(self, choose: Callable[[str], None]) -> None:
        super().__init__()
        self._choose, self._options = choose, list[str]()
        self._row = row(spacing=16)
        self.setLayout(self._row)
        keys = {str(n + 1): n for n in range(9)} | {"Left": 0, "Right": -1}
        for key, index in keys.items():
            shortcut = QShortcut(QKeySequence(key), self, autoRepeat=False)
            shortcut.activated.connect(guarded(partial(self._press, index)))

    def offer(self, options: Sequence[str]) -> None:
        clear(self._row)
        self._options = list(options)
        for index, option in enumerate(options):
            one = named(
                button(f"{index + 1}    {option[:40]}", partial(self._press, index)), option
            )
            one.setMinimumHeight(52)
            one.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a lit button would suggest an answer
            self._row.addWidget(one, 1)

    def _press(self, index: int) -> None:
        if index < len(self._options):
            self._choose(self._options[index])
