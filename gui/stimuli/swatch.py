"""The ten colours, to click on."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QColor,
    QIcon,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QAbstractButton

from puzzlebox.core.trials.grids.grid import COLOUR_NAMES
from puzzlebox.gui.common import grids, theme


class Swatch(QAbstractButton):
    def __init__(self, colour: int) -> None:
        super().__init__(checkable=True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.colour = colour
        self.setAccessibleName(COLOUR_NAMES[colour].capitalize())
        self.setToolTip(f"{COLOUR_NAMES[colour].capitalize()} ({colour})")

    def sizeHint(self) -> QSize:
        return QSize(32, 32)

    def paintEvent(self, event: QPaintEvent) -> None:
        fill = grids.palette()[self.colour]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.isChecked() or self.hasFocus():
                painter.setPen(QPen(theme.colours["text" if self.isChecked() else "accent"], 2))
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 7, 7)
            painter.setPen(theme.colours["strong_border"])
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(self.rect().adjusted(4, 4, -4, -4), 4, 4)
            painter.setPen(grids.ink_on(fill))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, str(self.colour))


def swap_icon(one: int, other: int) -> QIcon:
    picture = QPixmap(32, 32)
    picture.fill(QColor(grids.palette()[other]))
    with QPainter(picture) as painter:
        painter.fillRect(0, 0, 10, 32, QColor(grids.palette()[one]))
        painter.setPen(grids.LINES)
        painter.drawRect(0, 0, 31, 31)
    return QIcon(picture)
