"""The Run tab: the queue, a card for each run under way, and the selected run's log."""

from puzzlebox.core.charts.chart import subject_colour
from puzzlebox.core.project import runs
from puzzlebox.core.project.runs import RunState
from puzzlebox.gui.common.layouts import column, scrolled
from puzzlebox.gui.common.sidebar import SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import button, empty_page
from puzzlebox.gui.run.card import STATES, RunCard, state_name
from puzzlebox.gui.run.session_log import SessionLog

SECTIONS = {
    "Running": (RunState.RUNNING,),
    "Waiting": (RunState.WAITING,),
    "Unfinished": runs.RESUMABLE,
    "Done": (RunState.FINISHED, RunState.STOPPED),
}


class RunTab(Tab):
    title = "Run"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.cards: dict[int, RunCard] = {}
        self._stack, self.log = column(spacing=12), SessionLog(study)
        self._boxes = scrolled(
            column((self._stack, 2), (self.log, 1), spacing=12, margin=2 * SPACE)
        )
        self._empty = empty_page(
            "play-circle-outline",
            "Nothing has been run yet",
            "Each subject you run gets a card here, where you can watch its trials arrive.",
            button(
                "Set up an experiment",
                lambda: study.reveal.emit("Experiments", None),
                role="primary",
            ),
        )
        study.runs_changed.connect(self.refresh_if_shown)

    def refresh(self) -> None:
        entries = []
        for title, states in SECTIONS.items():
            here = [
                SidebarItem(
                    r.id,
                    r.label,
                    f"{state_name(r)} · {r.experiment}",
                    STATES[r.state][1],
                    subject_colour(r.colour),
                )
                for r in self.study.runs
                if r.state in states
            ]
            entries += section(title, here[::-1] if title == "Done" else here)
        self.sidebar.show_entries(entries)
        self.show_selection()

    def show_selection(self) -> None:
        selected = [run for run in self.study.runs if run.id == self.sidebar.key]
        shown = {
            r.id: r
            for r in [*selected, *(r for r in self.study.runs if r.state == RunState.RUNNING)]
        }
        for run_id in self.cards.keys() - shown.keys():
            card = self.cards.pop(run_id)
            self._stack.removeWidget(card)
            card.hide()
            card.deleteLater()
        for position, run in enumerate(shown.values()):
            if run.id not in self.cards:
                self.cards[run.id] = RunCard(self.study, run)
            if self._stack.indexOf(self.cards[run.id]) != position:
                self._stack.insertWidget(position, self.cards[run.id], 1)
            self.cards[run.id].show_run(run)
        for run in selected:
            self.log.show_run(run)
        self.show_page(self._boxes if shown else self._empty)
