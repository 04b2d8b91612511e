"""Small builders for the window's common parts."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QWidget,
)

from puzzlebox.gui.common import theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, Item, column, holder, row
from puzzlebox.gui.common.theme import SPACE

Action = Callable[[], Any]
Tile = tuple[str, str, str, Action]  # heading, sentence, footnote
W = TypeVar("W", bound=QWidget)


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    result = QLabel(text)
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setProperty("role", role)
    result.setWordWrap(wrap)
    if wrap:
        result.setMinimumWidth(40)  # or one long word would widen the window
    return result


def named(widget: W, name: str) -> W:
    """With a name for screen readers."""
    widget.setAccessibleName(name)
    return widget


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet goes by."""
    if (widget.property(name) or False) != value:
        widget.setProperty(name, value)
        for one in (widget, *widget.findChildren(QWidget)):
            one.style().polish(one)


def finish_typing() -> None:
    """Leaving a field saves it."""
    if focused := QApplication.focusWidget():
        focused.clearFocus()


def spin_box(name: str, low: int, high: int, prefix: str = "") -> QSpinBox:
    box = named(QSpinBox(minimum=low, maximum=high, prefix=prefix), name)
    box.setKeyboardTracking(False)
    return box


class WheelGuard(QObject):
    """Scrolling the page past a box must not change its value."""

    def __init__(self, box: QWidget) -> None:
        super().__init__(box)
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False


