"""The widgets that edit one setting each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import STRETCH, clear, column, row
from puzzlebox.gui.common.widgets import Choice, button, no_mnemonic
from puzzlebox.models.base.settings import Hints

TYPING_PAUSE_MS = 500


@dataclass(frozen=True)
class Spec:
    title: str
    kind: Any  # the setting's annotation
    hints: Hints
    sets: Callable[[str], list[str]]  # the study's stimulus sets of a kind
    factors: bool  # whether several levels may be chosen


class Field(QWidget):
    """Shows and gives a list of levels. All but a factor's has exactly one."""

    edited = Signal()
    wide = False  # whether it goes under its label and not beside it
    labelled = True

    def show_levels(self, levels: Sequence[Any]) -> None:
        raise NotImplementedError

    def levels(self) -> list[Any]:
        raise NotImplementedError


class Switch(Field):
    labelled = False

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.box = QCheckBox(spec.title)
        self.box.clicked.connect(self.edited)
        self.setLayout(row(self.box))

    def show_levels(self, levels: Sequence[Any]) -> None:
        self.box.setChecked(levels[0])

    def levels(self) -> list[Any]:
        return [self.box.isChecked()]


class Number(Field):
    def __init__(self, spec: Spec) -> None:
        super().__init__()
        kind: Any = QSpinBox if spec.kind is int else QDoubleSpinBox
        self.box = kind()
        low, high = spec.hints["limits"]
        if spec.kind is float and high <= 10 and "zero" not in spec.hints:
            self.box.setDecimals(3)
        self.box.setRange(low, high)
        self.box.setSingleStep(1 if spec.kind is int or high > 10 else 0.1)
        self.box.setSuffix(f" {spec.hints['unit']}" if "unit" in spec.hints else "")
        self.box.setSpecialValueText(spec.hints.get("zero", ""))
        self.box.setGroupSeparatorShown("unit" in spec.hints)
        self.box.setKeyboardTracking(False)
        self.box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box.setAccessibleName(spec.title)
        self.box.setFixedWidth(140)
        self.box.installEventFilter(self)
        self.box.valueChanged.connect(self.edited)
        self.setLayout(row(self.box, STRETCH))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel:  # scrolling the page must not change a design
            event.ignore()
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
        self.box.setMaximumWidth(340)
        self.setLayout(row((self.box, 100), STRETCH))

    def show_levels(self, levels: Sequence[Any]) -> None:
        if kind := self.spec.hints.get("source"):
            names = {name: name for name in self.spec.sets(kind)}
            self.box.offer(
                {levels[0]: f"{levels[0]} (not in this study)"} | names
                if levels[0] not in names
                else names
            )
        self.box.select(levels[0])

    def levels(self) -> list[Any]:
        return [self.box.value]


class SomeOf(Field):
    """A factor: each ticked level makes conditions of its own."""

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
        self.box = QLineEdit()
        self.box.setAccessibleName(spec.title)
        self.box.editingFinished.connect(self.edited)
        self.setLayout(row(self.box))

    def show_levels(self, levels: Sequence[Any]) -> None:
        if not (self.box.hasFocus() and self.box.isModified()):
            self.box.setText(levels[0])

    def levels(self) -> list[Any]:
        self.box.setModified(False)
        return [self.box.text()]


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

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide) and self._pause.isActive():
            self._pause.stop()
            self.settled.emit()
        return super().event(event)


class Text(Field):
    """Several lines, with buttons that insert placeholders. A factor has a box for each wording."""

    wide = True

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.boxes: list[TextBox] = []
        self._stack = column(spacing=4)
        chips = [
            button(f"{{{name}}}", partial(self._insert, f"{{{name}}}"), role="chip")
            for name in spec.hints.get("placeholders", ())
        ]
        for chip in chips:
            chip.setToolTip("Insert this placeholder")
            chip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._fewer = button("Remove the last", self._remove_wording, "minus", "quiet")
        more = button("Compare another wording", self._add_wording, "plus", "quiet")
        self.setLayout(column(self._stack, Flow(*chips, more, self._fewer, across=4), spacing=4))
        more.setVisible(spec.factors and spec.hints.get("factor", False))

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

    def levels(self) -> list[Any]:
        return [box.toPlainText() for box in self.boxes]

    def _insert(self, placeholder: str) -> None:
        box = next((box for box in self.boxes if box.hasFocus()), self.boxes[-1])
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
    if "choices" in spec.hints or "source" in spec.hints:
        return OneOf(spec)
    return Text(spec) if "lines" in spec.hints else Line(spec)
