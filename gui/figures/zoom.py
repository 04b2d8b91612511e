"""The sheet in a scroll area, fitted to it or at a chosen size."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollArea

from puzzlebox.gui.common.widgets import Choice
from puzzlebox.gui.figures.sheet import MARGIN, Sheet

FIT = 0
ZOOMS = {
    FIT: "Fit",
    75: "75%",
    100: "Print size",
    150: "150%",
    200: "200%",
    300: "300%",
    400: "400%",
}
LARGEST_FIT = 6.0  # pixels for a millimetre


class ZoomArea(QScrollArea):
    zoomed = Signal()

    def __init__(self, sheet: Sheet) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.sheet, self.zoom = sheet, Choice("Zoom", ZOOMS)
        self.zoom.setMinimumContentsLength(7)
        self.setWidget(sheet)
        self.zoom.on_change(self._choose)

    @property
    def pixels_per_mm(self) -> float:
        """That a rendering needs to be sharp."""
        return max(self._chosen, LARGEST_FIT) * self.devicePixelRatioF()

    @property
    def _chosen(self) -> float:
        return float(self.zoom.value / 100 * self.logicalDpiX() / 25.4)

    def fit(self) -> None:
        if self.zoom.value != FIT:
            self.sheet.set_scale(self._chosen)
        elif scene := self.sheet.scene:
            room = self.maximumViewportSize()
            across, down = room.width() - 2 * MARGIN, room.height() - 2 * MARGIN
            self.sheet.set_scale(
                max(min(across / scene.width, down / scene.height, LARGEST_FIT), 0.5)
            )

    def _choose(self) -> None:
        self.fit()
        self.zoomed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
            return
        now = self.sheet.scale * 25.4 / self.logicalDpiX() * 100
        larger = [zoom for zoom in ZOOMS if zoom > now + 1]
        smaller = [zoom for zoom in ZOOMS if zoom < now - 1]
        wanted = larger[:1] if event.angleDelta().y() > 0 else smaller[-1:]
        for zoom in wanted:
            self.zoom.setCurrentIndex(list(ZOOMS).index(zoom))
