"""A word list: type, paste, drag to reorder, and see what would bias a choice."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from puzzlebox.core.project import stimuli
from puzzlebox.core.stimuli.checks import list_warnings
from puzzlebox.core.stimuli.list_import import pasted_items
from puzzlebox.core.stimuli.sets import WordList
from puzzlebox.core.stimuli.sheets.cells import tidy
from puzzlebox.gui.common import dialogs, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.forms.fields import TextBox
from puzzlebox.gui.common.layouts import STRETCH, card, column, row
from puzzlebox.gui.common.sidebar import Index
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import (
    Action,
    Choice,
    Name,
    Notice,
    button,
    icon_button,
    label,
    more_button,
    named,
)
from puzzlebox.gui.stimuli.generate_dialog import GenerateDialog
from puzzlebox.models.base.units import count_text

KINDS = {True: "Ranked list, highest first", False: "Unranked bank"}
ABOUT = {
    True: "The order is the items' true ranking, as in the premise task. Drag items to change it.",
    False: "The order means nothing: each session gives the items new ranks, as in the n-term task.",
}


class _Numbered(QStyledItemDelegate):
    ranked = True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.setPen(theme.colours["muted"])
        margin = option.rect.adjusted(0, 0, 32 - option.rect.width(), 0)
        mark = str(index.row() + 1) if self.ranked else "•"
        painter.drawText(margin, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, mark)
        option.rect = option.rect.adjusted(40, 0, 0, 0)
        super().paint(painter, option, index)

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        editor.setGeometry(option.rect.adjusted(40, 0, 0, 0))


class _EntryBox(QLineEdit):
    def __init__(self, paste: Action) -> None:
        super().__init__(placeholderText="Type an item and press Enter")
        self.setAccessibleName("New item")
        self._paste = guarded(paste)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and {"\n", "\t"} & set(
            QApplication.clipboard().text().strip()
        ):
            self._paste()
        else:
            super().keyPressEvent(event)


class ListEditor(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study, self.set_id, self.words = study, 0, WordList("")
        self.name = Name(lambda name: stimuli.rename_set(study.editor, self.set_id, name))
        self.items = named(QListWidget(), "Items")
        self.items.setUniformItemSizes(True)
        self._numbers = _Numbered(self.items)
        self.items.setItemDelegate(self._numbers)
        self.items.setStyleSheet("QListView::item { padding: 6px }")
        self.items.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.items.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        # Saved once Qt has finished with the drop or the edit, since saving refills the list.
        self._settle = QTimer(self, singleShot=True)
        self._settle.timeout.connect(guarded(lambda: self._set_items(self._shown())))
        for signal in (self.items.model().rowsMoved, self.items.itemChanged):
            signal.connect(lambda *_: self._settle.start())
        for keys, action in (
            ("Del", self._remove),
            ("Ctrl+V", self._paste),
            ("Ctrl+C", self._copy),
        ):
            shortcut = QShortcut(
                QKeySequence(keys), self.items, context=Qt.ShortcutContext.WidgetShortcut
            )
            shortcut.activated.connect(guarded(action))
        self.entry = _EntryBox(self._paste)
        self.entry.returnPressed.connect(guarded(self._add_typed))
        self.kind, self._about = Choice("Kind of list", KINDS), label(role="help", wrap=True)
        self.kind.on_change(lambda: self._save(ranked=self.kind.value))
        self.notes = TextBox("Notes", 5)
        self.warnings = Notice("warning")
        self._count = label(role="muted")
        self.notes.settled.connect(guarded(lambda: self._save(notes=self.notes.toPlainText())))
        tools = row(
            self._count,
            STRETCH,
            button("Paste from Excel", self._paste, "content-paste", "quiet"),
            button(
                "Make up items…",
                lambda: GenerateDialog(self, self._add).open(),
                "dice-5-outline",
                "quiet",
            ),
            icon_button("Move up", "arrow-up", partial(self._move, -1)),
            icon_button("Move down", "arrow-down", partial(self._move, 1)),
            icon_button("Remove the selected items", "trash-can-outline", self._remove, "Del"),
            spacing=2,
        )
        adding = row((self.entry, 1), button("Add", self._add_typed, role="primary"))
        side = card(
            label("Kind", "heading"),
            self.kind,
            self._about,
            label("Notes", "heading"),
            self.notes,
            self.warnings,
            STRETCH,
        )
        side.setFixedWidth(320)
        heading = row(
            (self.name, 1),
            more_button("More actions", {"Duplicate": self._duplicate, "Delete…": self._delete}),
        )
        self.setLayout(
            column(
                heading,
                (row((card(tools, (self.items, 1), adding), 1), side, spacing=12), 1),
                margin=2 * SPACE,
            )
        )

    def show_list(self, set_id: int, words: WordList) -> None:
        self.set_id, self.words, self._numbers.ranked = set_id, words, words.ranked
        self.name.show_name(words.name)
        self.kind.select(words.ranked)
        self._about.setText(ABOUT[words.ranked])
        self.notes.show_text(words.notes)
        self._count.setText(count_text(len(words.items), "item"))
        self.warnings.say(*list_warnings(words.items, words.ranked))
        if self._shown() != list(words.items):
            with QSignalBlocker(self.items):
                self.items.clear()
                for text in words.items:
                    item = QListWidgetItem(text, self.items)
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self.items.viewport().update()

    def _shown(self) -> list[str]:
        return [self.items.item(n).text() for n in range(self.items.count())]

    def _selected(self) -> set[int]:
        return {index.row() for index in self.items.selectedIndexes()}

    def _save(self, **changes: Any) -> None:
        try:
            stimuli.save_list(self.study.editor, self.set_id, replace(self.words, **changes))
        finally:
            self.show_list(self.set_id, self.words)

    def _set_items(self, items: Sequence[str]) -> None:
        self._save(items=tuple(filter(None, map(tidy, items))))

    def _add(self, items: Sequence[str]) -> None:
        self._set_items([*self.words.items, *items])
        self.items.scrollToBottom()

    def _add_typed(self) -> None:
        self._add([self.entry.text()])
        self.entry.clear()
        self.entry.setFocus()

    def _paste(self) -> None:
        self._add(pasted_items(QApplication.clipboard().text()))

    def _copy(self) -> None:
        QApplication.clipboard().setText(
            "\n".join(self.words.items[n] for n in sorted(self._selected()))
        )

    def _remove(self) -> None:
        gone = self._selected()
        self._set_items([item for n, item in enumerate(self.words.items) if n not in gone])

    def _move(self, step: int) -> None:
        items, row = list(self.words.items), self.items.currentRow()
        if row >= 0 and 0 <= row + step < len(items):
            items.insert(row + step, items.pop(row))
            self._set_items(items)
            self.items.setCurrentRow(row + step)

    def _duplicate(self) -> None:
        set_id = stimuli.add_list(
            self.study.editor, replace(self.words, name=f"{self.words.name} copy")
        )
        self.study.reveal.emit("Stimuli", ("stimulus_sets", set_id))

    def _delete(self) -> None:
        question = (
            f"Delete the list “{self.words.name}” and its "
            f"{count_text(len(self.words.items), 'item')}?"
        )
        if dialogs.ask(self, f"{question} Runs that used it keep their own copy.", "Delete"):
            stimuli.delete_set(self.study.editor, self.set_id)
