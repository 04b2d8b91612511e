"""Paint ARC grids, crisp at any size."""

from functools import lru_cache

from PySide6.QtCore import QLine, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from puzzlebox.core.trials.grids.grid import COLOUR_BLIND_PALETTE, PALETTE, Grid, shape
from puzzlebox.gui.common import theme

LINES = QColor("#555555")


@lru_cache(maxsize=1)
def _options() -> tuple[bool, bool]:
    stored = theme.preferences()
    return stored.value("grids/digits") in (True, "true"), stored.value("grids/safe") in (
        True,
        "true",
    )


def shows_digits() -> bool:
    return _options()[0]


def is_colour_blind() -> bool:
    return _options()[1]


def set_options(digits: bool, colour_blind: bool) -> None:
    stored = theme.preferences()
    stored.setValue("grids/digits", digits)
    stored.setValue("grids/safe", colour_blind)
    stored.sync()
    _options.cache_clear()
    theme.changes.changed.emit()


def palette() -> tuple[str, ...]:
    return COLOUR_BLIND_PALETTE if is_colour_blind() else PALETTE


def ink_on(colour: str) -> QColor:
    fill = QColor(colour)
    light = 0.3 * fill.red() + 0.59 * fill.green() + 0.11 * fill.blue() > 130
    return QColor("black" if light else "white")


def place(grid: Grid, room: QRect, largest_cell: int = 64) -> QRect:
    """Where a grid goes: centred, with cells of whole pixels wherever there is room for that."""
    rows, columns = shape(grid)
    cell = min((room.width() - 1) / columns, (room.height() - 1) / rows, largest_cell)
    cell = int(cell) if cell >= 2 else cell
    area = QRect(0, 0, max(round(cell * columns), 1), max(round(cell * rows), 1))
    area.moveCenter(room.center())
    return area


@lru_cache(maxsize=512)
def _pixels(grid: Grid, colours: tuple[str, ...]) -> QImage:
    data, (rows, columns) = b"".join(map(bytes, grid)), shape(grid)
    image = QImage(data, columns, rows, columns, QImage.Format.Format_Indexed8)
    image.setColorTable([QColor(colour).rgb() for colour in colours])
    return image.convertToFormat(QImage.Format.Format_RGB32)  # a copy, which outlives `data`


def paint(painter: QPainter, grid: Grid, area: QRect) -> None:
    rows, columns = shape(grid)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(area, _pixels(grid, palette()))
    cell = area.width() // columns
    left, top, width, height = (area.x(), area.y(), area.width(), area.height())
    if cell >= 7:
        painter.setPen(QPen(LINES, 0))
        across = [
            QLine(left, top + n * cell, left + width, top + n * cell) for n in range(rows + 1)
        ]
        down = [
            QLine(left + n * cell, top, left + n * cell, top + height) for n in range(columns + 1)
        ]
        painter.drawLines(across + down)
    if cell >= 9 and shows_digits():
        ratio = painter.device().devicePixelRatioF()
        glyphs = [_digit(n, cell, colour, ratio) for n, colour in enumerate(palette())]
        for y, row in enumerate(grid):
            for x, colour in enumerate(row):
                painter.drawImage(left + x * cell, top + y * cell, glyphs[colour])
    painter.restore()


def _clear_image(size: QSize, ratio: float) -> QImage:
    image = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    return image


@lru_cache(maxsize=200)
def _digit(digit: int, cell: int, colour: str, ratio: float) -> QImage:
    image = _clear_image(QSize(cell, cell), ratio)
    with QPainter(image) as painter:
        font = painter.font()
        font.setPixelSize(min(max(round(cell * 0.55), 8), 20))
        painter.setFont(font)
        painter.setPen(ink_on(colour))
        painter.drawText(QRect(1, 1, cell - 1, cell - 1), Qt.AlignmentFlag.AlignCenter, str(digit))
    return image


def picture(grid: Grid, side: int, ratio: float) -> QImage:
    area = place(grid, QRect(0, 0, side, side), 18)
    area.moveTo(0, 0)
    image = _clear_image(area.size() + QSize(1, 1), ratio)
    with QPainter(image) as painter:
        paint(painter, grid, area)
    return image
