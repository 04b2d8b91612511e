"""Choosing, adding, moving and removing the parts of a design, such as its phases."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QWidget

from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import STRETCH, clear, column, row
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import button, icon_button, no_mnemonic, plain_tip
from puzzlebox.gui.experiments.editing.draft import Draft

WARNING = "⚠ "


class PartTools(QWidget):
    """Its buttons act on the part that is selected."""

    selected = Signal()
    added = Signal()

    def __init__(self, draft: Draft, title: str, *extras: QWidget, downwards: bool = False) -> None:
        super().__init__()
        self._draft = draft
        self.path = ""
        self.number = 0  # of the selected part, from 1. It is 0 while there are none
        self._wanted = 1
        what = title.lower().removesuffix("s")
        back, on = ("up", "down") if downwards else ("left", "right")
        self._copy = icon_button(
            f"Duplicate {what}", "content-copy", lambda: self._add(is_a_copy=True)
        )
        self._earlier = icon_button(f"Move {what} earlier", f"arrow-{back}", lambda: self._move(-1))
        self._later = icon_button(f"Move {what} later", f"arrow-{on}", lambda: self._move(1))
        self._remove = icon_button(
            f"Remove {what}", "trash-can-outline", lambda: draft.remove(self.path, self.number)
        )
        add = button(f"Add {what}", self._add, "plus", "quiet")
        self.setLayout(
            row(
                add,
                *extras,
                STRETCH,
                self._copy,
                self._earlier,
                self._later,
                self._remove,
                spacing=0,
            )
        )

    def show_at(self, path: str) -> None:
        count = len(self._draft.parts(path))
        if path != self.path:
            self._wanted = 1
        self.path = path
        self.number = min(self._wanted, count)
        self._earlier.setEnabled(self.number > 1)
        self._later.setEnabled(self.number < count)
        self._copy.setEnabled(count > 0)
        self._remove.setEnabled(count > 0)

    def select(self, number: int) -> None:
        self._wanted = number
        self.selected.emit()

    def _add(self, is_a_copy: bool = False) -> None:
        number = self.number
        self._draft.add(self.path, number, is_a_copy)
        self.select(number + 1)
        self.added.emit()

    def _move(self, step: int) -> None:
        number = self.number
        self._draft.move(self.path, number, number + step)
        self.select(number + step)


class Cards(QWidget):
    """A card for each part, beside the tools. A click on a card selects it."""

    def __init__(self, draft: Draft, tools: PartTools) -> None:
        super().__init__()
        self._draft = draft
        self._tools = tools
        self._flow = Flow(down=SPACE)
        self._group = QButtonGroup(self)
        self._group.idClicked.connect(tools.select)
        self.setLayout(row((self._flow, 1), column(tools, STRETCH)))

    def refresh(self) -> None:
        path = self._tools.path
        parts = self._draft.parts(path)
        if len(self._group.buttons()) != len(parts):
            for old in self._group.buttons():
                self._group.removeButton(old)
            clear(self._flow)
            for number in range(1, len(parts) + 1):
                card = button("", role="part")
                card.setCheckable(True)
                self._group.addButton(card, number)
                self._flow.addWidget(card)
        for number, part in enumerate(parts, 1):
            heading, summary = part.card()
            mistakes = self._draft.mistakes_in(f"{path}.{number}")
            sign = WARNING if mistakes else ""
            shown = self._group.button(number)
            shown.setText(no_mnemonic(f"{sign}{number}. {heading[:40]}\n{summary[:30]}".strip()))
            shown.setToolTip(plain_tip("\n".join(mistakes[:5])))
            shown.setChecked(number == self._tools.number)
