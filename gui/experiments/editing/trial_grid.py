"""A phase's trial types, one to a row."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtWidgets import QApplication, QHeaderView

from puzzlebox.core.design import pasting
from puzzlebox.core.paradigms.built import grid_rows
from puzzlebox.core.paradigms.built.grid_rows import (
    CORRECT,
    COUNT,
    HEADINGS,
    NAME,
    OUTCOME,
    RESPONSE,
    SHOWS,
    TAGS,
)
from puzzlebox.core.paradigms.built.protocol import PhaseSettings
from puzzlebox.core.paradigms.built.trial_types import TrialType
from puzzlebox.core.project import stimuli
from puzzlebox.core.stimuli.item_import import pasted_cells, pasted_table
from puzzlebox.core.stimuli.item_table import Cells, ItemTable
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.cell_grid import CellGrid, GridCell
from puzzlebox.gui.experiments.editing.draft import Draft

# The settings whose mistakes a cell shows: those of the trial type, and those of its steps.
OF_THE_TYPE = {"name": NAME, "count": COUNT, "tags": TAGS}
OF_A_STEP = {
    "text": SHOWS,
    "showings": SHOWS,
    "right": CORRECT,
    "answer": CORRECT,
    "outcomes": OUTCOME,
    "otherwise": OUTCOME,
    "then": OUTCOME,
}
WIDTHS = {
    NAME: 92,
    RESPONSE: 84,
    OUTCOME: 110,
    CORRECT: 62,
    COUNT: 54,
    TAGS: 60,
}  # Shows takes the rest
MOST_ROWS_SHOWN = 8
AS_ITEMS = "A table of items"
AS_TYPES = "Trial types"
AS_CELLS = "Cells of this grid"


class TrialGrid(CellGrid):
    def __init__(self, draft: Draft) -> None:
        super().__init__("Trial types", self._write_cells, self._paste_by_keys)
        self._draft = draft
        self._path = ""
        self.verticalHeader().hide()
        self.marks_row = True
        self.show_cells(HEADINGS, 0, lambda row, column: GridCell(""))
        for n, heading in enumerate(HEADINGS):
            if heading in WIDTHS:
                self.setColumnWidth(n, WIDTHS[heading])
            else:
                self.horizontalHeader().setSectionResizeMode(n, QHeaderView.ResizeMode.Stretch)

    def show_at(self, path: str, phase: PhaseSettings) -> None:
        self._path = path
        rows = [
            self._row(f"{path}.{number}", one, phase.has_feedback(one))
            for number, one in enumerate(phase.trial_types, 1)
        ]
        self.show_cells(HEADINGS, len(rows), lambda row, column: rows[row][HEADINGS[column]])
        shown = min(max(len(rows), 1), MOST_ROWS_SHOWN)
        heights = (
            self.horizontalHeader().sizeHint().height(),
            self.verticalHeader().defaultSectionSize(),
        )
        self.setFixedHeight(heights[0] + shown * heights[1] + 2 * self.frameWidth() + 2)

    def _row(self, path: str, trial_type: TrialType, has_feedback: bool) -> dict[str, GridCell]:
        mistakes: dict[str, str] = {}
        for inner, text in self._draft.mistakes.items():
            if inner.startswith(f"{path}."):
                mistakes.setdefault(_heading_of(inner.removeprefix(f"{path}.")), text)
        is_one_step = len(trial_type.steps) == 1
        is_plain = is_one_step and not trial_type.steps[0].outcomes
        editable = {
            NAME: not self._draft.is_control,
            SHOWS: is_one_step,
            RESPONSE: is_one_step,
            OUTCOME: is_plain,
            COUNT: True,
            TAGS: not self._draft.is_control,
        }
        row = {
            heading: GridCell(text, mistakes.get(heading, ""), editable.get(heading, False))
            for heading, text in grid_rows.cells(trial_type, has_feedback).items()
        }
        number = grid_rows.main_step(trial_type)
        step = trial_type.steps[number - 1] if number else None
        if step and step.is_choice:
            offered = self._draft.offered(f"{path}.steps.{number}.right", "right option")
            choices = {"": "Nothing", step.right: step.right or "Nothing", **offered}
            row[CORRECT] = row[CORRECT]._replace(editable=True, choices=choices, value=step.right)
        elif step and step.asks:
            row[CORRECT] = row[CORRECT]._replace(editable=True)
        if f"{path}.count" in self._draft.design.factors:
            row[COUNT] = GridCell(
                ", ".join(map(str, self._draft.design.factors[f"{path}.count"])), editable=False
            )
        return row

    def _write_cells(self, top: int, left: int, cells: Cells) -> None:
        draft = self._draft
        draft.save(pasting.with_cells(draft.design, draft.stimuli, self._path, top, left, cells))

    def _paste_by_keys(self) -> None:
        cells = pasted_cells(QApplication.clipboard().text())
        is_a_block = len(cells) > 1 and len(cells[0]) > 1
        if is_a_block:
            self.paste_table(AS_CELLS)
        else:
            self.paste_here()

    def paste_table(self, *other_readings: str) -> None:
        """The clipboard's first row has headings, unless the user says otherwise."""
        text = QApplication.clipboard().text()
        readings = [AS_ITEMS, *other_readings]
        if grid_rows.has_headings(pasted_cells(text)[0]):
            readings = [AS_TYPES, AS_ITEMS]
        reading: str | None = AS_ITEMS
        if len(readings) > 1:
            question = (
                "What are the rows on the clipboard? A table of items has headings in its first "
                "row, and one trial type is given for each of the others."
            )
            reading = dialogs.ask(self, question, *readings)
        draft = self._draft
        if reading == AS_CELLS:
            self.paste_here()
        elif reading == AS_TYPES:
            draft.save(
                pasting.with_trial_types(
                    draft.design, draft.stimuli, self._path, pasted_table(text)
                )
            )
        elif reading == AS_ITEMS:
            self._add_items(pasted_table(text))

    def _add_items(self, table: ItemTable) -> None:
        draft, editor = self._draft, self._draft.study.editor
        with editor.step("Paste a table"):
            name = stimuli.set_name(
                editor.project, stimuli.add_table(editor, "Pasted items", table)
            )
            selected = self.currentIndex().row() + 1
            draft.save(pasting.with_items(draft.design, self._path, name, selected))
        types = cast(Sequence[TrialType], draft.parts(self._path))
        self.setCurrentIndex(self.cells.index([one.table for one in types].index(name), 0))


def _heading_of(inner_path: str) -> str:
    """Of the cell that shows a mistake at this path within a trial type."""
    name, _, *of_the_step = [*inner_path.split("."), ""]
    if name == "steps" and of_the_step:
        return OF_A_STEP.get(of_the_step[0], RESPONSE)
    return OF_THE_TYPE.get(name, SHOWS)
