"""Paint a Chart on screen with pyqtgraph. Files are matplotlib's job."""

import html
import textwrap
from collections import defaultdict
from typing import Any, assert_never

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip

from puzzlebox.core.charts import chart as c
from puzzlebox.gui.common import grids, theme
from puzzlebox.gui.common.widgets import plain_tip

SYMBOLS = ("o", "s", "t", "t1", "d", "+", "x", "star")
REACH = 28  # pixels within which the pointer finds a value


def _colour(appearance: c.Appearance, alpha: int = 255) -> QColor:
    colour = QColor(theme.colours["text"] if appearance.colour == c.INK else appearance.colour)
    colour.setAlpha(alpha)
    return colour


def _frame(chart: c.Chart) -> object:
    return chart.columns, [(panel.title, panel.x, panel.y) for panel in chart.panels]


class ChartView(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    picked = Signal(object)  # a Target

    def __init__(self) -> None:
        super().__init__()
        self.chart: c.Chart | None = None
        self.plots: list[Any] = []
        self._columns = self._ink = 0
        self.setAntialiasing(True)
        self.ci.setContentsMargins(0, 0, 4, 0)
        self.viewport().installEventFilter(self)

    def sizeHint(self) -> QSize:
        return QSize(320, 200)

    def show_chart(self, chart: c.Chart) -> None:
        before, self.chart = self.chart, chart
        same_frame = (
            before and self._ink == theme.colours["text"].rgb() and _frame(before) == _frame(chart)
        )
        self._ink = theme.colours["text"].rgb()
        self.setAccessibleName(f"Chart: {chart.title}")
        self.setBackground(theme.colours["surface"])
        if (len(self.plots), self._columns) != (len(chart.panels), chart.columns):
            self.ci.clear()
            self._columns = chart.columns
            self.plots = [
                self._new_plot(*divmod(n, chart.columns)) for n in range(len(chart.panels))
            ]
            for index in range(self.ci.layout.columnCount()):
                self.ci.layout.setColumnStretchFactor(index, int(index < chart.columns))
        for plot, panel in zip(self.plots, chart.panels, strict=True):
            plot.clear()
            for item in _items(panel):
                plot.addItem(item, ignoreBounds=True)
        if not same_frame:
            self._label()

    def _new_plot(self, row: int, column: int) -> Any:
        plot = self.ci.addPlot(row, column, enableMenu=False)  # its own SVG export is broken
        plot.setPreferredSize(10, 10)  # or panels are as unequal as their labels
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.disableAutoRange()
        for side in ("left", "bottom"):
            plot.getAxis(side).enableAutoSIPrefix(False)
        return plot

    def _label(self) -> None:
        """Titles and axes, with text broken to suit the width."""
        if self.chart is None:
            return
        font = theme.smaller(self.font())
        text = theme.colours["text"]
        muted = theme.colours["muted"]
        size, letter = f"{font.pointSizeF()}pt", self.fontMetrics().averageCharWidth()
        room = max(self.width() // self.chart.columns - 70, 60)
        for index, (plot, panel) in enumerate(zip(self.plots, self.chart.panels, strict=True)):
            title = self.fontMetrics().elidedText(panel.title, Qt.TextElideMode.ElideMiddle, room)
            plot.setTitle(
                html.escape(title) if title else None, color=text.name(), size=size, bold=True
            )
            per_tick = max(int(room / max(len(panel.x.ticks), 1) / letter), 3)
            x_label, y_label = self.chart.shows_labels(index)
            axes = ("bottom", panel.x, x_label, per_tick), ("left", panel.y, y_label, 28)
            for side, axis, labelled, width in axes:
                ticks = [
                    (
                        at,
                        textwrap.fill(
                            t, width, break_long_words=False, max_lines=3, placeholder="…"
                        ),
                    )
                    for at, t in axis.ticks
                ]
                item = plot.getAxis(side)
                item.setTicks([ticks])
                item.setStyle(tickFont=font, tickLength=4, hideOverlappingLabels=False)
                item.setPen(theme.colours["strong_border"])
                item.setTextPen(muted)
                name = html.escape(axis.label) if labelled and axis.label else None
                item.setLabel(name, **{"color": muted.name(), "font-size": size})
                lines = [t.split("\n") for _, t in ticks] or [[""]]
                if side == "bottom":
                    item.setHeight(
                        (max(map(len, lines)) + bool(name)) * self.fontMetrics().height() + 12
                    )
                else:
                    widest = max(
                        self.fontMetrics().horizontalAdvance(part) for t in lines for part in t
                    )
                    item.setWidth(widest + 12 + 18 * bool(name))
            plot.invertY(panel.y.limits[0] > panel.y.limits[1])
            plot.setRange(xRange=panel.x.limits, yRange=sorted(panel.y.limits), padding=0)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._label()

    def target_at(self, position: QPointF) -> c.Target | None:
        """The value nearest the pointer; anywhere on a bar finds that bar."""
        point = self.mapToScene(position.toPoint())
        for plot, panel in zip(self.plots, self.chart.panels if self.chart else (), strict=False):
            if not plot.vb.sceneBoundingRect().contains(point) or not panel.targets:
                continue
            at = plot.vb.mapSceneToView(point)
            for bars in (mark for mark in panel.marks if isinstance(mark, c.Bars | c.Boxes)):
                if any(abs(at.x() - x) <= bars.width / 2 for x in bars.x):
                    return min(panel.targets, key=lambda target: abs(target.x - at.x()))
            offsets = [plot.vb.mapViewToScene(QPointF(t.x, t.y)) - point for t in panel.targets]
            distances = [offset.manhattanLength() for offset in offsets]
            if min(distances) <= REACH or any(isinstance(mark, c.Heat) for mark in panel.marks):
                return panel.targets[distances.index(min(distances))]
        return None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            target = self.target_at(event.position())
            self.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if target else Qt.CursorShape.ArrowCursor
            )
            tip = plain_tip(f"{target.text}\nClick to see these trials.") if target else ""
            QToolTip.showText(event.globalPosition().toPoint(), tip, self)
            if target and event.type() == QEvent.Type.MouseButtonRelease:
                QToolTip.hideText()
                self.picked.emit(target)
        return False


def _items(panel: c.Panel) -> list[Any]:
    """Bars, intervals and dots are merged by look, since every item costs a millisecond."""
    bars: list[tuple[float, float, float, QColor]] = []
    spans: dict[c.Appearance, list[tuple[float, float, float]]] = defaultdict(list)
    dots: dict[c.Appearance, list[tuple[float, float]]] = defaultdict(list)
    below, above = [], []
    for mark in panel.marks:
        match mark:
            case c.Bars():
                bars += [
                    (x, h, mark.width, _colour(mark.appearance))
                    for x, h in zip(mark.x, mark.height, strict=True)
                ]
            case c.Boxes():
                _, lower, _, upper, _ = np.transpose(mark.values)
                brush, ink = _colour(mark.appearance), pg.mkPen(theme.colours["text"], width=1.5)
                below.append(
                    pg.BarGraphItem(
                        x=mark.x,
                        y0=lower,
                        y1=upper,
                        width=mark.width,
                        brush=brush,
                        pen=pg.mkPen(None),
                    )
                )
                ends = np.reshape(mark.strokes(), (-1, 2))
                above.append(pg.PlotCurveItem(ends[:, 0], ends[:, 1], connect="pairs", pen=ink))
            case c.Intervals():
                spans[mark.appearance] += zip(mark.x, mark.low, mark.high, strict=True)
            case c.Points():
                dots[mark.appearance] += zip(mark.x, mark.y, strict=True)
            case c.Line():
                x, y, colour = np.asarray(mark.x), np.asarray(mark.y), _colour(mark.appearance)
                if mark.joined:
                    above.append(
                        pg.PlotCurveItem(x, y, pen=pg.mkPen(colour, width=2), antialias=True)
                    )
                if mark.markers:
                    symbol = SYMBOLS[mark.appearance.pattern % len(SYMBOLS)]
                    above.append(
                        pg.ScatterPlotItem(
                            x,
                            y,
                            symbol=symbol,
                            size=8 if mark.joined else 12,
                            pen=None,
                            brush=colour,
                        )
                    )
            case c.Published():
                ink, paper = pg.mkPen(theme.colours["text"], width=1.5), theme.colours["surface"]
                above.append(
                    pg.ScatterPlotItem(
                        mark.x,
                        mark.y,
                        symbol=("d", "t1", "s")[mark.appearance.pattern],
                        size=11,
                        pen=ink,
                        brush=paper,
                    )
                )
            case c.Band():
                edges = (
                    pg.PlotCurveItem(np.asarray(mark.x), np.asarray(y))
                    for y in (mark.low, mark.high)
                )
                below.append(pg.FillBetweenItem(*edges, brush=_colour(mark.appearance, 70)))
            case c.Rule():
                pen = pg.mkPen(theme.colours["muted"], dash=[5, 4])
                if mark.span:
                    above.append(pg.PlotCurveItem(list(mark.span), [mark.y] * 2, pen=pen))
                else:
                    above.append(pg.InfiniteLine(mark.y, angle=0, pen=pen))
            case c.Label():
                above.append(_text(mark.x, mark.y, mark.text, theme.colours["text"], 1))
            case c.Heat():
                paper = theme.colours["surface"]
                colours = [
                    [c.heat_colour(value, paper.name()) for value in row] for row in mark.values
                ]
                below.append(_cells(colours, -0.5, -0.5))
                below.append(_gutters(len(colours[0]), len(colours), paper))
                above += [
                    _text(x, y, text, grids.ink_on(colours[y][x]), 0.5)
                    for y, row in enumerate(mark.texts)
                    for x, text in enumerate(row)
                    if text and len(row) * len(mark.texts) <= 400
                ]
            case _:
                assert_never(mark)
    if bars:
        xs, heights, widths, brushes = map(list, zip(*bars, strict=True))
        below.append(
            pg.BarGraphItem(
                x=xs, height=heights, width=np.array(widths), brushes=brushes, pen=pg.mkPen(None)
            )
        )
    for appearance, points in dots.items():
        brush = _colour(appearance, 110 if appearance.colour == c.INK else 150)
        below.append(
            pg.ScatterPlotItem(pos=np.array(points), size=5, pen=None, brush=brush, antialias=True)
        )
    for appearance, triples in spans.items():
        x, low, high = np.array(triples).T
        pen = pg.mkPen(_colour(appearance), width=1.5)
        below.append(
            pg.PlotCurveItem(
                x.repeat(2), np.column_stack([low, high]).ravel(), connect="pairs", pen=pen
            )
        )
    return below + above


def _text(x: float, y: float, text: str, colour: QColor, anchor: float) -> Any:
    item = pg.TextItem(text, colour, anchor=(0.5, anchor))
    item.setFont(theme.smaller(item.textItem.font()))
    item.setPos(x, y)
    return item


def _gutters(columns: int, rows: int, paper: QColor) -> Any:
    across = [((-0.5, y - 0.5), (columns - 0.5, y - 0.5)) for y in range(rows + 1)]
    down = [((x - 0.5, -0.5), (x - 0.5, rows - 0.5)) for x in range(columns + 1)]
    ends = np.reshape(across + down, (-1, 2))
    return pg.PlotCurveItem(ends[:, 0], ends[:, 1], connect="pairs", pen=pg.mkPen(paper))


def _cells(colours: list[list[str]], left: float, top: float) -> Any:
    pixels = np.array(
        [[list(bytes.fromhex(colour[1:])) for colour in row] for row in colours], np.uint8
    )
    item = pg.ImageItem(pixels, axisOrder="row-major", levels=(0, 255))
    item.setRect(QRectF(left, top, len(colours[0]), len(colours)))
    return item
