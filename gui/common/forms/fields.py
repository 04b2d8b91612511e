"""The widgets that edit one setting each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, get_origin

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSpinBox,
    QToolButton,
    QWidget,
)

from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import STRETCH, clear, column, row
from puzzlebox.gui.common.widgets import (
    Choice,
    WheelGuard,
    button,
    fill_menu,
    icon_button,
    label,
    named,
    no_mnemonic,
)
from puzzlebox.models.base.settings import Hints

TYPING_PAUSE_MS = 500
MOST_TICKS = 200
LARGEST_TYPED = 999_999_999


@dataclass(frozen=True)
class Spec:
    title: str
    kind: Any  # the setting's annotation
    hints: Hints
    # Value -> label, for what there now is of a kind: stimulus sets, or things in the design.
    offered: Callable[[str], Mapping[str, str]] = lambda kind: {}
    factors: bool = False  # whether several levels may be chosen
    compact: bool = False  # one of several on a line, under a caption

    def choices(self) -> dict[str, str]:
        kind = self.hints.get("source") or self.hints.get("refers")
        fixed = {**self.hints.get("choices", {}), **self.hints.get("labels", {})}
        return {**fixed, **self.offered(kind)} if kind else fixed

    def placeholders(self) -> list[str]:
        if self.hints.get("template"):
            return list(self.offered("placeholder"))
        return list(self.hints.get("placeholders", ()))


class Field(QWidget):
    """Shows and gives a list of levels. All but a factor's has exactly one."""

    edited = Signal()
    wide = False  # whether it goes under its label and not beside it
    labelled = True
    takes_several = False
    help_first = False

    def show_levels(self, levels: Sequence[Any]) -> None:
        raise NotImplementedError

    def levels(self) -> list[Any]:
        raise NotImplementedError


def is_undo(event: QEvent) -> bool:
    """Whether a box is being asked if it wants Ctrl+Z. One with nothing unsaved leaves it to the study."""
    return (
        isinstance(event, QKeyEvent)
        and event.type() == QEvent.Type.ShortcutOverride
        and any(map(event.matches, (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)))
    )


class Switch(Field):
    labelled = False

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.box = named(QCheckBox("" if spec.compact else spec.title), spec.title)
        self.box.clicked.connect(self.edited)
        self.setLayout(row(self.box))

    def show_levels(self, levels: Sequence[Any]) -> None:
        self.box.setChecked(levels[0])

    def levels(self) -> list[Any]:
        return [self.box.isChecked()]


