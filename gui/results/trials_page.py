"""The trials behind the results: filter, search, and read each one's whole conversation."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from puzzlebox.core.analysis.loading import RunData, all_cells
from puzzlebox.core.analysis.review import unread_choices
from puzzlebox.core.analysis.trial_search import OUTCOMES, TrialFilter, find_trials, trial_messages
from puzzlebox.core.analysis.wording import STATUSES, decimal
from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import column, row, splitter
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.transcript import Transcript
from puzzlebox.gui.common.widgets import Choice, button, label, no_mnemonic, search_box
from puzzlebox.gui.results.coding_dialog import CodingDialog
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import count_text

HEADINGS = (
    "Subject",
    "Condition",
    "Session",
    "Trial",
    "Phase",
    "Item",
    "Outcome",
    "P(right)",
    "Reply",
)


class TrialsPage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.data: Sequence[RunData] = ()
        self.ids = np.array([], dtype=int)
        self._picked: tuple[int | None, Mapping[str, Any]] = (None, {})
        self._latest = Latest(self, self._show)
        self.search = search_box("Search prompts and replies")
        self.outcome = Choice("Outcome", OUTCOMES)
        self.search.textChanged.connect(self._find)
        self.outcome.on_change(self._find)
        self.chip = button("", lambda: self.narrow(None, {}, ""), "close", "chip")
        self.count = label(role="muted")
        self.table, self.conversation = TextTable("Trials"), Transcript("The trial's conversation")
        self.table.selectionModel().currentRowChanged.connect(guarded(self._show_conversation))
        split = splitter(self.table, self.conversation, 700, 260)
        self.code = button("Code unreadable replies…", self._code, "pencil-outline", "quiet")
        self.tools = row((self.search, 1), self.outcome, self.chip, self.count, self.code)
        self.setLayout(column(self.tools, (split, 1)))
        self.chip.hide()

    def show_runs(self, data: Sequence[RunData]) -> None:
        self.data = data
        self.code.setVisible(bool(unread_choices(all_cells(data))))
        self._find()

    def _code(self) -> None:
        CodingDialog(self, self.study, unread_choices(all_cells(self.data))).open()

    def narrow(self, run: int | None, where: Mapping[str, Any], name: str) -> None:
        """To the trials behind one value of a chart."""
        self._picked = run, where
        self.chip.setText(no_mnemonic(f" {name[:60]}"))
        self.chip.setVisible(run is not None)
        self._find()

    def _find(self) -> None:
        data, wanted = self.data, TrialFilter(*self._picked, self.outcome.value, self.search.text())

        def work(project: Project, on_progress: OnProgress) -> np.ndarray:
            return find_trials(project, data, wanted)

        self._latest.start(self.study.elsewhere(work), supersede=False)

    def _show(self, ids: np.ndarray) -> None:
        self.ids, labels = ids, {data.run.id: data.run.label for data in self.data}

        only_grids = all("task_id" in data.trials for data in self.data)
        wanted = [not (only_grids and name in ("Phase", "P(right)")) for name in HEADINGS]

        @lru_cache(maxsize=500)
        def cells(index: int) -> list[object]:
            for t in trials.get(self.study.project, [ids[index]]):
                outcome = {True: "✓ Correct", False: "✗ Wrong"}.get(
                    t["correct"], STATUSES[t["status"]]
                )
                chance = None if t["p_correct"] is None else decimal(t["p_correct"])
                place = (
                    t["condition"],
                    f"{t['session']}{' (excluded)' * t['excluded']}",
                    t["trial"],
                    t["phase"],
                )
                item = t.get("pair") or t.get("task_id")
                values = labels.get(t["run"]), *place, item, outcome, chance, t["reply"]
                return list(compress(values, wanted))
            return []

        self.table.show_lazily(list(compress(HEADINGS, wanted)), len(ids), cells)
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
