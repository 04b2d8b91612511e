"""Resume several runs at once, or add sessions to them."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from puzzlebox.core.project import runs
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.gui.common.layouts import STRETCH, Item, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tick_list import TickList
from puzzlebox.gui.common.widgets import Dialog, button, label, spin_box
from puzzlebox.gui.models.entries import get_ready
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text

PEEKING = (
    "Adding sessions after seeing the results makes p values too small; report it. If you have "
    "excluded sessions by a rule, apply it again afterwards."
)


def can_grow(run: Run) -> bool:
    return run.state not in (RunState.RUNNING, RunState.STOPPED) and run.can_go_on


def can_resume(run: Run) -> bool:
    """Without a person at the window."""
    return run.state in runs.RESUMABLE and not run.by_person


class SeveralDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        study: Study,
        listed: Sequence[Run],
        ticked: Sequence[int],
        adds: bool,
    ) -> None:
        super().__init__(
            parent, "Add sessions to several runs" if adds else "Resume several runs", 560
        )
        self.study, self.listed = study, listed
        labels = {
            run.id: f"Run {run.id}: {run.label}, {run.experiment} "
            f"({count_text(run.sessions, 'session')} a condition)"
            for run in listed
        }
        self.runs = TickList("Runs", labels, ticked)
        self.more = spin_box("More sessions", 1, 10_000) if adds else None
        items: list[Item] = [(self.runs, 1)]
        if self.more:
            self.more.setValue(10)
            items += [
                row(label("More sessions in each condition"), self.more, STRETCH),
                label(PEEKING, "help", True),
            ]
        self.lay_out(
            *items,
            buttons=[button("Add and run" if adds else "Resume", self._start, role="primary")],
        )

    def _start(self) -> None:
        if not (chosen := [run for run in self.listed if run.id in self.runs.ticked]):
            raise PuzzleboxError("Tick at least one run.")
        unattended = [run for run in chosen if not run.by_person]
        get_ready(self, [run.spec for run in unattended])
        if self.more:
            with self.study.project.writing():  # all of them, or none
                for run in chosen:
                    runs.add_sessions(self.study.project, run.id, self.more.value())
        self.study.start(run.id for run in unattended)
        self.accept()
