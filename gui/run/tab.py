"""The Run tab: the queue, a card for each run under way, and the selected run's log."""

from puzzlebox.core.charts.chart import subject_colour
from puzzlebox.core.project import runs
from puzzlebox.core.project.runs import RunState
from puzzlebox.gui.common.layouts import column, scrolled
from puzzlebox.gui.common.run_states import STATES, state_name
from puzzlebox.gui.common.sidebar import SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import button, empty_page, menu_button
from puzzlebox.gui.run.card import RunCard
from puzzlebox.gui.run.session_log import SessionLog
from puzzlebox.gui.run.several_dialog import SeveralDialog, can_grow, can_resume
from puzzlebox.models.base.errors import PuzzleboxError

SECTIONS = {
    "Running": (RunState.RUNNING,),
    "Waiting": (RunState.WAITING,),
    "Unfinished": runs.RESUMABLE,
    "Done": (RunState.FINISHED, RunState.STOPPED),
}


class RunTab(Tab):
    title = "Run"

    def __init__(self, study: Study) -> None:
        several = {
            "Resume several…": self._resume_several,
            "Add sessions to several…": self._add_to_several,
        }
        super().__init__(study, menu_button("Several runs", several, "playlist-play"))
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

    def _resume_several(self) -> None:
        if not (listed := list(filter(can_resume, self.study.runs))):
            raise PuzzleboxError(
                "No model's run is paused or interrupted, so there is none to resume."
            )
        SeveralDialog(self, self.study, listed, [run.id for run in listed], adds=False).open()

    def _add_to_several(self) -> None:
        """The selected run's experiment is ticked."""
        if not (listed := list(filter(can_grow, self.study.runs))):
            raise PuzzleboxError("Sessions can be added only to runs that are finished or paused.")
        selected = {
            (run.experiment, run.pilot) for run in self.study.runs if run.id == self.sidebar.key
        }
        fellows = [run.id for run in listed if (run.experiment, run.pilot) in selected]
        SeveralDialog(self, self.study, listed, fellows, adds=True).open()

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
