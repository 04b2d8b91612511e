"""A chart with its legend, above what it shows in words."""

from PySide6.QtWidgets import QLabel, QTextEdit, QWidget

from puzzlebox.core.figures import chart as c
from puzzlebox.gui import theme
from puzzlebox.gui.chart_view import ChartView
from puzzlebox.gui.flow import Flow
from puzzlebox.gui.widgets import clear, column, holder, label, named, row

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


def _legend_entry(key: c.Key) -> QWidget:
    shapes = {c.Bars: "square-rounded", c.Published: "rhombus-outline"}
    shape = shapes.get(key.kind) or SYMBOLS[key.look.pattern % len(SYMBOLS)]
    mark = QLabel()
    mark.setPixmap(
        theme.icon(shape, "text" if key.look.colour == c.INK else key.look.colour).pixmap(14, 14)
    )
    return holder(row(mark, label(key.label), spacing=4))


class ChartPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view, self._legend = ChartView(), Flow(across=16)
        self._keys: object = None
        self._note = label(role="help", wrap=True)
        self.sentences = named(QTextEdit(readOnly=True, tabChangesFocus=True), "Results in words")
        self.sentences.document().documentLayout().documentSizeChanged.connect(self._fit_sentences)
        self.setLayout(column(self._legend, (self.view, 1), self._note, self.sentences))

    def _fit_sentences(self) -> None:
        most = self.fontMetrics().lineSpacing() * 7 + 12
        self.sentences.setFixedHeight(
            min(round(self.sentences.document().size().height()) + 4, most)
        )

    def show_chart(self, chart: c.Chart, sentences: list[str]) -> None:
        if self._keys != (keys := (chart.keys, theme.colours["text"].name())):
            self._keys = keys
            clear(self._legend)
            for key in chart.keys:
                self._legend.addWidget(_legend_entry(key))
        self.view.show_chart(chart)
        self._note.setText(f"{chart.caption} {chart.note}")
        if (text := "\n".join(sentences)) != self.sentences.toPlainText():
            scrolled = self.sentences.verticalScrollBar().value()
            self.sentences.setPlainText(text)
            self.sentences.verticalScrollBar().setValue(scrolled)