def plain_tip(text: str) -> str:
    """A tool tip guesses whether its text is markup, so it is given markup that shows the text."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def no_mnemonic(text: str) -> str:
    return text.replace("&", "&&")


def button(text: str, action: Action | None = None, icon: str = "", role: str = "") -> QPushButton:
    result = QPushButton(no_mnemonic(text))
    result.setProperty("role", role)
    result.setAutoDefault(False)
    result.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    if icon:
        result.setText(f" {result.text()}")  # Qt leaves no gap after an icon
        result.setIcon(
            theme.icon(icon, {"primary": "#FFFFFF", "quiet": "accent"}.get(role, "muted"))
        )
    if action:
        result.clicked.connect(guarded(action))
    return result


def icon_button(name: str, icon: str, action: Action | None = None, keys: str = "") -> QToolButton:
    result = QToolButton()
    result.setIcon(theme.icon(icon))
    result.setIconSize(QSize(20, 20))
    result.setMinimumSize(28, 28)
    result.setAccessibleName(name)
    result.setToolTip(f"{name} ({keys})" if keys else name)
    if action:
        result.clicked.connect(guarded(action))
    return result


def fill_menu(menu: QMenu, entries: Mapping[str, Action]) -> QMenu:
    menu.clear()
    for text, action in entries.items():
        menu.addAction(no_mnemonic(text)).triggered.connect(guarded(action))
    return menu


def menu_button(text: str, entries: Mapping[str, Action], icon: str = "") -> QPushButton:
    result = button(text, icon=icon, role="menu")
    result.setMenu(fill_menu(QMenu(result), entries))
    return result


def more_button(name: str, entries: Mapping[str, Action]) -> QToolButton:
    result = icon_button(name, "dots-horizontal")
    result.setMenu(fill_menu(QMenu(result), entries))
    result.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return result


def tile(heading: str, text: str, footnote: str, action: Action | None = None) -> QPushButton:
    """A large button with a heading and a sentence."""
    result = button("", action, role="tile")
    result.setAccessibleName(heading)
    parts = [label(heading, "heading", True), label(text, "muted", True)]
    parts += [label(footnote, "help", True)] if footnote else []
    result.setLayout(column(*parts[:2], STRETCH, *parts[2:], spacing=4, margin=12))
    result.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
    return result


def tile_grid(tiles: Iterable[Tile], across: int = 3) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(12)
    for index, entry in enumerate(tiles):
        grid.addWidget(one := tile(*entry), *divmod(index, across))
        one.setMinimumHeight(128 if entry[2] else 96)
    for index in range(across):
        grid.setColumnStretch(index, 1)
    return grid


def captioned(*fields: QWidget) -> QHBoxLayout:
    """Fields side by side, each under its name."""
    return row(*((column(label(one.accessibleName()), one, spacing=4), 1) for one in fields))


def search_box(hint: str) -> QLineEdit:
    box = QLineEdit(placeholderText=hint, clearButtonEnabled=True)
    box.setAccessibleName(hint)
    box.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
    return box


class Choice(QComboBox):
    """A drop-down list of value -> label, which scrolling the page past it does not change."""

    def __init__(self, name: str, choices: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self._values: list[Any] = []
        self.offer(choices or {})

    def offer(self, choices: Mapping[Any, str]) -> None:
        if list(choices.items()) == [(v, self.itemText(n)) for n, v in enumerate(self._values)]:
            return
        kept, self._values = self.value, list(choices)
        with QSignalBlocker(self):
            self.clear()
            self.addItems(list(choices.values()))
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        self.select(kept)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def select(self, value: Any) -> None:
        """Without a signal."""
        with QSignalBlocker(self):
            if value in self._values:
                self.setCurrentIndex(self._values.index(value))

    def on_change(self, action: Action) -> None:
        self.currentIndexChanged.connect(guarded(action))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Bar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)

    def show_share(self, done: float, total: float) -> None:
        """With no total it shows only that something is going on."""
        self.setRange(0, 1000 if total else 0)
        self.setUpdatesEnabled(False)  # setValue would repaint the window there and then
        self.setValue(round(1000 * min(done / total, 1)) if total else 0)
        self.setUpdatesEnabled(True)


class Notice(QFrame):
    """A coloured strip with an icon and a message. Hidden while it has nothing to say."""

    LOOKS = {  # noqa: RUF012
        "info": ("information-outline", "accent"),
        "warning": ("alert-outline", "warning"),
        "problem": ("alert-circle-outline", "danger"),
    }

    def __init__(self, kind: str = "warning", *extras: QWidget) -> None:
        super().__init__()
        self.setProperty("role", kind)
        sign = icon_button(kind.capitalize(), self.LOOKS[kind][0])
        sign.setIcon(theme.icon(*self.LOOKS[kind]))
        sign.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        sign.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row(sign, (self.message, 1), *extras, spacing=4, margin=4))
        self.hide()

    def say(self, *lines: str) -> None:
        lines = tuple(filter(None, lines))
        more = [f"And {len(lines) - 3:,} more: point here to read them."] if len(lines) > 4 else []
        self.message.setText("\n".join([*lines[: 3 if more else 4], *more]))
        self.setToolTip(plain_tip("\n".join(lines[:40])) if more else "")
        self.setVisible(bool(lines))


class Name(QLineEdit):
    """A page's title, which can be typed over to rename what the page shows."""

    def __init__(
        self, rename: Callable[[str], None], name: str = "Name", role: str = "title"
    ) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setAccessibleName(name)
        self._rename, self._saved = rename, ""
        self.editingFinished.connect(guarded(self._finish))

    def show_name(self, name: str) -> None:
        if name != self._saved or not self.hasFocus():
            self._saved = name
            self.setText(name)
            self.setCursorPosition(0)

    def _finish(self) -> None:
        typed = self.text()
        if typed != self._saved:
            self.setText(self._saved)  # which stands if the new name is refused
            self._rename(typed)


def empty_page(icon: str, heading: str, text: str, *buttons: QWidget) -> QFrame:
    picture, words = QLabel(), label(text, "muted", wrap=True)
    picture.setPixmap(theme.icon(icon, "#8A95A3").pixmap(56, 56))
    title = label(heading, "title")
    for part in (picture, title, words):
        part.setAlignment(Qt.AlignmentFlag.AlignCenter)
    words.setFixedWidth(440)
    middle = (picture, title, row(STRETCH, words, STRETCH), row(STRETCH, *buttons, STRETCH))
    return holder(column(STRETCH, *middle, STRETCH, spacing=12))


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int, height: int = 0) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(width, height)

    def lay_out(self, *items: Item, buttons: Iterable[Item] = (), close: str = "Cancel") -> None:
        *others, main = [*buttons] or [STRETCH]
        leave = button(close, self.reject)
        if isinstance(main, QPushButton):
            main.setDefault(True)
        last_row = row(*others, STRETCH, leave, *([main] if main else []))
        self.setLayout(column(*items, last_row, spacing=12, margin=2 * SPACE))
