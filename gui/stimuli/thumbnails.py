"""Lists of small pictures, or of pairs of grids. Only those in view are ever loaded or painted."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QImage, QPainter, QPen, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from puzzlebox.core.stimuli.arc.task import Pair
from puzzlebox.gui.common import grids, theme
from puzzlebox.gui.common.sidebar import Index
from puzzlebox.gui.common.tables import ROOT, Role
from puzzlebox.gui.common.widgets import plain_tip

Shown = Pair | bytes  # the bytes are a picture's file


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
    def __init__(self, name: str, size: QSize, shown_at: Callable[[int], Shown]) -> None:
        super().__init__(uniformItemSizes=True)
        self.setMouseTracking(True)
        self.setAccessibleName(name)
        self.captions = _Captions(self)
        self.setModel(self.captions)
        self.setItemDelegate(_Painter(self, size, shown_at))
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

    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectedIndexes())

    def select_rows(self, rows: Iterable[int]) -> None:
        selection = QItemSelection()
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):  # of neighbours
            together = [self.captions.index(row) for _, row in run]
            selection.select(together[0], together[-1])
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def select(self, row: int) -> None:
        with QSignalBlocker(self.selectionModel()):
            self.setCurrentIndex(self.captions.index(row))
        self.scrollTo(self.currentIndex())
        self.viewport().update()


class _Painter(QStyledItemDelegate):
    def __init__(self, view: Thumbnails, size: QSize, shown_at: Callable[[int], Shown]) -> None:
        super().__init__(view)
        self._size, self._shown_at = size, shown_at
        self._tile = lru_cache(200)(self._new_tile)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Each tile is drawn once and then copied, which keeps scrolling smooth."""
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        lit = selected or bool(option.state & QStyle.StateFlag.State_MouseOver)
        look = theme.colours["text"].rgb(), grids.palette(), grids.shows_digits()
        ratio, size = painter.device().devicePixelRatioF(), option.rect.size().toTuple()
        painter.drawPixmap(
            option.rect.topLeft(),
            self._tile(self._shown_at(index.row()), index.data(), selected, lit, size, ratio, look),
        )

    def _new_tile(
        self,
        shown: Shown,
        text: str,
        selected: bool,
        lit: bool,
        size: Any,
        ratio: float,
        look: object,
    ) -> QPixmap:
        tile = QPixmap(QSize(*size) * ratio)
        tile.setDevicePixelRatio(ratio)
        tile.fill(Qt.GlobalColor.transparent)
        with QPainter(tile) as painter:
            self._draw(
                painter, QRect(0, 0, *size).adjusted(3, 3, -3, -3), shown, text, selected, lit
            )
        return tile

    def _draw(
        self, painter: QPainter, area: QRect, shown: Shown, text: str, selected: bool, lit: bool
    ) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colours["accent" if lit else "border"], 1))
        painter.setBrush(theme.colours["selected" if selected else "surface"])
        painter.drawRoundedRect(area.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        painter.setFont(theme.smaller(QApplication.font()))
        painter.setPen(theme.colours["text"])
        metrics, lines = painter.fontMetrics(), text.split("\n")
        line = len(lines) * metrics.height() + 6
        caption = "\n".join(
            metrics.elidedText(one, Qt.TextElideMode.ElideMiddle, area.width() - 8) for one in lines
        )
        below = QRect(area.x(), area.bottom() - line, area.width(), line)
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, caption)
        above = QRect(area.x() + 6, area.y() + 6, area.width() - 12, area.height() - line - 7)
        if isinstance(shown, bytes):
            self._draw_picture(painter, above, QImage.fromData(shown))
        else:
            self._draw_pair(painter, above, shown)

    def _draw_picture(self, painter: QPainter, room: QRect, image: QImage) -> None:
        place = QRect(
            room.topLeft(), image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        place.moveCenter(room.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(place, image)

    def _draw_pair(self, painter: QPainter, whole: QRect, pair: Pair) -> None:
        half = QRect(whole.x(), whole.y(), whole.width() // 2 - 3, whole.height())
        for grid, room in ((pair.input, half), (pair.output, half.translated(half.width() + 6, 0))):
            if grid:
                grids.paint(painter, grid, grids.place(grid, room, 16))
            else:
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, "?")
