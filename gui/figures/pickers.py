"""Choose what a new panel shows: a procedure, stimuli, an ARC task, a trial or a picture file."""

from collections.abc import Callable, Collection
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.design.design import Design
from puzzlebox.core.project import arc_tasks, experiments, picture_sets, pictures, stimuli, trials
from puzzlebox.core.project.arc_tasks import TaskEntry
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.sources import (
    AttemptSource,
    ConversationSource,
    PictureSource,
    ProcedureSource,
    Source,
    StimuliSource,
    TaskSource,
)
from puzzlebox.core.stimuli.arc.task import Pair
from puzzlebox.core.stimuli.files import read_bytes
from puzzlebox.core.stimuli.pictures.reading import LARGEST_MB, read_picture
from puzzlebox.core.trials.formats import GridAnswer
from puzzlebox.core.trials.grids.grid import blank
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Choice, Dialog, button, captioned, search_box
from puzzlebox.gui.results.trials_page import TrialsPage
from puzzlebox.gui.stimuli.thumbnails import Thumbnails
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress

Add = Callable[[Source], object]


def picture_from(parent: QWidget, study: Study, path: Path) -> PictureSource:
    """It is copied into the study."""

    def work(project: Project, on_progress: OnProgress) -> str:
        data = read_bytes(path, LARGEST_MB)
        read_picture(data, path.name)
        return pictures.add_file(project, data).sha256

    return PictureSource(
        sha256=with_progress(parent, f"Reading {path.name}", study.elsewhere(work)), name=path.name
    )


def _procedure_of(design: Design) -> object:
    return [(condition.name, condition.settings) for condition in design.conditions()]


def _procedures(study: Study) -> dict[ProcedureSource, str]:
    """As they were run, and any that have not been run as they now stand."""
    found: dict[ProcedureSource, str] = {}
    seen: list[object] = []
    for run in sorted(study.runs, key=lambda run: (run.pilot, run.id)):
        if run.can_go_on and (known := (run.experiment, _procedure_of(run.design))) not in seen:
            seen.append(known)
            found[ProcedureSource(run=run.id)] = f"{run.experiment}, as in run {run.id}"
    for one in experiments.all_experiments(study.project):
        if (one.name, _procedure_of(one.design)) not in seen:
            found[ProcedureSource(experiment=one.id)] = f"{one.name}, as it now stands"
    return found


class ProcedurePicker(Dialog):
    def __init__(self, parent: QWidget, study: Study, add: Add, shown: Collection[int]) -> None:
        """`shown` are the runs that the figure has already."""
        if not (offered := _procedures(study)):
            raise PuzzleboxError(
                "The study has no experiment yet. Set one up on the Experiments tab."
            )
        super().__init__(parent, "Add a diagram of a procedure", 480)
        self._add, self.choice = add, Choice("Experiment", offered)
        names = {run.experiment for run in study.runs if run.id in shown}
        for run in study.runs:
            if run.experiment in names:
                self.choice.select(ProcedureSource(run=run.id))
        self.lay_out(captioned(self.choice), buttons=[button("Add", self._accept, role="primary")])

    def _accept(self) -> None:
        self._add(self.choice.value)
        self.accept()


class StimuliPicker(Dialog):
    def __init__(self, parent: QWidget, study: Study, add: Add) -> None:
        if not (sets := picture_sets.sizes(study.project)):
            raise PuzzleboxError(
                "The study has no picture set yet. Import or make one on the Stimuli tab."
            )
        super().__init__(parent, "Add pictures from a set", 480)
        self.study, self._add = study, add
        self.choice = Choice("Picture set", {n: name for n, (name, _) in sets.items()})
        self.lay_out(captioned(self.choice), buttons=[button("Add", self._accept, role="primary")])

    def _accept(self) -> None:
        pictures = picture_sets.load(self.study.project, self.choice.currentText())
        self._add(StimuliSource(set_id=self.choice.value, tags=pictures.categories))
        self.accept()


class TaskPicker(Dialog):
    def __init__(self, parent: QWidget, study: Study, add: Add) -> None:
        super().__init__(parent, "Add an ARC task", 860, 600)
        self.study, self._add = study, add
        self.entries: list[TaskEntry] = []
        self.set = Choice("Set", {name: name for name in stimuli.set_names(study.project, "arc")})
        self.search = search_box("Search the tasks' names")
        self._first_pair = lru_cache(500)(self._load)
        self.tasks = Thumbnails(
            "Tasks", QSize(160, 110), lambda n: self._first_pair(self.entries[n])
        )
        self.tasks.setWrapping(True)
        self.tasks.doubleClicked.connect(guarded(self._accept))
        self.add = button("Add", self._accept, role="primary")
        self.lay_out(row((self.set, 1), (self.search, 1)), (self.tasks, 1), buttons=[self.add])
        self.set.on_change(self._list)
        self.search.textChanged.connect(self._list)
        self._list()

    def _load(self, entry: TaskEntry) -> Pair:
        return (*arc_tasks.load_task(self.study.project, entry).pairs, Pair(blank(1, 1), None))[0]

    def _list(self) -> None:
        wanted = self.search.text().strip().casefold()
        entries = arc_tasks.task_entries(self.study.project, self.set.value)
        self.entries = [entry for entry in entries if wanted in entry.name.casefold()]
        self.tasks.show_captions([entry.name for entry in self.entries])
        self.tasks.select(0)
        self.add.setEnabled(bool(self.entries))

    def _accept(self) -> None:
        entry = self.entries[self.tasks.currentIndex().row()]
        self._add(TaskSource(task_set=entry.set_name, task=entry.name))
        self.accept()


class TrialPicker(Dialog):
    def __init__(self, parent: QWidget, study: Study, add: Add, of_arc: bool) -> None:
        runs = {
            run: f"{run.label}, {run.experiment} (run {run.id})"
            for run in study.runs
            if study.newest_trials.get(run.id) and (run.design.paradigm == "arc" or not of_arc)
        }
        if not runs:
            raise PuzzleboxError(
                f"No run has {'an attempt at an ARC task' if of_arc else 'a trial'} yet."
            )
        super().__init__(
            parent, "Add an ARC attempt" if of_arc else "Add part of a conversation", 1100, 640
        )
        self.study, self._add, self._of_arc = study, add, of_arc
        self.run, self.trials = Choice("Run", runs), TrialsPage(study)
        self._latest = Latest(self, self.trials.show_runs)
        self.lay_out(
            self.run, (self.trials, 1), buttons=[button("Add", self._accept, role="primary")]
        )
        self.run.on_change(self._load)
        self._load()

    def _load(self) -> None:
        run = self.run.value
        self._latest.start(self.study.elsewhere(lambda p, on: [trial_table.load(p, run, None, on)]))

    def _accept(self) -> None:
        recorded = trials.get(self.study.project, self.trials.trial_id or 0)
        if recorded is None:
            raise PuzzleboxError("Select a trial first.")
        is_an_attempt = self._of_arc and isinstance(recorded.trial.response_format, GridAnswer)
        kind = AttemptSource if is_an_attempt else ConversationSource
        self._add(kind(run=recorded.run, trial=recorded.id))
        self.accept()