class DecimalBox(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        """Without zeros at the end."""
        return super().textFromValue(value).rstrip("0").removesuffix(self.locale().decimalPoint())


class Number(Field):
    def __init__(self, spec: Spec) -> None:
        super().__init__()
        kind: Any = QSpinBox if spec.kind is int else DecimalBox
        self.box = kind()
        low, high = spec.hints["limits"]
        if spec.kind is float and high <= 10 and "zero" not in spec.hints:
            self.box.setDecimals(3)
        self.box.setRange(low, max(high, LARGEST_TYPED))  # a number that is too large is explained
        self.box.setSingleStep(1 if spec.kind is int or high > 10 else 0.1)
        self.box.setSuffix(f" {spec.hints['unit']}" if "unit" in spec.hints else "")
        self.box.setSpecialValueText(spec.hints.get("zero", ""))
        self.box.setGroupSeparatorShown("unit" in spec.hints)
        self.box.setKeyboardTracking(False)
        WheelGuard(self.box)
        self.box.setAccessibleName(spec.title)
        self.box.setFixedWidth(spec.hints.get("width", 140) if spec.compact else 140)
        self.box.installEventFilter(self)
        self.box.valueChanged.connect(self.edited)
        self.setLayout(row(self.box, STRETCH))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_undo(event) and self.box.cleanText() == self.box.textFromValue(self.box.value()):
            return True
        if event.type() == QEvent.Type.FocusIn:  # so that typing replaces a word such as "All"
            QTimer.singleShot(0, self, self.box.selectAll)
        return False

    def show_levels(self, levels: Sequence[Any]) -> None:
        if levels[0] != self.box.value():
            with QSignalBlocker(self.box):
                self.box.setValue(levels[0])

    def levels(self) -> list[Any]:
        return [self.box.value()]


class OneOf(Field):
    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.box = Choice(spec.title, spec.hints.get("choices"))
        self.box.currentIndexChanged.connect(self.edited)
        if spec.compact:
            self.box.setMinimumContentsLength(4)
            self.setLayout(row(self.box))
        else:
            self.box.setMaximumWidth(340)
            self.setLayout(row((self.box, 100), STRETCH))

    def show_levels(self, levels: Sequence[Any]) -> None:
        choices = self.spec.choices()
        if levels[0] not in choices:
            where = "in this study" if "source" in self.spec.hints else "there"
            choices = {levels[0]: f"{levels[0]} (not {where})"} | choices
        self.box.offer(choices)
        self.box.select(levels[0])

    def levels(self) -> list[Any]:
        return [self.box.value]


class Ticks(Field):
    """One value, which is a list of things in the design."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.boxes: dict[str, QCheckBox] = {}
        self._flow = Flow(across=16)
        self._note = label(role="help", wrap=True)
        self.setAccessibleName(spec.title)
        self.setLayout(column(self._flow, self._note, spacing=0))

    def show_levels(self, levels: Sequence[Any]) -> None:
        offered = self.spec.choices()
        values = list(dict.fromkeys([*islice(offered, MOST_TICKS), *levels[0]]))
        if values != list(self.boxes):
            clear(self._flow)
            labels = self.spec.hints.get("choices", {})
            self.boxes = {one: QCheckBox(no_mnemonic(labels.get(one, one)[:60])) for one in values}
            for box in self.boxes.values():
                box.clicked.connect(self.edited)
                self._flow.addWidget(box)
        for value, box in self.boxes.items():
            box.setChecked(value in levels[0])
        note = "" if values else "There is nothing to tick yet."
        if len(offered) > MOST_TICKS:
            note = f"These are the first {MOST_TICKS} of {len(offered):,}."
        self._note.setText(note)
        self._note.setVisible(bool(note))

    def levels(self) -> list[Any]:
        return [[value for value, box in self.boxes.items() if box.isChecked()]]


class SomeOf(Field):
    """A factor: each ticked level makes conditions of its own."""

    takes_several = True

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.boxes = {v: QCheckBox(no_mnemonic(text)) for v, text in spec.hints["choices"].items()}
        for box in self.boxes.values():
            box.clicked.connect(self.edited)
        self.setLayout(Flow(*self.boxes.values(), across=16))

    def show_levels(self, levels: Sequence[Any]) -> None:
        for value, box in self.boxes.items():
            box.setChecked(value in levels)

    def levels(self) -> list[Any]:
        return [value for value, box in self.boxes.items() if box.isChecked()]


class Line(Field):
    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.box = QLineEdit()
        self.box.setAccessibleName(spec.title)
        self.box.editingFinished.connect(self.edited)
        self.box.installEventFilter(self)
        line = row((self.box, 1), spacing=0)
        self.setLayout(line)
        if spec.hints.get("template"):
            self._menu = QMenu(self)
            self._menu.aboutToShow.connect(self._list_placeholders)
            insert = icon_button(f"Insert a placeholder in {spec.title}", "code-braces")
            insert.setMenu(self._menu)
            insert.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            line.addWidget(insert)

    def show_levels(self, levels: Sequence[Any]) -> None:
        if not (self.box.hasFocus() and self.box.isModified()) and self.box.text() != levels[0]:
            self.box.setText(levels[0])
            self.box.setCursorPosition(0)

    def levels(self) -> list[Any]:
        self.box.setModified(False)
        return [self.box.text()]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return is_undo(event) and not self.box.isModified()

    def _list_placeholders(self) -> None:
        texts = [f"{{{name}}}" for name in self.spec.placeholders()]
        fill_menu(self._menu, {text: partial(self._insert, text) for text in texts})
        if not texts:
            self._menu.addAction("Add a role, or choose a table, first").setEnabled(False)

    def _insert(self, placeholder: str) -> None:
        if not self.box.hasFocus():
            self.box.end(False)
        self.box.insert(placeholder)
        self.edited.emit()


class TextBox(QPlainTextEdit):
    """Says when typing pauses or the box is left."""

    settled = Signal()

    def __init__(self, name: str, lines: int) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFixedHeight(self.fontMetrics().lineSpacing() * lines + 26)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.settled)
        self.textChanged.connect(self._pause.start)

    def show_text(self, text: str) -> None:
        if text != self.toPlainText() and not self._pause.isActive():
            with QSignalBlocker(self):
                self.setPlainText(text)

    def settle(self) -> None:
        """Without waiting for the pause."""
        if self._pause.isActive():
            self._pause.stop()
            self.settled.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self.settle()
        if is_undo(event) and not self._pause.isActive():
            return True
        return super().event(event)


class Text(Field):
    """Several lines, with buttons that insert placeholders. A factor has a box for each wording."""

    wide = True

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.boxes: list[TextBox] = []
        self._stack = column(spacing=4)
        self.takes_several = spec.factors and spec.hints.get("factor", False)
        self._placeholders: list[str] = []
        self._chips = Flow(across=4)
        self._fewer = button("Remove the last", self._remove_wording, "minus", "quiet")
        more = button("Compare another wording", self._add_wording, "plus", "quiet")
        self.setLayout(column(self._stack, self._chips, Flow(more, self._fewer), spacing=4))
        more.setVisible(self.takes_several)

    def show_levels(self, levels: Sequence[Any]) -> None:
        if len(levels) != len(self.boxes):
            clear(self._stack)
            self.boxes = [TextBox(self.spec.title, self.spec.hints["lines"]) for _ in levels]
            for box in self.boxes:
                box.settled.connect(self.edited)
                self._stack.addWidget(box)
        for box, text in zip(self.boxes, levels, strict=True):
            box.show_text(text)
        self._fewer.setVisible(len(levels) > 1)
        if self.spec.placeholders() != self._placeholders:
            self._placeholders = self.spec.placeholders()
            clear(self._chips)
            for text in (f"{{{name}}}" for name in self._placeholders):
                chip = button(text, partial(self._insert, text), role="chip")
                chip.setToolTip("Insert this placeholder")
                chip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                self._chips.addWidget(chip)

    def levels(self) -> list[Any]:
        return [box.toPlainText() for box in self.boxes]

    def _insert(self, placeholder: str) -> None:
        box = next((box for box in self.boxes if box.hasFocus()), self.boxes[-1])
        if not box.hasFocus():
            box.moveCursor(QTextCursor.MoveOperation.End)
        box.insertPlainText(placeholder)
        box.setFocus()

    def _add_wording(self) -> None:
        self.show_levels([*self.levels(), self.levels()[-1]])
        self.boxes[-1].setFocus()
        self.edited.emit()

    def _remove_wording(self) -> None:
        self.show_levels(self.levels()[:-1])
        self.edited.emit()


def field_for(spec: Spec) -> Field:
    if spec.kind is bool:
        return Switch(spec)
    if spec.kind in (int, float):
        return Number(spec)
    if "choices" in spec.hints and spec.factors and spec.hints.get("factor"):
        return SomeOf(spec)
    if get_origin(spec.kind) is tuple:
        return Ticks(spec)
    if spec.hints.keys() & {"choices", "source", "refers"}:
        return OneOf(spec)
    return Text(spec) if "lines" in spec.hints else Line(spec)
