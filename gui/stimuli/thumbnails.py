"""Lists of small pictures of pairs. Only those in view are ever loaded or painted."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractListModel, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from puzzlebox.core.arc.task import Pair
from puzzlebox.gui import grids, theme
from puzzlebox.gui.sidebar import Index
from puzzlebox.gui.tables import ROOT, Role
from puzzlebox.gui.widgets import plain_tip


class _Captions(QAbstractListModel):
    captions: list[str] = []  # noqa: RUF012 - replaced, never changed

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.captions)

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        caption = self.captions[index.row()]
        return (
            caption
            if role == Role.DisplayRole
            else plain_tip(caption)
            if role == Role.ToolTipRole
            else None
        )


class Thumbnails(QListView):
    def __init__(self, name: str, size: QSize, pair_at: Callable[[int], Pair]) -> None:
        super().__init__(uniformItemSizes=True)
        self.setMouseTracking(True)
        self.setAccessibleName(name)
        self.captions = _Captions(self)
        self.setModel(self.captions)
        self.setItemDelegate(_Painter(self, size, pair_at))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    def show_captions(self, captions: list[str]) -> None:
        if captions != self.captions.captions:
            self.captions.beginResetModel()
            self.captions.captions = captions
            self.captions.endResetModel()
        self.viewport().update()

    def select(self, row: int) -> None:
        with QSignalBlocker(self.selectionModel()):
            self.setCurrentIndex(self.captions.index(row))
        self.scrollTo(self.currentIndex())
        self.viewport().update()


class _Painter(QStyledItemDelegate):
    def __init__(self, view: Thumbnails, size: QSize, pair_at: Callable[[int], Pair]) -> None:
        super().__init__(view)
        self._size, self._pair_at = size, pair_at

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area, pair = option.rect.adjusted(3, 3, -3, -3), self._pair_at(index.row())
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        lit = selected or option.state & QStyle.StateFlag.State_MouseOver
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colours["accent" if lit else "border"], 1))
        painter.setBrush(theme.colours["selected" if selected else "surface"])
        painter.drawRoundedRect(area.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        painter.setFont(theme.smaller(option.font))
        painter.setPen(theme.colours["text"])
        line = painter.fontMetrics().height() + 6
        caption = painter.fontMetrics().elidedText(
            index.data(), Qt.TextElideMode.ElideMiddle, area.width() - 8
        )
        below = QRect(area.x(), area.bottom() - line, area.width(), line)
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, caption)
        half = QRect(area.x() + 6, area.y() + 6, area.width() // 2 - 9, area.height() - line - 7)
        for grid, room in ((pair.input, half), (pair.output, half.translated(half.width() + 6, 0))):
            if grid:
                grids.paint(painter, grid, grids.place(grid, room, 16))
            else:
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, "?")
        painter.restore()
