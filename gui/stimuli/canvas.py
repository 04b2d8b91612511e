"""One grid on screen. It turns the mouse and keys into calls on a Drawing, and paints the result."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QLine, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from puzzlebox.core.stimuli.arc import edits
from puzzlebox.core.stimuli.arc.drawing import Drawing
from puzzlebox.core.stimuli.arc.edits import Region
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.core.trials.grids.finder import find_grids
from puzzlebox.core.trials.grids.grid import LARGEST_SIDE, Cell, shape
from puzzlebox.gui.common import grids, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.models.base.errors import PuzzleboxError

Key, Modifier = Qt.Key, Qt.KeyboardModifier
ARROWS = {Key.Key_Up: (-1, 0), Key.Key_Down: (1, 0), Key.Key_Left: (0, -1), Key.Key_Right: (0, 1)}
MARGIN = 4
ZOOM_STEP = 1.4
LARGEST_CELL = 96  # pixels, when zoomed in


class Canvas(QWidget):
    used = Signal()  # it took the focus, or the pen or the selection may have changed
    pointed = Signal()

    def __init__(self, name: str, drawing: Drawing) -> None:
        super().__init__(
            mouseTracking=True, accessibleName=name, focusPolicy=Qt.FocusPolicy.StrongFocus
        )
        self.drawing = drawing
        self.missing = False  # an output not yet drawn, which is shown faint
        self.active = False
        self.pointer: Cell | None = None  # under the mouse, or moved there with the arrow keys
        self.zoom = 1.0  # at which the grid fits
        self._pan = QPoint()
        self._panning_from: QPoint | None = None
        self._was_pressed = False  # since it was last shown
        self.setMinimumSize(160, 120)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def area(self) -> QRect:
        room = self.rect().adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        area = grids.place(self.drawing.shown, room)
        if self.zoom > 1:
            rows, columns = shape(self.drawing.shown)
            cell = round(area.width() / columns * self.zoom)
            area = QRect(0, 0, cell * columns, cell * rows)
            area.moveCenter(room.center() + self._pan)
        return area

    def pan_by(self, step: QPoint) -> None:
        """No further than brings the grid's edge into view."""
        area, wanted = self.area(), self._pan + step
        across = max((area.width() - self.width()) // 2 + 2 * MARGIN, 0)
        down = max((area.height() - self.height()) // 2 + 2 * MARGIN, 0)
        self._pan = QPoint(min(max(wanted.x(), -across), across), min(max(wanted.y(), -down), down))
        self.update()

    def zoom_by(self, times: float, about: QPoint | None = None) -> None:
        """The cell under `about` stays where it is."""
        before = self.area()
        if times > 1 and before.width() >= LARGEST_CELL * len(self.drawing.shown[0]):
            return
        self.zoom = max(self.zoom * times, 1)
        offset = (about or self.rect().center()) - before.center()
        self.pan_by(offset * (1 - self.area().width() / before.width()))

    def fit(self) -> None:
        self.zoom, self._pan = 1, QPoint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Modifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position().toPoint())
        elif self.zoom > 1:
            step = event.angleDelta() / 2
            is_sideways = event.modifiers() & Modifier.ShiftModifier and not step.x()
            self.pan_by(step.transposed() if is_sideways else step)
        else:
            event.ignore()

    def _outline(self, cells: set[Cell]) -> list[QLine]:
        area, (rows, columns) = self.area(), shape(self.drawing.shown)

        def corner(row: int, column: int) -> QPoint:
            step = QPoint(column * area.width() // columns, row * area.height() // rows)
            return area.topLeft() + step

        lines = []
        for r, c in cells:
            for neighbour, edge in (((r - 1, c), r), ((r + 1, c), r + 1)):
                if neighbour not in cells:
                    lines.append(QLine(corner(edge, c), corner(edge, c + 1)))
            for neighbour, edge in (((r, c - 1), c), ((r, c + 1), c + 1)):
                if neighbour not in cells:
                    lines.append(QLine(corner(r, edge), corner(r + 1, edge)))
        return lines

    def box(self, region: Region) -> QRect:
        area, (rows, columns) = self.area(), shape(self.drawing.shown)
        x, y = area.width() / columns, area.height() / rows
        left, top = area.x() + round(region.left * x), area.y() + round(region.top * y)
        return QRect(left, top, round(region.columns * x), round(region.rows * y))

    def _cell_at(self, position: QPointF) -> Cell:
        area, (rows, columns) = self.area(), shape(self.drawing.shown)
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
                outline = self._outline(drawing.marked)
                for pen in (QPen(QColor("black"), 2), dashes):
                    painter.setPen(pen)
                    painter.drawLines(outline)

    def do(self, action: Callable[[], object]) -> None:
        guarded(action)()
        self.update()
        self.used.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        if event.button() == Qt.MouseButton.MiddleButton:
            self._panning_from = event.position().toPoint()
            return
        held = event.modifiers()
        self._was_pressed = True
        press = partial(
            self.drawing.press,
            self._cell_at(event.position()),
            tool="pick" if held & Modifier.AltModifier else None,
            colour=0 if event.button() == Qt.MouseButton.RightButton else None,
            adding=bool(held & Modifier.ShiftModifier),
            copying=bool(held & Modifier.ControlModifier),
        )
        self.do(press)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """If the first click was on whatever opened the editor, the second is not meant for it."""
        cell = self._cell_at(event.position())
        if not self._was_pressed:
            return
        if self.drawing.pen.tool == "object":
            self.do(partial(self.drawing.select_touching, cell))
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning_from is not None:
            self.pan_by(event.position().toPoint() - self._panning_from)
            self._panning_from = event.position().toPoint()
        self.pointer = self._cell_at(event.position())
        solid = not event.modifiers() & Modifier.ShiftModifier
        guarded(partial(self.drawing.drag, self.pointer, solid))()
        self.update()
        self.pointed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._panning_from = None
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
            rows, columns = shape(self.drawing.shown)
            self.pointer = (
                min(max(row + down, 0), rows - 1),
                min(max(column + across, 0), columns - 1),
            )
            cell = self.box(Region(*self.pointer, 1, 1))
            if not self.rect().contains(cell):
                self.pan_by(self.rect().center() - cell.center())

    def _tap(self) -> None:
        if self.drawing.floating:
            self.drawing.stamp()
        else:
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
        if kind == QEvent.Type.Hide:
            self._was_pressed = False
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
            self.pointed.emit()
        return super().event(event)
