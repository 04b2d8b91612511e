"""The page as it will print. A click selects, and a drag moves or resizes a panel."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QApplication, QWidget

from puzzlebox.core.publish.figures import arranging
from puzzlebox.core.publish.figures.arranging import Side
from puzzlebox.core.publish.figures.page.layout import BETWEEN
from puzzlebox.core.publish.figures.page.scene import PAGE, Box, Point, Scene, Thing
from puzzlebox.core.publish.figures.recipe import Panel, Recipe
from puzzlebox.gui.common import theme

MARGIN = 16  # pixels
LOWEST_ROW = 10.0  # mm


@dataclass(frozen=True)
class Handle:
    """The gap between two panels, or under a row."""

    box: Box
    row: int
    between: tuple[Panel, Panel] | None = None


def _handles(recipe: Recipe, scene: Scene) -> Iterator[Handle]:
    for number, row in enumerate(recipe.rows):
        for left, right in pairwise(row.panels):
            box = scene.panels[left.id]
            yield Handle(
                Box(box.right, box.top, box.right + BETWEEN, box.bottom), number, (left, right)
            )
        bottom = scene.panels[row.panels[0].id].bottom
        yield Handle(Box(0, bottom, scene.width, bottom + BETWEEN), number)


def _side(box: Box, x: float, y: float) -> Side:
    down = (y - box.top) / box.height
    if not 0.25 < down < 0.75:
        return "above" if down < 0.5 else "below"
    return "left" if x < box.middle[0] else "right"


class Sheet(QWidget):
    picked = Signal(object)  # a Thing
    rearranged = Signal(object)  # the new Recipe

    def __init__(self) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("The figure")
        self.setMouseTracking(True)
        self.scene: Scene | None = None
        self.image = QImage()
        self.selected = PAGE
        self.scale = 4.0  # pixels for a millimetre
        self._recipe = Recipe()
        self._fitted = QPixmap()
        self._pressed: QPointF | None = None
        self._dragged: Handle | int | None = None  # a gap, or a panel's id
        self._pointer: Point = 0, 0

    def show_page(self, recipe: Recipe, scene: Scene | None, image: QImage) -> None:
        self._recipe, self.scene, self.image, self._fitted = recipe, scene, image, QPixmap()
        self.set_scale(self.scale)

    def set_scale(self, scale: float) -> None:
        self.scale = scale
        width, height = (self.scene.width, self.scene.height) if self.scene else (0, 0)
        self.setMinimumSize(int(width * scale) + 2 * MARGIN, int(height * scale) + 2 * MARGIN)
        self.update()

    def to_pixels(self, x: float, y: float) -> QPointF:
        left = (self.width() - (self.scene.width if self.scene else 0) * self.scale) // 2
        return QPointF(left + x * self.scale, MARGIN + y * self.scale)

    def _to_mm(self, position: QPointF) -> Point:
        offset = position - self.to_pixels(0, 0)
        return offset.x() / self.scale, offset.y() / self.scale

    def _area(self, box: Box) -> QRectF:
        return QRectF(self.to_pixels(box.left, box.top), self.to_pixels(box.right, box.bottom))

    def _handle_at(self, point: Point) -> Handle | None:
        handles = _handles(self._recipe, self.scene) if self.scene else ()
        return next((handle for handle in handles if handle.box.has(*point)), None)

    def _panel_at(self, point: Point) -> int | None:
        """The nearest."""

        def distance(box: Box) -> float:
            return max(
                box.left - point[0], point[0] - box.right, box.top - point[1], point[1] - box.bottom
            )

        panels = self.scene.panels if self.scene else {}
        return min(panels, key=lambda panel: distance(panels[panel]), default=None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = self._to_mm(event.position())
        if self._pressed is None:
            handle, shapes = self._handle_at(self._pointer), Qt.CursorShape
            self.setCursor(
                shapes.ArrowCursor
                if not handle
                else shapes.SplitHCursor
                if handle.between
                else shapes.SplitVCursor
            )
        elif (
            event.position() - self._pressed
        ).manhattanLength() >= QApplication.startDragDistance():
            start = self._to_mm(self._pressed)
            self._dragged = self._handle_at(start) or self._panel_at(start)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragged, self._pressed, self._dragged = self._pressed, self._dragged, None, None
        point = self._to_mm(event.position())
        if pressed is None or not self.scene:
            return
        if dragged is None:
            self.picked.emit(self.scene.thing_at(*point))
        else:
            self.rearranged.emit(self._dropped(dragged, point))
        self.update()

    def _dropped(self, dragged: Handle | int, point: Point) -> Recipe:
        assert self.scene
        boxes, recipe = self.scene.panels, self._recipe
        if isinstance(dragged, int):
            target = self._panel_at(point) or dragged
            return arranging.moved(recipe, dragged, _side(boxes[target], *point), target)
        if dragged.between:
            left, right = (boxes[panel.id] for panel in dragged.between)
            share = (point[0] - BETWEEN / 2 - left.left) / (left.width + right.width)
            return arranging.divided(recipe, *dragged.between, share)
        height = point[1] - BETWEEN / 2 - boxes[recipe.rows[dragged.row].panels[0].id].top
        return arranging.with_height(recipe, dragged.row, min(max(round(height), LOWEST_ROW), 500))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._pressed = self._dragged = None
            self.update()
        elif event.key() == Qt.Key.Key_Delete and self.selected.kind == "panel":
            self.rearranged.emit(arranging.removed(self._recipe, self.selected.panel))
        else:
            super().keyPressEvent(event)

    def _guide(self) -> Box | None:
        """Where what is being dragged would go."""
        assert self.scene
        (x, y), dragged = self._pointer, self._dragged
        if isinstance(dragged, Handle):
            box = dragged.box
            return (
                box._replace(left=x, right=x) if dragged.between else box._replace(top=y, bottom=y)
            )
        if dragged is None or (target := self._panel_at(self._pointer)) is None:
            return None
        box = self.scene.panels[target].grown(0.5)
        edges: dict[Side, Box] = {
            "left": box._replace(right=box.left),
            "right": box._replace(left=box.right),
            "above": Box(0, box.top, self.scene.width, box.top),
            "below": Box(0, box.bottom, self.scene.width, box.bottom),
        }
        return edges[_side(box, x, y)]

    def _is_selected(self, thing: Thing) -> bool:
        if self.selected.kind == "group":  # in whichever panel
            return thing._replace(panel=0) == self.selected._replace(panel=0)
        return thing == self.selected and thing.kind not in ("page", "panel")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colours["hover"])
            if not self.scene:
                return
            page = self._area(Box(0, 0, self.scene.width, self.scene.height))
            size = (page.size() * self.devicePixelRatioF()).toSize()
            if self._fitted.size() != size:
                smooth = Qt.TransformationMode.SmoothTransformation
                self._fitted = QPixmap.fromImage(self.image.scaled(size, mode=smooth))
                self._fitted.setDevicePixelRatio(self.devicePixelRatioF())
            painter.fillRect(page.adjusted(-1, -1, 1, 2), QColor(0, 0, 0, 50))
            painter.drawPixmap(page.topLeft(), self._fitted)
            self._paint_selection(painter)

    def _paint_selection(self, painter: QPainter) -> None:
        assert self.scene
        accent = QColor("#0B66C3")  # on paper, in either theme
        painter.setPen(QPen(accent, 1, Qt.PenStyle.DashLine))
        for box, thing in self.scene.spots:
            if self._is_selected(thing):
                painter.drawRect(self._area(box))
        panel = self._dragged if isinstance(self._dragged, int) else self.selected.panel
        if panel in self.scene.panels and self.selected.kind != "group":
            painter.drawRect(self._area(self.scene.panels[panel].grown(0.6)))
        if guide := self._guide():
            painter.fillRect(self._area(guide).adjusted(-2, -2, 2, 2), accent)
