"""A grid that is typed into as a spreadsheet is, and takes a paste from one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QObject,
    QRect,
    Qt,
    QTimer,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QPlainTextEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from puzzlebox.core.stimuli.item_import import copied_text, pasted_cells
from puzzlebox.core.stimuli.item_table import Cells
from puzzlebox.core.stimuli.sheets.cells import clean
from puzzlebox.gui.common import theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.sidebar import Index
from puzzlebox.gui.common.tables import ROOT, HeadedModel, style_headers
from puzzlebox.gui.common.widgets import Choice, named, plain_tip

Role = Qt.ItemDataRole
Write = Callable[[int, int, Cells], object]  # (top row, left column, what to put there)


class GridCell(NamedTuple):
    text: str
    mistake: str = ""
    editable: bool = True
    choices: Mapping[str, str] | None = None  # value -> label, for a cell that has a picker
    value: str = ""  # the one of those that it has now


class _Cells(HeadedModel):
    def __init__(self, parent: QObject, write: Write) -> None:
        super().__init__(parent)
        self.cell: Callable[[int, int], GridCell] = lambda row, column: GridCell("")
        self._write = write

    def flags(self, index: Index) -> Qt.ItemFlag:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        is_editable = index.isValid() and self.cell(index.row(), index.column()).editable
        return usable | Qt.ItemFlag.ItemIsEditable if is_editable else usable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        cell = self.cell(index.row(), index.column())
        if role == Role.ToolTipRole:
            return plain_tip(cell.mistake or (cell.text[:1000] if len(cell.text) > 12 else ""))
        return ("⚠ " if cell.mistake else "") + " ".join(cell.text[:300].split())

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        guarded(partial(self._write, index.row(), index.column(), [[value]]))()
        return True


class _Editors(QStyledItemDelegate):
    def __init__(self, parent: QObject, cells: _Cells) -> None:
        super().__init__(parent)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid = self.parent()
        if (
            isinstance(grid, CellGrid)
            and grid.marks_row
            and grid.currentIndex().row() == index.row()
        ):
            painter.fillRect(option.rect, theme.colours["hover"])
        super().paint(painter, option, index)
        if self._cells.cell(index.row(), index.column()).mistake:
            painter.save()
            painter.setPen(theme.colours["danger"])
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
            painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        cell = self._cells.cell(index.row(), index.column())
        name = self._cells.headings[index.column()]
        if cell.choices is None:
            box = named(QPlainTextEdit(cell.text, parent, tabChangesFocus=True), name)
            box.selectAll()
            return box
        picker = Choice(name, cell.choices)
        picker.setParent(parent)
        picker.select(cell.value)
        picker.activated.connect(lambda: self._finish(picker))
        QTimer.singleShot(0, picker, picker.showPopup)
        return picker

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        area = QRect(option.rect)
        if isinstance(editor, QPlainTextEdit):
            is_long = len(editor.toPlainText()) > 30 or editor.blockCount() > 1
            area.setWidth(max(area.width(), 320 if is_long else 120))
            area.setHeight(100 if is_long else area.height() + 8)
        room = (editor.parentWidget() or editor).rect()
        area.moveRight(min(area.right(), room.right()))
        area.moveBottom(min(area.bottom(), room.bottom()))
        editor.setGeometry(area.intersected(room))

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """It was given its text when it was made, and a refresh must not undo what is being typed."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, Choice):
            model.setData(index, editor.value)
        elif isinstance(editor, QPlainTextEdit):
            model.setData(index, clean(editor.toPlainText()))

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Enter finishes a cell. With Shift or Alt it starts a new line in it."""
        if event.type() == QEvent.Type.KeyPress and isinstance(editor, QPlainTextEdit):
            assert isinstance(event, QKeyEvent)
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                if event.modifiers() & (
                    Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.AltModifier
                ):
                    editor.insertPlainText("\n")
                else:
                    self._finish(editor)
                return True
        return super().eventFilter(editor, event)

    def _finish(self, editor: QWidget) -> None:
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)


class CellGrid(QTableView):
    marks_row = False  # whether the row of the current cell is tinted

    def __init__(self, name: str, write: Write, paste: Callable[[], object] | None = None) -> None:
        """Without `paste`, the clipboard's cells are written from the current one on."""
        super().__init__(wordWrap=False)
        self.setAccessibleName(name)
        self._write = write
        self._paste = paste or self.paste_here
        self.cells = _Cells(self, write)
        self.setModel(self.cells)
        self.setItemDelegate(_Editors(self, self.cells))
        self.clicked.connect(self._open_picker)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        style_headers(self)

    def show_cells(
        self, headings: Sequence[str], length: int, cell: Callable[[int, int], GridCell]
    ) -> None:
        """Keeps the current cell, and any editor that is open, while the headings stay."""
        cells = self.cells
        if list(headings) != list(cells.headings):
            cells.beginResetModel()
            cells.headings, cells.length, cells.cell = headings, length, cell
            cells.endResetModel()
        elif length > cells.length:
            cells.beginInsertRows(ROOT, cells.length, length - 1)
            cells.length, cells.cell = length, cell
            cells.endInsertRows()
        elif length < cells.length:
            cells.beginRemoveRows(ROOT, length, cells.length - 1)
            cells.length, cells.cell = length, cell
            cells.endRemoveRows()
        cells.cell = cell
        self.viewport().update()

    def _open_picker(self, index: Index) -> None:
        if self.cells.cell(index.row(), index.column()).choices:
            self.edit(index)

    def selected(self) -> tuple[range, range]:
        """The rows and the columns that the selection spans."""
        spans = self.selectionModel().selection().toList()
        if not spans:
            return range(0), range(0)
        return (
            range(min(one.top() for one in spans), max(one.bottom() for one in spans) + 1),
            range(min(one.left() for one in spans), max(one.right() for one in spans) + 1),
        )

    def paste_here(self) -> None:
        rows, columns = self.selected()
        self._write(rows.start, columns.start, pasted_cells(QApplication.clipboard().text()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        rows, columns = self.selected()
        if event.matches(QKeySequence.StandardKey.Paste):
            guarded(self._paste)()
        elif event.matches(QKeySequence.StandardKey.Copy):
            texts = [[self.cells.cell(row, column).text for column in columns] for row in rows]
            QApplication.clipboard().setText(copied_text(texts))
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and rows:
            guarded(
                partial(self._write, rows.start, columns.start, [[""] * len(columns)] * len(rows))
            )()
        else:
            super().keyPressEvent(event)
