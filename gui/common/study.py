"""The open project as the tabs see it: one editor, one view of the runs, and signals for changes."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.editing import Editor, Step
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.running import study as lab
from puzzlebox.core.running.supervisor import Supervisor
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress, Progress

T = TypeVar("T")
POLL_MS = 250
EDITED_IN = {
    "stimulus_sets": "Stimuli",
    "arc_tasks": "Stimuli",
    "subjects": "Models",
    "experiments": "Experiments",
    "figures": "Figures",
    "kept_tables": "Figures",
    "looks": "Figures",
    "charts": "Results",
}


class Study(QObject):
    edited = Signal()  # stimuli, subjects or experiments
    runs_changed = Signal()  # their states, or new trials
    recoded = Signal()  # exclusions or readings of trials already recorded
    trouble = Signal(str)
    saved = Signal(object)  # the Path of a file that was exported
    copied = Signal(str)  # a sentence on what is now on the clipboard
    files_chosen = Signal(object)  # the Paths of files or folders that are to be imported
    reveal = Signal(str, object)  # a tab's title, and what to select there

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.editor = Editor(project)
        self.editor.on_change = self.edited.emit
        self.supervisor = Supervisor(project)
        self.runs: list[runs.Run] = []
        self.newest_trials: dict[int, int] = {}
        self._last_trouble = ""
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.poll)

    def watch(self) -> None:
        try:
            self.supervisor.take_over()
        except PuzzleboxError as error:
            self._report(str(error))
        self.poll()
        self._timer.start()

    def poll(self) -> None:
        try:
            if self.project.is_replaced:
                self.project.reopen()
                self._forget_trials()
            with self.project.glance() as free:
                if not free:
                    return
                queue, newest = runs.all_runs(self.project), trials.newest_ids(self.project)
                needs_tending = self.supervisor.needs_tending()
                if (queue, newest) != (self.runs, self.newest_trials):
                    if any(
                        newest.get(run.id, 0) < self.newest_trials.get(run.id, 0) for run in queue
                    ):
                        self._forget_trials()
                    known = {run: run for run in self.runs}  # which have parsed their designs
                    self.runs, self.newest_trials = [known.get(run, run) for run in queue], newest
                    self.runs_changed.emit()
            if needs_tending:
                for news in self.supervisor.tend():
                    self.trouble.emit(news)
            self._last_trouble = ""
        except PuzzleboxError as error:
            self._report(str(error))

    def _forget_trials(self) -> None:
        self.trouble.emit(
            f"Another program has put a different copy of {self.project.path.name} in its place. "
            "A run that is under way makes up any trials that it lost, but edits may have gone."
        )
        QTimer.singleShot(0, self, self.recoded.emit)

    def _report(self, text: str) -> None:
        if text != self._last_trouble:
            self._last_trouble = text
            self.trouble.emit(text)

    def start(self, run_ids: Iterable[int]) -> None:
        for run_id in run_ids:
            self.supervisor.start(run_id)
        self.poll()

    def active_runs(self) -> list[runs.Run]:
        return [run for run in self.runs if run.state in (RunState.RUNNING, RunState.WAITING)]

    def elsewhere(self, work: Callable[[Project, OnProgress], T]) -> Callable[[OnProgress], T]:
        """Work for another thread, which needs its own connection."""
        path = self.project.path

        def with_connection(on_progress: OnProgress) -> T:
            with Project(path) as project:
                return work(project, on_progress)

        return with_connection

    def edit_slowly(self, parent: QWidget, title: str, edit: Callable[[Editor], T]) -> T:
        """An edit of thousands of rows, made on another thread, which can be undone like any other."""

        def work(project: Project, on_progress: OnProgress) -> tuple[T, list[Step]]:
            editor = Editor(project)
            with editor.step(title):
                result = edit(editor)
                on_progress(
                    Progress("Saving")
                )  # the last moment at which Cancel can take it all back
            return result, editor.done

        result, steps = with_progress(parent, title, self.elsewhere(work))
        for step in steps:
            self.editor.remember(step)
        return result

    def experiment_on(self, kind: str, set_name: str, only: Sequence[str] = ()) -> None:
        added = lab.add_for_set(self.editor, kind, set_name, only)
        self.reveal.emit("Experiments", ("experiments", added.id))

    def undo(self) -> None:
        if self.editor.done:
            self._show_step(self.editor.undo())

    def redo(self) -> None:
        if self.editor.undone:
            self._show_step(self.editor.redo())

    def _show_step(self, step: Step) -> None:
        """What is undone should be seen to be undone."""
        if tab := EDITED_IN.get(step.target[0]):
            self.reveal.emit(tab, step.target)

    def close(self) -> None:
        if parent := self.parent():
            for timer in parent.findChildren(QTimer):  # none may read a closed file
                timer.stop()
        self.project.close()
