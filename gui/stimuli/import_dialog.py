"""Import a word list, beside a preview of the file and of the list that it gives."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QWidget

from puzzlebox.core.project import stimuli
from puzzlebox.core.stimuli import list_import
from puzzlebox.core.stimuli.list_import import Layout
from puzzlebox.core.stimuli.sets import WordList
from puzzlebox.core.stimuli.spreadsheets import SEPARATORS, Sheet, read_sheet
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import column, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Choice, Dialog, Notice, button, captioned, label, spin_box
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text


class ListImportDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, path: Path, sheet: Sheet) -> None:
        super().__init__(parent, f"Import {path.name}", 900, 600)
        self.study, self.path, self.sheet = study, path, sheet
        self.items: tuple[str, ...] = ()
        is_text = sheet.separator is not None
        source = "Cells are separated by" if is_text else "Sheet"
        self.source = Choice(
            source, SEPARATORS if is_text else {name: name for name in sheet.sheets}
        )
        self.source.select(sheet.separator)
        self.source.on_change(self._read_again)
        self.first_row = spin_box("Items start in row", 1, 1)
        self.item_column, self.rank_column = Choice("Items are in"), Choice("Order them by")
        self.largest_first = QCheckBox("Largest number first")
        self.ranked = QCheckBox("The order is a ranking")
        self.ranked.setChecked(True)
        for signal in (
            self.first_row.valueChanged,
            self.item_column.currentIndexChanged,
            self.rank_column.currentIndexChanged,
            self.largest_first.toggled,
        ):
            signal.connect(guarded(self._preview))
        self.cells = TextTable("The file")
        self.result_table = TextTable("The list")
        self._count = label(role="heading")
        self.cells.verticalHeader().show()
        self.notes, self.problem = Notice("info"), Notice("problem")
        self.add = button("Import", self._import, role="primary")
        pickers = (self.source, self.first_row, self.item_column, self.rank_column)
        self.lay_out(
            captioned(*pickers),
            row(self.ranked, None, self.largest_first),
            (
                row(
                    (column(label("The file", "heading"), self.cells), 2),
                    (column(self._count, self.result_table), 1),
                    spacing=16,
                ),
                1,
            ),
            self.notes,
            self.problem,
            buttons=[self.add],
        )
        self._guess()

    def _read_again(self) -> None:
        is_text, chosen = self.sheet.separator is not None, self.source.value
        options = {"separator": chosen} if is_text else {"sheet": chosen}
        self.sheet = with_progress(self, "Reading", lambda _: read_sheet(self.path, **options))
        self._guess()

    def _guess(self) -> None:
        try:
            layout = list_import.guess_layout(self.sheet)
        except PuzzleboxError:
            layout = Layout(0, 0)
        names = dict(enumerate(list_import.headings(self.sheet, layout)))
        rows = list_import.tidy_rows(self.sheet)
        self.cells.show_rows([f"Column {n + 1}" for n in names], rows)
        self.item_column.offer(names)
        self.rank_column.offer({None: "Their order in the file", **names})
        self.item_column.select(layout.item_column)
        self.rank_column.select(layout.rank_column)
        with QSignalBlocker(self.first_row):
            self.first_row.setMaximum(len(rows))
            self.first_row.setValue(layout.first_row + 1)
        self._preview()

    def _preview(self) -> None:
        ranks = self.rank_column.value
        self.largest_first.setEnabled(ranks is not None)
        layout = Layout(
            self.first_row.value() - 1,
            self.item_column.value,
            ranks,
            self.largest_first.isChecked(),
        )
        try:
            found, problem = list_import.extract(self.sheet, layout), ""
        except PuzzleboxError as error:
            found, problem = list_import.Found((), []), str(error)
        self.items = found.items
        self.result_table.show_rows(["No.", "Item"], list(enumerate(found.items, 1)))
        self._count.setText(f"The list: {count_text(len(found.items), 'item')}")
        self.notes.say(*found.notes)
        self.problem.say(problem)
        self.add.setEnabled(not problem)

    def _import(self) -> None:
        set_id = stimuli.add_list(
            self.study.editor, WordList(self.path.stem, self.items, self.ranked.isChecked())
        )
        self.study.reveal.emit("Stimuli", ("stimulus_sets", set_id))
        self.accept()
