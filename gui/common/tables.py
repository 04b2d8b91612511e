"""Read-only tables of plain text."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView

from puzzlebox.core.analysis.apa import cell_text
from puzzlebox.gui.common.sidebar import Index
from puzzlebox.gui.common.widgets import plain_tip

Role = Qt.ItemDataRole
ROOT = QModelIndex()
MOST_LINES = 3  # in a row of a table that wraps
NARROWEST = 160  # pixels, for a column that wants more


class HeadedModel(QAbstractTableModel):
    """Columns with headings, and numbered rows."""

    headings: Sequence[str] = ()
    length = 0

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.length

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role != Role.DisplayRole:
            return None
        return self.headings[section] if orientation == Qt.Orientation.Horizontal else section + 1


class _Rows(HeadedModel):
    fetch: Callable[[int], Sequence[object]] = staticmethod(lambda row: ())

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        cells = self.fetch(index.row())
        value = cells[index.column()] if index.column() < len(cells) else None
        text = "" if value is None else str(value)
        if role == Role.DisplayRole:
            return " ".join(text[:300].split())
        return plain_tip(text[:1000]) if len(text) > 20 else None


def style_headers(table: QTableView) -> None:
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 12)
    header = table.horizontalHeader()
    header.setHighlightSections(False)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setResizeContentsPrecision(20)


class TextTable(QTableView):
    def __init__(self, name: str, wraps: bool = False) -> None:
        """A table that wraps has taller rows when it must, so that no long name is cut short."""
        super().__init__(showGrid=False, wordWrap=False)
        self._wraps = wraps
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.rows, self._fitted_to = _Rows(self), 0
        self.setModel(self.rows)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        style_headers(self)

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        self.show_lazily(headings, len(rows), rows.__getitem__)

    def show_records(self, records: Sequence[Mapping[str, object]]) -> None:
        names = list(dict.fromkeys(name for record in records for name in record))

        def cells(index: int) -> list[object]:
            return [cell_text(records[index].get(name)) for name in names]

        self.show_lazily(names, len(records), cells)

    def show_lazily(
        self, headings: Sequence[str], length: int, fetch: Callable[[int], Sequence[object]]
    ) -> None:
        """Keeps the current row and the scroll position."""
        current, scrolled = self.current_row, self.verticalScrollBar().value()
        self.rows.beginResetModel()
        self.rows.headings, self.rows.length, self.rows.fetch = headings, length, fetch
        self.rows.endResetModel()
        self._fit_columns()
        if 0 <= current < length:
            self.selectRow(current)
        self.verticalScrollBar().setValue(scrolled)

    def _fit_columns(self) -> None:
        """The widest give way first, and only then is the table scrolled sideways."""
        self.setWordWrap(False)  # so that each column says how wide it would like to be
        wanted = [
            max(self.sizeHintForColumn(n), self.horizontalHeader().sectionSizeHint(n)) + 2
            for n in range(len(self.rows.headings))
        ]
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 4
        fitting = (
            most for most in range(room, NARROWEST, -4) if sum(min(w, most) for w in wanted) <= room
        )
        most = next(fitting, NARROWEST)
        for column, width in enumerate(wanted):
            self.setColumnWidth(column, min(width, most))
        if self._wraps:
            self.setWordWrap(True)
            lines = min(math.ceil(max(wanted, default=1) / most), MOST_LINES)
            self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() * lines + 12)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._fitted_to:
            self._fitted_to = self.width()
            self._fit_columns()

    @property
    def current_row(self) -> int:
        return self.currentIndex().row()
