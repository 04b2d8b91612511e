"""A row of large buttons, one for each option, which keys press too."""

from collections.abc import Callable, Sequence
from functools import partial
from string import ascii_uppercase

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QGridLayout, QWidget

from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import clear
from puzzlebox.gui.common.widgets import button, named

KEYS = 9
ACROSS = 7


class OptionButtons(QWidget):
    def __init__(self, choose: Callable[[str], None]) -> None:
        super().__init__()
        self._choose, self._options = choose, list[str]()
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(16)
        self.setLayout(self._grid)
        keys = {str(n + 1): partial(self._press_key, n) for n in range(KEYS)}
        keys |= {letter: partial(self._press_letter, letter) for letter in ascii_uppercase}
        keys |= {"Left": partial(self._press, 0), "Right": partial(self._press, -1)}
        for key, press in keys.items():
            shortcut = QShortcut(QKeySequence(key), self, autoRepeat=False, enabled=False)
            shortcut.activated.connect(guarded(press))

    @property
    def _are_numbers(self) -> bool:
        return all(option.lstrip("-").isdigit() for option in self._options)

    @property
    def _are_letters(self) -> bool:
        return set(self._options) <= set(ascii_uppercase)

    def offer(self, options: Sequence[str]) -> None:
        clear(self._grid)
        self._options = list(options)
        for shortcut in self.findChildren(QShortcut):  # or they would take the grid editor's keys
            key = shortcut.key().toString()
            is_a_letter = len(key) == 1 and key in ascii_uppercase
            shortcut.setEnabled(bool(options) and (self._are_letters or not is_a_letter))
        for index, option in enumerate(options):
            has_a_key = index < KEYS and not (self._are_numbers or self._are_letters)
            text = f"{index + 1}    {option[:40]}" if has_a_key else option[:40]
            one = named(button(text, partial(self._press, index)), option)
            one.setMinimumHeight(52)
            one.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a lit button would suggest an answer
            self._grid.addWidget(one, *divmod(index, ACROSS))

    def _press_key(self, index: int) -> None:
        """Where the options are numbers themselves, a key gives its own number."""
        if self._are_numbers:
            number = str(index + 1)
            index = self._options.index(number) if number in self._options else len(self._options)
        self._press(index)

    def _press_letter(self, letter: str) -> None:
        if self._are_letters and letter in self._options:
            self._choose(letter)

    def _press(self, index: int) -> None:
        if self._options and index < len(self._options):
            self._choose(self._options[index])
