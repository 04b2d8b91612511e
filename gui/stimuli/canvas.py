"""One grid on screen. It turns the mouse and keys into calls on a Drawing, and paints the result."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.drawing import Drawing, Tool
from puzzlebox.core.stimuli.arc.edits import Cell, Region
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.core.trials.grids.finder import find_grids
from puzzlebox.core.trials.grids.grid import LARGEST_SIDE, shape
from puzzlebox.gui.common import grids, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.models.base.errors import PuzzleboxError

Key, Modifier = Qt.Key, Qt.KeyboardModifier
ARROWS = {Key.Key_Up: (-1, 0), Key.Key_Down: (1, 0), Key.Key_Left: (0, -1), Key.Key_Right: (0, 1)}
MARGIN = 4


class Canvas(QWidget):
    used = Signal()  # it took the focus, or the pen or the selection may have changed

    def __init__(self, name: str, drawing: Drawing) -> None:
        super().__init__(
            mouseTracking=True, accessibleName=name, focusPolicy=Qt.FocusPolicy.StrongFocus
        )
        self.drawing = drawing
        self.missing = False  # an output not yet drawn, which is shown faint
        self.active = False
        self.pointer: Cell | None = None  # under the mouse, or moved there with the arrow keys
        self.setMinimumSize(160, 120)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def area(self) -> QRect:
        return grids.place(
            self.drawing.grid, self.rect().adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        )

    def box(self, region: Region) -> QRect:
        area, (rows, columns) = self.area(), shape(self.drawing.grid)
        x, y = area.width() / columns, area.height() / rows
        left, top = area.x() + round(region.left * x), area.y() + round(region.top * y)
        return QRect(left, top, round(region.columns * x), round(region.rows * y))

    def _cell_at(self, position: QPointF) -> Cell:
        area, (rows, columns) = self.area(), shape(self.drawing.grid)
        row = (position.y() - area.y()) * rows // area.height()
        column = (position.x() - area.x()) * columns // area.width()
        return int(min(max(row, -rows), 2 * rows)), int(min(max(column, -columns), 2 * columns))

    def paintEvent(self, event: QPaintEvent) -> None:
        drawing, area = self.drawing, self.area()
        with QPainter(self) as painter:
            untouched = self.missing and drawing.shown == drawing.grid and not drawing.floating
            painter.setOpacity(0.25 if untouched else 1)
            grids.paint(painter, drawing.shown, area)
            painter.setOpacity(1)
            if untouched:
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Draw the output here")
            if self.active:
                painter.setPen(QPen(theme.colours["accent"], 2))
                painter.drawRect(area.adjusted(-2, -2, 3, 3))
            if self.pointer and self.pointer in edits.whole(drawing.grid):
                painter.setPen(QPen(QColor(255, 255, 255, 170), 2))
                painter.drawRect(self.box(Region(*self.pointer, 1, 1)).adjusted(2, 2, -1, -1))
            if drawing.marked:
                dashes = QPen(
                    QColor("#FFD54A" if drawing.floating else "white"), 2, Qt.PenStyle.DashLine
                )
                for pen in (QPen(QColor("black"), 2), dashes):
                    painter.setPen(pen)
                    painter.drawRect(self.box(drawing.marked))

    def do(self, action: Callable[[], object]) -> None:
        guarded(action)()
        self.update()
        self.used.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        erasing = event.button() == Qt.MouseButton.RightButton
        picking = (
            event.modifiers() & Modifier.AltModifier
            or event.button() == Qt.MouseButton.MiddleButton
        )
        tool: Tool | None = "pick" if picking else None
        self.setFocus()
        self.do(
            partial(
                self.drawing.press, self._cell_at(event.position()), tool, 0 if erasing else None
            )
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = self._cell_at(event.position())
        self.drawing.drag(self.pointer, solid=not event.modifiers() & Modifier.ShiftModifier)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self.do(self.drawing.release)

    def copy(self) -> None:
        QApplication.clipboard().setText(ENCODINGS["digits"].write(self.drawing.copy()))

    def cut(self) -> None:
        self.copy()
        self.drawing.clear()

    def paste(self) -> None:
        """Text in any encoding, so that a grid can come from Excel or from a model's reply."""
        found = [
            f.grid for f in find_grids(QApplication.clipboard().text()[:200_000].lower()) if f.grid
        ]
        if not found or max(shape(found[-1])) > LARGEST_SIDE:
            raise PuzzleboxError(
                f"The clipboard holds no grid of up to {LARGEST_SIDE} cells each way."
            )
        self.drawing.paste(found[-1])

    def _arrow(self, down: int, across: int) -> None:
        if self.drawing.marked:
            self.drawing.nudge(down, across)
        else:
            row, column = self.pointer or (-down, -across)
            rows, columns = shape(self.drawing.grid)
            self.pointer = (
                min(max(row + down, 0), rows - 1),
                min(max(column + across, 0), columns - 1),
            )

    def _tap(self) -> None:
        self.drawing.press(self.pointer or (0, 0))
        self.drawing.release()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        drawing = self.drawing
        actions: dict[int, Callable[[], object]] = {
            Key.Key_Return: drawing.put_down,
            Key.Key_Enter: drawing.put_down,
            Key.Key_Escape: drawing.cancel,
            Key.Key_Space: self._tap,
            **{key: partial(self._arrow, *step) for key, step in ARROWS.items()},
        }
        if event.key() in actions:
            self.do(actions[event.key()])
        elif event.matches(QKeySequence.StandardKey.Undo) and drawing.floating:
            self.do(drawing.cancel)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.ShortcutOverride and self.drawing.floating:
            if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo):
                event.accept()  # what floats has not been saved, so undoing it is dropping it
                return True
        elif kind == QEvent.Type.FocusIn:
            self.used.emit()
        elif kind in (QEvent.Type.FocusOut, QEvent.Type.Hide) and self.drawing.floating:
            guarded(self.drawing.put_down)()
        elif kind == QEvent.Type.Leave:
            self.pointer = None
            self.update()
        return super().event(event)
