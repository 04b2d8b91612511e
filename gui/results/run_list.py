"""Which runs are ticked in the Results tab's list, and which experiments are folded away."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from puzzlebox.core.charts.chart import subject_colour
from puzzlebox.core.charts.levels import subject_appearances
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.gui.common.run_states import state_name
from puzzlebox.gui.common.sidebar import Sidebar, SidebarItem
from puzzlebox.gui.common.study import Study


def _heading(run: Run) -> str:
    return f"Pilots: {run.experiment}" if run.pilot else run.experiment


class RunList(QObject):
    """Until the user ticks something, it follows the newest experiment."""

    changed = Signal()

    def __init__(self, sidebar: Sidebar, study: Study) -> None:
        super().__init__(sidebar)
        self.sidebar, self.study = sidebar, study
        self.ticked: set[int] = set()
        self._folded: set[str] = set()
        self._chosen_by_user = False
        sidebar.toggled.connect(lambda run_id: self.tick(self.ticked ^ {run_id}))
        sidebar.heading_toggled.connect(self._toggle_group)
        sidebar.heading_folded.connect(self._fold)

    @property
    def listed(self) -> list[Run]:
        with_trials = (run for run in self.study.runs if self.study.newest_trials.get(run.id))
        return sorted(with_trials, key=lambda run: run.id)

    @property
    def chosen(self) -> list[Run]:
        return [run for run in self.listed if run.id in self.ticked]

    def fellows(self, heading: str) -> set[int]:
        return {run.id for run in self.study.runs if _heading(run) == heading}

    def tick(self, run_ids: Iterable[int]) -> None:
        self.ticked, self._chosen_by_user = set(run_ids), True
        self.changed.emit()

    def tick_with_its_fellows(self, run: Run) -> None:
        self._folded.discard(_heading(run))
        self.tick(self.fellows(_heading(run)))

    def tick_all(self) -> None:
        self.tick(run.id for run in self.listed)

    def _toggle_group(self, heading: str) -> None:
        group = {run.id for run in self.listed if _heading(run) == heading}
        self.tick(self.ticked - group if group <= self.ticked else self.ticked | group)

    def _fold(self, heading: str) -> None:
        self._folded ^= {heading}
        self.show()

    def fold_all(self) -> None:
        """Or unfold them, if they are all folded."""
        headings = set(map(_heading, self.listed))
        self._folded = set() if headings <= self._folded else headings
        self.show()

    def show(self) -> None:
        listed = self.listed
        if listed and not self._chosen_by_user:
            self.ticked = self.fellows(_heading(listed[-1]))
        groups: dict[str, list[Run]] = {}
        for run in listed:
            groups.setdefault(_heading(run), []).append(run)
        on_show = {n: look.colour for n, look in subject_appearances(self.chosen).items()}
        entries = []
        for heading, group in groups.items():
            ticked, folded = sum(run.id in self.ticked for run in group), heading in self._folded
            count = f"{ticked} of {len(group)}" if folded else ""
            entries.append(
                SidebarItem(None, heading, count, ticked=ticked == len(group), folded=folded)
            )
            entries += () if folded else [self._entry(run, on_show.get(run.id)) for run in group]
        self.sidebar.show_entries(entries)

    def _entry(self, run: Run, in_charts: str | None) -> SidebarItem:
        state = "" if run.state == RunState.FINISHED else f" · {state_name(run)}"
        colour = in_charts or subject_colour(run.colour)
        ticked = run.id in self.ticked
        return SidebarItem(run.id, run.label, f"Run {run.id}{state}", "circle", colour, ticked)
