"""The trials behind the results: filter, search, and read each one's whole conversation."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from puzzlebox.core.analysis.apa import decimal
from puzzlebox.core.analysis.naming import all_cells
from puzzlebox.core.analysis.review import unread_replies
from puzzlebox.core.analysis.trial_search import OUTCOMES, TrialFilter, find_trials, trial_messages
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.charts.plotting import values_in
from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.core.trials.outcome import Outcome, Status
from puzzlebox.core.trials.recorded import RecordedTrial
from puzzlebox.core.trials.variables import Role
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import column, row, splitter
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.transcript import Transcript
from puzzlebox.gui.common.widgets import Choice, button, label, no_mnemonic, search_box
from puzzlebox.gui.results.coding_dialog import CodingDialog
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import count_text, points_text

HEADINGS = (
    "Subject",
    "Condition",
    "Session",
    "Trial",
    "Phase",
    "Item",
    "Outcome",
    "p(correct)",
    "Reply",
)


def _outcome_text(outcome: Outcome) -> str:
    if outcome.correct is not None:
        return "✓ Correct" if outcome.correct else "✗ Wrong"
    if outcome.status is Status.ANSWERED and outcome.points is not None:
        return points_text(outcome.points)
    return outcome.status.label


def _columns(table: TrialTable, recorded: RecordedTrial) -> list[object]:
    """Under each of the headings."""
    p_correct = recorded.record.p_correct
    return [
        table.run.label,
        recorded.condition,
        f"{recorded.session} (excluded)" if recorded.excluded else str(recorded.session),
        recorded.record.number,
        recorded.trial.phase.value,
        table.frozen.descriptions[recorded.condition].item_of(recorded.trial),
        _outcome_text(recorded.outcome),
        None if p_correct is None else decimal(p_correct),
        recorded.response.reply,
    ]


class TrialsPage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.data: Sequence[TrialTable] = ()
        self.ids = np.array([], dtype=int)
        self._picked: Sequence[tuple[int, Mapping[str, Any]]] = ()
        self._latest = Latest(self, self._show)
        self.search = search_box("Search prompts and replies")
        self.outcome = Choice("Outcome", OUTCOMES)
        self.search.textChanged.connect(self._find)
        self.outcome.on_change(self._find)
        self.chip = button("", lambda: self.narrow((), ""), "close", "chip")
        self.count = label(role="muted")
        self.table, self.conversation = (
            TextTable("Trials"),
            Transcript("The trial's conversation", study.project),
        )
        self.table.selectionModel().currentRowChanged.connect(guarded(self._show_conversation))
        split = splitter(self.table, self.conversation, 700, 260)
        self.code = button("Code unreadable replies…", self._code, "pencil-outline", "quiet")
        self.tools = row((self.search, 1), self.outcome, self.chip, self.count, self.code)
        self.setLayout(column(self.tools, (split, 1)))
        self.chip.hide()

    def show_runs(self, data: Sequence[TrialTable]) -> None:
        self.data = data
        self.code.setVisible(bool(unread_replies(all_cells(data))))
        self._find()

    @property
    def trial_id(self) -> int | None:
        """Of the one that is selected."""
        row = self.table.current_row
        return int(self.ids[row]) if 0 <= row < len(self.ids) else None

    def _code(self) -> None:
        CodingDialog(self, self.study, unread_replies(all_cells(self.data))).open()

    def narrow(self, picked: Sequence[tuple[int, Mapping[str, Any]]], name: str) -> None:
        """To the trials behind one value of a chart."""
        self._picked = picked
        self.chip.setText(no_mnemonic(f" {name[:60]}"))
        self.chip.setVisible(bool(picked))
        self._find()

    def _find(self) -> None:
        data, wanted = self.data, TrialFilter(self._picked, self.outcome.value, self.search.text())

        def work(project: Project, on_progress: OnProgress) -> np.ndarray:
            return find_trials(project, data, wanted)

        self._latest.start(self.study.elsewhere(work), supersede=False)

    def _show(self, ids: np.ndarray) -> None:
        self.ids = ids
        tables = {table.run.id: table for table in self.data}
        cells = [cell for table in self.data for cell in table.cells]
        useful = {
            "Phase": len(values_in(cells, "phase", {})) > 1,
            "Item": any(v.role is Role.ITEM for cell in cells for v in cell.description.variables),
            "p(correct)": any(cell.has(FormatKind.CHOICE) for cell in cells),
        }
        wanted = [useful.get(name, True) for name in HEADINGS]

        @lru_cache(maxsize=500)
        def texts(index: int) -> list[object]:
            recorded = trials.get(self.study.project, ids[index])
            if recorded is None or recorded.run not in tables:
                return []
            return list(compress(_columns(tables[recorded.run], recorded), wanted))

        self.table.show_lazily(list(compress(HEADINGS, wanted)), len(ids), texts)
        self.count.setText(count_text(len(ids), "trial"))
        if self.table.current_row < 0:
            self.table.selectRow(0)
        if not len(ids):
            self.conversation.clear()

    def _show_conversation(self) -> None:
        if self.table.current_row < 0:
            return
        trial_id = int(self.ids[self.table.current_row])
        if (
            trial_id != self.conversation.property("trial")
            or self.conversation.document().isEmpty()
        ):
            self.conversation.setProperty("trial", trial_id)
            self.conversation.show_messages(trial_messages(self.study.project, trial_id))
            self.conversation.moveCursor(self.conversation.textCursor().MoveOperation.End)
