"""A chart with its legend, above its analysis."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QLabel, QSplitter, QWidget

from puzzlebox.core.charts import chart as c
from puzzlebox.gui.common import theme
from puzzlebox.gui.common.chart_view import ChartView
from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import clear, column, holder, row, scrolled
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import label
from puzzlebox.gui.results.findings_panel import FindingsPanel

SYMBOLS = (
    "circle",
    "square",
    "triangle-down",
    "triangle",
    "rhombus",
    "plus-thick",
    "close-thick",
    "star",
)


LOWEST_PANEL = 160  # pixels; a chart with more rows than fit is scrolled
FINDINGS_LINES = 12
OPEN = ("rhombus", "triangle", "square")


def _legend_entry(key: c.Key) -> QWidget:
    shapes = {
        c.Bars: "square-rounded",
        c.Heat: "square-rounded",
        c.Published: f"{OPEN[key.appearance.pattern % len(OPEN)]}-outline",
    }
    shape = shapes.get(key.kind) or SYMBOLS[key.appearance.pattern % len(SYMBOLS)]
    mark = QLabel()
    mark.setPixmap(
        theme.icon(
            shape, "text" if key.appearance.colour == c.INK else key.appearance.colour
        ).pixmap(14, 14)
    )
    return holder(row(mark, label(key.label), spacing=4))


def _least_height(panel: c.Panel) -> int:
    """A map of cells needs a line for each of its rows."""
    rows = [len(mark.values) for mark in panel.marks if isinstance(mark, c.Heat)]
    return max(LOWEST_PANEL, 18 * max(rows, default=0) + 70)


class ChartPage(QSplitter):
    picked = Signal(object)  # the Target of a value that was clicked

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.view = ChartView()
        self.table = TextTable("Results", wraps=True)
        self._legend = Flow(across=16)
        self._keys: object = None
        self._targets: dict[tuple[float, float], c.Target] = {}  # of the table, by column and row
        self.view.picked.connect(self.picked)
        self.table.clicked.connect(self._pick_cell)
        self._note = label(role="help", wrap=True)
        self._chart_area = scrolled(column(self.view))
        self.panel = FindingsPanel()
        self.sentences = self.panel.sentences
        self._wanted_height = 0
        self.addWidget(
            holder(
                column(
                    self._legend,
                    (self._chart_area, 1),
                    (self.table, 1),
                    self._note,
                    QWidget(),
                    spacing=4,
                )
            )
        )
        self.addWidget(self.panel)
        self.setStretchFactor(0, 1)

    def show_chart(self, chart: c.Chart) -> None:
        if self._keys != (keys := (chart.keys, theme.colours["text"].name())):
            self._keys = keys
            clear(self._legend)
            for key in chart.keys:
                self._legend.addWidget(_legend_entry(key))
        self._chart_area.setVisible(bool(chart.panels))
        self.table.setVisible(bool(chart.data and not chart.panels))
        if chart.panels:
            self.view.setMinimumHeight(chart.rows * max(map(_least_height, chart.panels)))
            self.view.show_chart(chart)
        else:
            self.table.show_records(chart.data)
        self._targets = {(target.x, target.y): target for target in chart.targets}
        hint = " Click a cell to review its attempts." if chart.targets else ""
        self._note.setText(f"{chart.caption} {chart.note}{hint}")

    def _pick_cell(self, index: QModelIndex) -> None:
        if target := self._targets.get((index.column(), index.row())):
            self.picked.emit(target)

    def show_words(self, sentences: list[str], is_all: bool = False) -> None:
        """`is_all` if there is neither a chart nor a table above them."""
        self.panel.setVisible(bool(sentences) or is_all)
        self.panel.show_words(sentences, with_headings=is_all)
        letters = max(self.width() // self.fontMetrics().averageCharWidth(), 1)
        lines = sum(len(sentence) // letters + 1 for sentence in sentences)
        self._make_room(100 if is_all else min(lines, 6) + 1)

    def await_findings(self) -> None:
        self.panel.show()
        self.panel.wait()
        self._make_room(FINDINGS_LINES)

    def _make_room(self, lines: int) -> None:
        """The user's own division of the page lasts until another is called for."""
        height = lines * (self.fontMetrics().lineSpacing() + 2)
        if height != self._wanted_height:
            self._wanted_height = height
            self.setSizes([max(self.height() - height, 1), height])
