"""The list on the left of every tab."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from puzzlebox.gui.common import theme
from puzzlebox.gui.common.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
BOXES = {True: ("checkbox-marked", "accent"), False: ("checkbox-blank-outline", "muted")}
TICK_WIDTH = 34  # pixels


@dataclass(frozen=True)
class SidebarItem:
    key: Hashable  # None for a section's heading
    title: str
    detail: str = ""
    icon: str = ""
    colour: str = "muted"
    ticked: bool | None = None  # None: it has no tick box
    folded: bool | None = None  # of a heading. None: it cannot be folded


def section(title: str, entries: Sequence[SidebarItem]) -> list[SidebarItem]:
    return [SidebarItem(None, title), *entries] if entries else []


class Sidebar(QListWidget):
    chosen = Signal()
    toggled = Signal(object)  # the key of an entry with a tick box
    heading_toggled = Signal(str)  # the title of a heading with a tick box
    heading_folded = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.entries: list[SidebarItem] = []
        self.setAccessibleName(name)
        self.setItemDelegate(_Painter(self))
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.currentRowChanged.connect(self.chosen)
        self.clicked.connect(self._toggle)

    @property
    def key(self) -> Hashable:
        return self.entries[self.currentRow()].key if self.currentRow() >= 0 else None

    def show_entries(self, entries: Sequence[SidebarItem]) -> None:
        """Keeps the selection where it can, and otherwise moves it to the nearest entry."""
        if list(entries) == self.entries:
            return
        key, position = self.key, max(self.currentRow(), 0)
        with QSignalBlocker(self):
            while self.count() > len(entries):
                self.takeItem(self.count() - 1)
            self.entries = list(entries)
            for n, entry in enumerate(entries):
                item = self.item(n) or QListWidgetItem(self)
                state = {None: "", True: ", ticked", False: ", not ticked"}[entry.ticked]
                item.setText(f"{entry.title}{state}")
                item.setToolTip(plain_tip(f"{entry.title}\n{entry.detail}".strip()))
                usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
                item.setFlags(Qt.ItemFlag.NoItemFlags if entry.key is None else usable)
                item.setSizeHint(QSize(0, self._height(entry)))
            rows = [n for n, entry in enumerate(entries) if entry.key is not None]
            best = min(rows, key=lambda n: (entries[n].key != key, abs(n - position)), default=-1)
            self.setCurrentRow(best)
        self.viewport().update()

    def _height(self, entry: SidebarItem) -> int:
        return (
            self.fontMetrics().height() * (2 if entry.detail and entry.key is not None else 1) + 16
        )

    def choose(self, key: Hashable) -> None:
        for n, entry in enumerate(self.entries):
            if entry.key == key:
                self.setCurrentRow(n)

    def _toggle(self) -> None:
        if self.currentRow() >= 0 and self.entries[self.currentRow()].ticked is not None:
            self.toggled.emit(self.key)

    def _heading_at(self, event: QMouseEvent) -> SidebarItem | None:
        row = self.indexAt(event.position().toPoint()).row()
        return self.entries[row] if row >= 0 and self.entries[row].key is None else None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A click on a heading must not reach the entry that is current."""
        heading = self._heading_at(event)
        if heading is None:
            super().mouseReleaseEvent(event)
        elif heading.ticked is not None and event.position().x() < TICK_WIDTH:
            self.heading_toggled.emit(heading.title)
        elif heading.folded is not None:
            self.heading_folded.emit(heading.title)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle()
        else:
            super().keyPressEvent(event)


class _Painter(QStyledItemDelegate):
    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__(sidebar)
        self.sidebar = sidebar

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, area = self.sidebar.entries[index.row()], option.rect.adjusted(0, 1, 0, -1)
        painter.save()
        if entry.key is None:
            painter.setFont(theme.smaller(option.font, bold=True))
            self._paint_heading(painter, area.adjusted(8, 8, -4, 0), entry)
            painter.restore()
            return
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        lit = selected and entry.ticked is None
        if (
            lit
            or option.state & QStyle.StateFlag.State_MouseOver
            or (selected and self.sidebar.hasFocus())
        ):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colours["selected" if lit else "hover"])
            painter.drawRoundedRect(area, 6, 6)
        area.adjust(8, 0, -4, 0)
        icons = [BOXES[entry.ticked]] if entry.ticked is not None else []
        for name, colour in [*icons, (entry.icon, entry.colour)]:
            if name:
                place = QRect(area.x(), area.center().y() - 9, 20, 20)
                inset = 3 if name == "circle" else 0  # a subject's colour
                theme.icon(name, colour).paint(
                    painter, place.adjusted(inset, inset, -inset, -inset)
                )
                area.adjust(26, 0, 0, 0)
        half = area.height() // 2 - 5 if entry.detail else 0
        self._write(
            painter,
            area.adjusted(0, 5 * bool(half), 0, -half - 5 * bool(half)),
            entry.title,
            "text",
        )
        painter.setFont(theme.smaller(option.font))
        self._write(painter, area.adjusted(0, half + 5, 0, -5), entry.detail, "muted")
        painter.restore()

    def _paint_heading(self, painter: QPainter, area: QRect, entry: SidebarItem) -> None:
        place = QRect(area.x(), area.center().y() - 9, 20, 20)
        if entry.ticked is not None:
            theme.icon(*BOXES[entry.ticked]).paint(painter, place)
            area.adjust(26, 0, 0, 0)
        if entry.folded is not None:
            place.moveRight(area.right())
            theme.icon("chevron-right" if entry.folded else "chevron-down").paint(painter, place)
            area.adjust(0, 0, -22, 0)
        self._write(painter, area, " · ".join(filter(None, [entry.detail, entry.title])), "muted")

    @staticmethod
    def _write(painter: QPainter, area: QRect, text: str, colour: str) -> None:
        painter.setPen(theme.colours[colour])
        shortened = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, area.width()
        )
        painter.drawText(
            area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shortened
        )
