"""The phases of a built design: a strip of them, the grid of one, and the steps of one row."""

from typing import cast

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QTabBar, QWidget

from puzzlebox.core.paradigms.built import rows
from puzzlebox.core.paradigms.built.grid_rows import COUNT, HEADINGS, NAME, TAGS
from puzzlebox.core.paradigms.built.protocol import PhaseSettings
from puzzlebox.core.paradigms.built.trial_types import TrialType
from puzzlebox.gui.common.layouts import column, holder
from puzzlebox.gui.common.widgets import button, label, named
from puzzlebox.gui.experiments.editing.draft import Draft
from puzzlebox.gui.experiments.editing.forms import DesignForm, LineForm
from puzzlebox.gui.experiments.editing.strip import WARNING, Cards, PartTools
from puzzlebox.gui.experiments.editing.trial_grid import TrialGrid
from puzzlebox.models.base.units import count_text

PATH = "phases"
IN_THE_LINE = ("name", "blocks", "feedback")
IN_THE_GRID = ("name", "count")
STEPS, TABLE, PHASE = TITLES = ("Steps", "Table and tags", "Order, criterion and repeats")


class PhasesPage(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self.phases = PartTools(draft, "Phases")
        self._cards = Cards(draft, self.phases)
        self._line = named(LineForm(draft, PhaseSettings, IN_THE_LINE), "This phase")
        self.grid = TrialGrid(draft)
        paste = button("Paste from Excel", self.grid.paste_table, "content-paste", "quiet")
        self.types = PartTools(draft, "Trial types", paste, downwards=True)
        self._mistake = label(role="error", wrap=True)
        self._table = label(role="help", wrap=True)
        of_the_type = [
            name for name in TrialType.model_fields if name not in (*IN_THE_GRID, "steps")
        ]
        of_the_phase = [
            name for name in PhaseSettings.model_fields if name not in (*IN_THE_LINE, "trial_types")
        ]
        self._forms = {
            STEPS: DesignForm(draft, TrialType, ["steps"]),
            TABLE: DesignForm(draft, TrialType, of_the_type),
            PHASE: DesignForm(draft, PhaseSettings, of_the_phase),
        }
        self._tabs = QTabBar(expanding=False)
        for title in TITLES:
            self._tabs.addTab(title)
        self._phase = holder(
            column(
                self._line,
                self.grid,
                self._table,
                self.types,
                self._mistake,
                self._tabs,
                *self._forms.values(),
            )
        )
        self.setLayout(column(self._cards, self._phase))
        self.phases.selected.connect(self.refresh)
        self.types.selected.connect(self.refresh)
        self.types.added.connect(lambda: self._tabs.setCurrentIndex(0))
        self._tabs.currentChanged.connect(self.refresh)
        self.grid.selectionModel().currentRowChanged.connect(self._select_row)
        self.grid.clicked.connect(self._open_cell)
        self._is_refreshing = False

    def start_afresh(self) -> None:
        """For another experiment."""
        self.phases.select(1)
        self._tabs.setCurrentIndex(0)

    def _select_row(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_refreshing:
            self.types.select(index.row() + 1)

    def _open_cell(self, index: QModelIndex) -> None:
        heading = HEADINGS[index.column()]
        if heading not in (NAME, COUNT):
            self._tabs.setCurrentIndex(TITLES.index(TABLE if heading == TAGS else STEPS))

    def refresh(self) -> None:
        self.phases.show_at(PATH)
        self._cards.refresh()
        self._phase.setVisible(self.phases.number > 0)
        if self.phases.number:
            self._show_phase(f"{PATH}.{self.phases.number}.")

    def _show_phase(self, prefix: str) -> None:
        draft = self._draft
        phase = cast(PhaseSettings, draft.parts(PATH)[self.phases.number - 1])
        self._line.show_at(prefix, phase)
        self._forms[PHASE].show_at(prefix, phase)
        path = f"{prefix}trial_types"
        self.types.show_at(path)
        number = self.types.number
        self._is_refreshing = (
            True  # rows that go move the grid's cursor, which is no choice of a row
        )
        self.grid.show_at(path, phase)
        if self.grid.currentIndex().row() != number - 1:
            self.grid.setCurrentIndex(self.grid.cells.index(number - 1, 0))
        self._is_refreshing = False
        mistake = draft.mistakes.get(path) or draft.mistakes.get(f"{path}.{number}.name", "")
        self._mistake.setText(mistake)
        self._mistake.setVisible(bool(mistake))
        self._name_table(phase.trial_types[number - 1] if number else TrialType())
        for n, (title, form) in enumerate(self._forms.items()):
            is_there = title == PHASE or number > 0
            if number and title != PHASE:
                form.show_at(f"{path}.{number}.", draft.parts(path)[number - 1])
            has_mistake = is_there and draft.mistakes_in(
                *(form.prefix + name for name in form.rows)
            )
            self._tabs.setTabText(n, f"{WARNING}{title}" if has_mistake else title)
            form.setVisible(is_there and n == self._tabs.currentIndex())

    def _name_table(self, trial_type: TrialType) -> None:
        stimuli = self._draft.stimuli
        self._table.setVisible(trial_type.table in stimuli.item_tables)
        size = count_text(rows.block_size(trial_type, stimuli), "trial")
        self._table.setText(
            f"“{trial_type.name}” is filled from the table “{trial_type.table}”, which makes "
            f"{size} in a block."
        )
