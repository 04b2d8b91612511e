"""Under a chart: its mixed model as tables, one sentence to copy, and the results in words."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QCursor, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication, QTextEdit, QToolTip, QWidget

from puzzlebox.core.analysis.apa import unbroken
from puzzlebox.core.charts.chart import Chart
from puzzlebox.core.charts.model_tables import Findings
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row, scrolled, tabbed
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import Action, button, label, more_button, named

EFFECTS, MEANS, CONTRASTS, WORDS = range(4)
TABLES = ("effects", "means", "contrasts")
FITTING = "Fitting the model…"


class Sentences(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("Results in words")
        self._lines: list[str] = []

    def show_lines(self, lines: list[str], with_headings: bool = False) -> None:
        """A heading begins with # or ##."""
        if lines == self._lines:
            return
        self._lines, position = lines, self.verticalScrollBar().value()
        self.clear()
        cursor = QTextCursor(self.document())
        for line in lines:
            marks = len(line) - len(line.lstrip("#")) if with_headings else 0
            block, appearance = QTextBlockFormat(), QTextCharFormat()
            block.setTopMargin((2, 20, 8)[marks])
            appearance.setFontWeight(600 if marks else 400)
            appearance.setFontPointSize(self.font().pointSizeF() + 2 * (marks == 1))
            if cursor.position():
                cursor.insertBlock(block)
            cursor.insertText(unbroken(line[marks:].strip()), appearance)
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(position)


class FindingsPanel(QWidget):
    export = Signal(object)  # a Chart that is a table
    copy = Signal(object)
    keep = Signal(str)  # which of the findings' tables

    def __init__(self) -> None:
        super().__init__()
        self.findings: Findings | None = None
        self._chosen: int | None = None  # the tab, once the user has picked one
        self.effects = TextTable("Effects", wraps=True)
        self.means = TextTable("Means", wraps=True)
        self.contrasts = TextTable("Contrasts", wraps=True)
        self.sentences = Sentences()
        self.apa = named(label(wrap=True), "APA sentence")
        self.remarks = label(role="help", wrap=True)
        self._notes = [label(role="help", wrap=True) for _ in range(2)]
        beside = scrolled(column(self.remarks, self.apa, STRETCH))
        self.tabs, self._pages = tabbed(
            {
                "Effects": holder(row((self.effects, 1), (beside, 1), spacing=16)),
                "Means": holder(column((self.means, 1), self._notes[0], spacing=4)),
                "Contrasts": holder(column((self.contrasts, 1), self._notes[1], spacing=4)),
                "In words": self.sentences,
            }
        )
        self.tabs.tabBarClicked.connect(self._choose)
        self.tabs.currentChanged.connect(self._offer_buttons)
        self._copy = button("Copy the sentence", self._copy_sentence, "content-copy", "quiet")
        self._export = button(
            "Export this table…", lambda: self.export.emit(self._table()), role="quiet"
        )
        entries: dict[str, Action] = {
            "Copy this table": lambda: self.copy.emit(self._table()),
            "Keep it under Figures": lambda: self.keep.emit(TABLES[self.tabs.currentIndex()]),
        }
        self._more = more_button("More for this table", entries)
        self._top = holder(row(self.tabs, STRETCH, self._copy, self._export, self._more))
        self.setLayout(column(self._top, (self._pages, 1), spacing=4))

    def _choose(self, index: int) -> None:
        self._chosen = index

    def _table(self) -> Chart | None:
        if not (found := self.findings):
            return None
        return {EFFECTS: found.effects, MEANS: found.means, CONTRASTS: found.contrasts}.get(
            self.tabs.currentIndex()
        )

    def _offer_buttons(self) -> None:
        table = self._table()
        self._export.setVisible(bool(table and table.data))
        self._more.setVisible(bool(table and table.data))
        self._copy.setVisible(
            bool(table and self.findings and self.findings.sentence)
            and self.tabs.currentIndex() == EFFECTS
        )

    def _copy_sentence(self) -> None:
        QApplication.clipboard().setText(self.findings.sentence if self.findings else "")
        QToolTip.showText(QCursor.pos(), "Copied", self._copy)

    def wait(self) -> None:
        """The last chart's analysis must not stand under a new one."""
        self._fill(None)
        self.apa.setText(FITTING)
        self.sentences.show_lines([])
        self._top.show()

    def show_words(self, lines: list[str], with_headings: bool = False) -> None:
        """Alone."""
        self._fill(None)
        self._top.hide()
        self.tabs.setTabVisible(WORDS, True)
        self.tabs.setCurrentIndex(WORDS)
        self.sentences.show_lines(lines, with_headings)

    def show_findings(self, findings: Findings, lines: list[str]) -> None:
        self._fill(findings)
        self._top.show()
        self.sentences.show_lines(lines)
        self.tabs.setTabVisible(WORDS, bool(lines))
        self.tabs.setTabVisible(CONTRASTS, bool(findings.contrasts.data))
        self.tabs.updateGeometry()  # Qt does not make room for a tab that is shown again
        usual = (
            EFFECTS
            if len(findings.means.data) > 1 and findings.effects.data
            else WORDS
            if lines
            else MEANS
        )
        is_possible = self._chosen is not None and self.tabs.isTabVisible(self._chosen)
        self.tabs.setCurrentIndex(self._chosen or 0 if is_possible else usual)

    def _fill(self, findings: Findings | None) -> None:
        self.findings = findings
        tables = (
            (findings.effects, findings.means, findings.contrasts)
            if findings
            else (Chart("", []),) * 3
        )
        for widget, note, table in zip(
            (self.effects, self.means, self.contrasts),
            (self.remarks, *self._notes),
            tables,
            strict=True,
        ):
            widget.show_records(table.data)
            note.setText(table.note)
        self.effects.setVisible(bool(tables[0].data))
        self.apa.setText(unbroken(findings.sentence) if findings else "")
        self.apa.setVisible(not findings or bool(findings.sentence))
        self._offer_buttons()
