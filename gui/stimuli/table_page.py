"""A table of items, edited as a spreadsheet is."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QCheckBox, QWidget

from puzzlebox.core.imports.tabular import table_again
from puzzlebox.core.project import stimuli
from puzzlebox.core.publish.writers import Table, write_table
from puzzlebox.core.stimuli.item_import import pasted_cells, pasted_table
from puzzlebox.core.stimuli.item_table import Cells, ItemTable
from puzzlebox.core.stimuli.trial_import import as_trials, is_of_trials
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.cell_grid import CellGrid, GridCell
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import STRETCH, clear, column, holder, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import (
    Action,
    Name,
    Notice,
    button,
    label,
    menu_button,
    more_button,
    no_mnemonic,
    plain_tip,
)
from puzzlebox.gui.stimuli.adding_pictures import PictureAdder
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text

ABOUT = (
    "Each row is an item. In an experiment, any column can fill a {placeholder} or serve as a "
    "factor. Type in the cells, or paste from Excel. Double-click a heading to rename it."
)
TABLE_FILES = "Tables (*.csv *.tsv *.txt *.xlsx)"
BLANK = ItemTable(("Column 1", "Column 2"))
WIDTHS = (90, 340)  # of a column, at least and at most
MOST_SWITCHES = 30


class TablePage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.set_id: int | None = None  # None for a built-in table
        self.table = BLANK
        self.name = Name(lambda name: stimuli.rename_set(study.editor, self.set_id or 0, name))
        self.grid = CellGrid("Items", self._write, self._paste_cells)
        self.grid.horizontalHeader().sectionDoubleClicked.connect(
            lambda column: guarded(partial(self._rename, column))()
        )
        self._size = label(role="muted")
        self._problem = Notice("problem")
        self._switches = Flow(across=16)
        self._feedback = holder(
            row(label("As Custom trials, give feedback in:"), (self._switches, 1))
        )
        self._refresh = button("Refresh from the file", self._read_again, "refresh", "quiet")
        removals = {
            "The selected rows": self._remove_rows,
            "The selected columns": self._remove_columns,
        }
        self._tools = holder(
            row(
                button("Paste from Excel", self._paste_table, "content-paste", "quiet"),
                button("Add a column…", self._add_column, "plus", "quiet"),
                self._refresh,
                menu_button("Remove", removals),
                spacing=4,
            )
        )
        actions: dict[str, Action] = {
            "Duplicate": self._duplicate,
            "Export as a spreadsheet…": self._export,
            "Delete…": self._delete,
        }
        self.more = more_button("More actions", actions)
        heading = row(
            (self.name, 1),
            button("Make an experiment", self._experiment, role="primary"),
            self.more,
        )
        self.setLayout(
            column(
                heading,
                label(ABOUT, "muted", True),
                row(self._size, STRETCH, self._tools),
                (self.grid, 1),
                self._feedback,
                self._problem,
                margin=2 * SPACE,
            )
        )

    def show_table(self, set_id: int | None, name: str) -> None:
        table = stimuli.load_table(self.study.project, name)
        is_new = (set_id, table.columns) != (self.set_id, self.table.columns) or not self.table.rows
        self.set_id, self.table = set_id, table
        is_own = set_id is not None
        self.name.show_name(name)
        self.name.setReadOnly(not is_own)
        self.more.menu().actions()[-1].setEnabled(is_own)
        self._tools.setVisible(is_own)
        self._feedback.setEnabled(is_own)
        self._refresh.setVisible(bool(table.file))
        self._refresh.setToolTip(plain_tip(table.file))
        self._size.setText(
            count_text(len(table.items), "row")
            + ("" if is_own else ". Duplicate this built-in table to edit it.")
        )

        def cell(row: int, column: int) -> GridCell:
            return GridCell(
                table.rows[row][column] if row < len(table.rows) else "", editable=is_own
            )

        self.grid.show_cells(table.columns, len(table.rows) + is_own, cell)  # and a row to type in
        if is_new:
            self.grid.resizeColumnsToContents()
            for n in range(len(table.columns)):
                self.grid.setColumnWidth(
                    n, min(max(self.grid.columnWidth(n), WIDTHS[0]), WIDTHS[1])
                )
        self._show_feedback(name)

    def _show_feedback(self, name: str) -> None:
        phases, problem = {}, ""
        if is_of_trials(self.table):
            try:
                phases = {trial.phase: trial.trains for trial in as_trials(name, self.table)}
            except PuzzleboxError as error:
                problem = f"It cannot be run as Custom trials yet. {error}"
        self._problem.say(problem)
        self._feedback.setVisible(bool(phases))
        clear(self._switches)
        for phase, is_on in list(phases.items())[:MOST_SWITCHES]:
            switch = QCheckBox(no_mnemonic(phase[:40]))
            switch.setChecked(is_on)
            switch.clicked.connect(guarded(partial(self._switch, phase, not is_on)))
            self._switches.addWidget(switch)

    def _save(self, table: ItemTable) -> None:
        if self.set_id is None:
            raise PuzzleboxError("This table is built in. Duplicate it, and edit the copy.")
        stimuli.save_table(self.study.editor, self.set_id, table)

    def _replace(self, table: ItemTable) -> None:
        self._save(replace(table, feedback=self.table.feedback, pictures=self.table.pictures))

    def _write(self, top: int, left: int, cells: Cells) -> None:
        if not any(map(any, cells)):  # emptying cells adds no row
            cells = cells[: len(self.table.rows) - top]
        self._save(self.table.with_cells(top, left, cells) if cells else self.table)

    def _switch(self, phase: str, is_on: bool) -> None:
        self._save(replace(self.table, feedback={**self.table.feedback, phase: is_on}))

    def _paste_cells(self) -> None:
        is_several_rows = "\n" in QApplication.clipboard().text().strip()
        if self.table == BLANK and is_several_rows:
            self._paste_table()
        else:
            self.grid.paste_here()

    def _paste_table(self) -> None:
        """The clipboard has headings, unless the user says that it is further rows."""
        text = QApplication.clipboard().text()
        answer: str | None = "Replace the table"
        if self.table.items:
            question = (
                "Is the clipboard a whole table, with its headings, or more rows for this one?"
            )
            answer = dialogs.ask(self, question, "Replace the table", "Add rows")
        if answer == "Add rows":
            rows = [cells for cells in pasted_cells(text) if tuple(cells) != self.table.columns]
            self._write(len(self.table.rows), 0, rows)
        elif answer:
            self._replace(pasted_table(text))

    def _read_again(self) -> None:
        path = Path(self.table.file)
        if not path.is_file():
            if not dialogs.ask(self, f"There is no file {path} any more.", "Find it…"):
                return
            path = dialogs.open_file(self, "Find the table's file", TABLE_FILES) or path
        answers = self.table.answers
        fresh = with_progress(self, f"Reading {path.name}", lambda _: table_again(path, answers))
        is_same = (fresh.columns, fresh.rows) == (self.table.columns, self.table.rows)
        question = (
            f"Replace the table with the {count_text(len(fresh.items), 'row')} now in "
            f"{path.name}? Changes made here will go."
        )
        if is_same or dialogs.ask(self, question, "Replace"):
            self._replace(fresh)
            if self.set_id:
                PictureAdder(self, self.study).take_those_of_table(self.set_id, self.table)
            self._size.setText(f"{count_text(len(fresh.items), 'row')}, the same as in the file")

    def _add_column(self) -> None:
        heading = dialogs.ask_text(self, "Add a column", "Its heading")
        if heading is not None:
            self._save(self.table.with_new_column(heading))

    def _rename(self, column: int) -> None:
        heading = dialogs.ask_text(
            self, "Rename the column", "Its heading", self.table.columns[column]
        )
        if heading is not None:
            self._save(self.table.with_heading(column, heading))

    def _remove_rows(self) -> None:
        self._save(self.table.without_rows(self.grid.selected()[0]))

    def _remove_columns(self) -> None:
        self._save(self.table.without_columns(self.grid.selected()[1]))

    def _duplicate(self) -> None:
        set_id = stimuli.add_table(self.study.editor, f"{self.name.text()} copy", self.table)
        self.study.reveal.emit("Stimuli", ("stimulus_sets", set_id))

    def _experiment(self) -> None:
        self.study.experiment_on(
            "trials" if is_of_trials(self.table) else "table", self.name.text()
        )

    def _export(self) -> None:
        kinds = {".xlsx": "Excel workbook", ".csv": "CSV"}
        if path := dialogs.save_file(self, "Export the table", self.name.text(), kinds):
            table = Table(self.table.columns, list(self.table.items.values()))
            with_progress(
                self, "Exporting", lambda on_progress: write_table(table, path, on_progress)
            )
            self.study.saved.emit(path)

    def _delete(self) -> None:
        question = (
            f"Delete “{self.name.text()}” and its {count_text(len(self.table.items), 'row')}? Runs "
            "that used it keep their own copy."
        )
        if self.set_id and dialogs.ask(self, question, "Delete"):
            stimuli.delete_set(self.study.editor, self.set_id)
