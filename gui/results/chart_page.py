"""A chart with its legend, above what it shows in words."""

from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QLabel, QTextEdit, QWidget

from puzzlebox.core.analysis.wording import unbroken
from puzzlebox.core.charts import chart as c
from puzzlebox.gui.common import theme
from puzzlebox.gui.common.chart_view import ChartView
from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import clear, column, holder, row, scrolled
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import label, named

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
OPEN = ("rhombus", "triangle", "square")


def _legend_entry(key: c.Key) -> QWidget:
    shapes = {
        c.Bars: "square-rounded",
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


class ChartPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view, self.table, self._legend = ChartView(), TextTable("Results"), Flow(across=16)
        self._keys: object = None
        self._lines: list[str] = []
        self._text_only = False
        self._note = label(role="help", wrap=True)
        self._chart_area = scrolled(column(self.view))
        self.sentences = named(QTextEdit(readOnly=True, tabChangesFocus=True), "Results in words")
        self.sentences.document().documentLayout().documentSizeChanged.connect(self._fit_sentences)
        self.setLayout(
            column(
                self._legend,
                (self._chart_area, 100),
                (self.table, 100),
                self._note,
                (self.sentences, 1),
            )
        )

    def _fit_sentences(self) -> None:
        wanted = round(self.sentences.document().size().height()) + 4
        height = min(wanted, self.fontMetrics().lineSpacing() * 7 + 12)
        self.sentences.setMinimumHeight(height)
        self.sentences.setMaximumHeight(100_000 if self._text_only else height)

    def show_chart(self, chart: c.Chart, sentences: list[str]) -> None:
        if self._keys != (keys := (chart.keys, theme.colours["text"].name())):
            self._keys = keys
            clear(self._legend)
            for key in chart.keys:
                self._legend.addWidget(_legend_entry(key))
        self._text_only = not (chart.panels or chart.data)
        self._chart_area.setVisible(bool(chart.panels))
        self.table.setVisible(not (chart.panels or self._text_only))
        self.sentences.setVisible(bool(sentences) or self._text_only)
        if chart.panels:
            self.view.setMinimumHeight(chart.rows * LOWEST_PANEL)
            self.view.show_chart(chart)
        else:
            self.table.show_records(chart.data)
        self._note.setText(f"{chart.caption} {chart.note}")
        if sentences != self._lines:
            self._write(sentences)
        self._fit_sentences()

    def _write(self, lines: list[str]) -> None:
        self._lines, position = lines, self.sentences.verticalScrollBar().value()
        self.sentences.clear()
        cursor = QTextCursor(self.sentences.document())
        for line in lines:
            marks = len(line) - len(line.lstrip("#")) if self._text_only else 0
            block, appearance = QTextBlockFormat(), QTextCharFormat()
            block.setTopMargin((2, 20, 8)[marks])
            appearance.setFontWeight(600 if marks else 400)
            appearance.setFontPointSize(self.font().pointSizeF() + 2 * (marks == 1))
            if cursor.position():
                cursor.insertBlock(block)
            cursor.insertText(unbroken(line[marks:].strip()), appearance)
        self.sentences.verticalScrollBar().setValue(position)
