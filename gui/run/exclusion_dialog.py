"""Exclude sessions by a stated rule, seeing first which they would be."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.analysis.exclusions import BY_RULE, ExclusionRule, excluded_by
from puzzlebox.core.analysis.naming import load_cells
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.project import session_log
from puzzlebox.core.project.runs import Run
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.layouts import STRETCH, holder, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import (
    Choice,
    Dialog,
    button,
    label,
    menu_button,
    spin_box,
)
from puzzlebox.models.base.units import count_text, some_text

RULES = {  # a kind -> its name, the words before its limit, and the usual limit in per cent
    "learning": ("It did not learn", "Its accuracy is below", 75),
    "side": ("It has a side bias", "Between two options, it chose one side on more than", 85),
    "unanswered": ("Its replies cannot be read", "It gave no readable answer on more than", 20),
}
ADVICE = (
    "Choose the rule before you look at the test. It goes into the report, and the trials stay in "
    "the file. Sessions that finish later are not judged until you apply it again."
)


class ExclusionDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, runs: Sequence[Run]) -> None:
        cells = with_progress(
            parent,
            "Reading the trials",
            study.elsewhere(lambda project, _: load_cells(project, runs)),
        )
        super().__init__(parent, "Exclude sessions by a rule", 640, 460)
        self.study, self.runs, self.cells = study, runs, cells
        self.found: tuple[ExclusionRule, list[tuple[int, str, int]]] | None = None
        self._latest = Latest(self, self._show)
        self.kind = Choice("Rule", {kind: name for kind, (name, *_) in RULES.items()})
        self.limit, self.last = spin_box("Limit", 0, 100), spin_box("Last trials", 1, 100_000)
        self.limit.setSuffix("%")
        self.last.setValue(20)
        self._words, self.count = label(), label(wrap=True)
        self._over = holder(row(label("over its last"), self.last, label("training trials")))
        self.table = TextTable("Sessions that the rule excludes")
        self.apply = button("Exclude them", self._exclude, role="primary")
        earlier = Counter(
            reason
            for run in runs
            for reason in session_log.reasons(study.project, run.id).values()
            if reason.startswith(BY_RULE)
        )
        undo = menu_button(
            "Bring back",
            {
                f"{count_text(count, 'session')} excluded {reason}": partial(
                    self._bring_back, reason
                )
                for reason, count in earlier.items()
            },
        )
        undo.setEnabled(bool(earlier))
        self.lay_out(
            row(label("Exclude a session if"), (self.kind, 1)),
            row(self._words, self.limit, self._over, STRETCH),
            self.count,
            (self.table, 1),
            label(ADVICE, "help", wrap=True),
            buttons=[undo, self.apply],
        )
        self._has_training = any(len(cell.where({"phase": "training"})) for cell in cells)
        self.kind.select("learning" if self._has_training else "side")
        self.kind.on_change(self._choose_kind)
        for box in (self.limit, self.last):
            box.valueChanged.connect(self._judge)
        self._choose_kind()

    def _choose_kind(self) -> None:
        _, words, limit = RULES[self.kind.value]
        self._words.setText(words)
        self._over.setVisible(self.kind.value == "learning")
        self.limit.setValue(limit)
        self._judge()

    def _judge(self) -> None:
        rule, cells = (
            ExclusionRule(self.kind.value, self.limit.value() / 100, self.last.value()),
            self.cells,
        )
        self.apply.setEnabled(False)
        self._latest.start(lambda _: (rule, excluded_by(rule, cells)))

    def _show(self, found: tuple[ExclusionRule, list[tuple[int, str, int]]]) -> None:
        self.found = found
        excluded = Counter((run, condition) for run, condition, _ in found[1])
        sizes = [cell.trials["session"].nunique() for cell in self.cells]
        rows = [
            [cell_name(cell), count := excluded[cell.run.id, cell.condition], size - count]
            for cell, size in zip(self.cells, sizes, strict=True)
        ]
        rows.sort(key=lambda row: not row[1])
        self.table.show_rows(["Subject and condition", "Excluded", "Left"], rows)
        text = f"That excludes {excluded.total():,} of {count_text(sum(sizes), 'session')}."
        if emptied := [str(name) for name, _, left in rows if not left]:
            text += f" None would be left in: {some_text(emptied, 2, '; ')}."
        if found[0].kind == "learning" and not self._has_training:
            text = "These runs have no training trials, so this rule cannot judge them."
        self.count.setText(text)
        self.apply.setEnabled(bool(excluded))

    def _exclude(self) -> None:
        if self.found:
            rule, sessions = self.found
            session_log.exclude(self.study.project, sessions, rule.reason)
            self._finish()

    def _bring_back(self, reason: str) -> None:
        session_log.bring_back(self.study.project, [run.id for run in self.runs], reason)
        self._finish()

    def _finish(self) -> None:
        self.study.recoded.emit()
        self.accept()
