"""An import's fields as lists to choose from: in a row, or above the file's columns."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QTableWidget, QTableWidgetItem

from puzzlebox.core.imports.interview import Field, Grid
from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import clear, column, holder
from puzzlebox.gui.common.widgets import Choice, label, plain_tip

OnAnswer = Callable[[Field, str], None]
UNANSWERED = "Choose…"
SHOWN_ROWS = 50
WIDTHS = (120, 270)  # of a field or a column, at least and at most


def chooser(field: Field, on_answer: OnAnswer) -> Choice:
    unanswered = {None: UNANSWERED} if field.value is None else {}
    box = Choice(field.title, {**unanswered, **field.choices})
    box.setMinimumContentsLength(4)
    box.setObjectName(field.key)
    box.setProperty("unanswered", field.value is None)
    box.select(field.value)
    box.setToolTip(plain_tip(box.currentText()))
    box.on_change(lambda: None if box.value is None else on_answer(field, box.value))
    return box


def _width(box: Choice, *texts: str) -> int:
    widest = max(map(box.fontMetrics().horizontalAdvance, (box.currentText(), *texts)))
    return min(max(widest + 68, WIDTHS[0]), WIDTHS[1])


class FieldRow(QFrame):
    def __init__(self, on_answer: OnAnswer) -> None:
        super().__init__()
        self._on_answer = on_answer
        self._flow = Flow(across=12, down=8)
        self.setLayout(self._flow)

    def show_fields(self, fields: Sequence[Field], caption: str = "{}") -> None:
        clear(self._flow)
        for field in fields:
            box = chooser(field, self._on_answer)
            title = caption.format(field.title[:60])
            box.setMinimumWidth(_width(box, title))
            one = holder(column(label(title), box, spacing=4))
            self._flow.addWidget(one)
            one.show()
        self.setVisible(bool(fields))


class FileView(QTableWidget):
    """The file's first rows, under a row that says what each column means."""

    def __init__(self, on_answer: OnAnswer) -> None:
        super().__init__()
        self._on_answer = on_answer
        self.setAccessibleName("The file")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def show_file(self, cells: Grid, fields: Sequence[Field]) -> None:
        scrolled = self.horizontalScrollBar().value()
        rows = cells.rows[:SHOWN_ROWS]
        self.setRowCount(0)
        self.setColumnCount(len(cells.headings))
        self.setRowCount(len(rows) + bool(fields))
        self.setHorizontalHeaderLabels([heading[:60] for heading in cells.headings])
        for top, row in enumerate(rows, bool(fields)):
            for left, cell in enumerate(row):
                self.setItem(top, left, QTableWidgetItem(" ".join(str(cell)[:200].split())))
        for left, field in enumerate(fields):
            box = chooser(field, self._on_answer)
            self.setCellWidget(0, left, box)
            self.setRowHeight(0, box.sizeHint().height() + 2)
            texts = (str(row[left])[:60] for row in rows[:10])
            self.setColumnWidth(left, _width(box, field.title, *texts))
        self.updateGeometries()
        self.horizontalScrollBar().setValue(scrolled)
