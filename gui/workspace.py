"""An open study: its tabs."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabWidget

from puzzlebox.core.project import runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.stimuli.pictures.sets import ENDINGS
from puzzlebox.gui.common import dialogs, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.export_notice import ExportNotice
from puzzlebox.gui.common.layouts import column
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.widgets import Notice, icon_button
from puzzlebox.gui.experiments.tab import ExperimentsTab
from puzzlebox.gui.figures.tab import FiguresTab
from puzzlebox.gui.importing import choosing
from puzzlebox.gui.models.tab import ModelsTab
from puzzlebox.gui.results.tab import ResultsTab
from puzzlebox.gui.run.tab import RunTab
from puzzlebox.gui.stimuli.tab import StimuliTab
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text

TABS: dict[type[Tab], str] = {
    StimuliTab: "view-grid-outline",
    ModelsTab: "head-cog-outline",
    ExperimentsTab: "flask-outline",
    RunTab: "play-circle-outline",
    ResultsTab: "chart-bar",
    FiguresTab: "image-multiple-outline",
}


class Workspace(QFrame):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.setObjectName("workspace")
        self.study = Study(project, self)
        self.notice = Notice("problem", icon_button("Dismiss", "close", lambda: self.notice.hide()))
        self.exports = ExportNotice()
        self.tabs = QTabWidget()
        self.tabs.setObjectName("main")
        self.tabs.setIconSize(QSize(20, 20))
        self._built: dict[str, Tab] = {}
        for cls, icon in TABS.items():
            self.tabs.addTab(QStackedWidget(), theme.icon(icon), cls.title)
        self.tabs.currentChanged.connect(self._build)
        self.setLayout(column((self.tabs, 1), self.exports, self.notice, spacing=0))
        self.study.saved.connect(self.exports.tell_of_file)
        self.study.copied.connect(self.exports.tell)
        self.study.trouble.connect(self.notice.say)
        self.study.reveal.connect(self.reveal)
        self.study.files_chosen.connect(lambda paths: guarded(partial(self.take_files, paths))())
        self.study.runs_changed.connect(self._count_runs)
        self.study.watch()
        unfinished = any(
            run.state not in (RunState.FINISHED, RunState.STOPPED) for run in self.study.runs
        )
        if unfinished:
            self.reveal("Run", None)
        elif self.study.runs:
            self.reveal("Results", None)
        else:
            self.reveal("Experiments", None)

    def _build(self, index: int) -> Tab:
        """A tab is made when it is first opened."""
        cls, place = list(TABS)[index], self.tabs.widget(index)
        if cls.title not in self._built and isinstance(place, QStackedWidget):
            self._built[cls.title] = cls(self.study)
            place.addWidget(self._built[cls.title])
        return self._built[cls.title]

    def reveal(self, title: str, key: Hashable = None) -> Tab:
        index = [cls.title for cls in TABS].index(title)
        self.tabs.setCurrentIndex(index)
        tab = self._build(index)
        if key is not None:
            tab.select(key)
        return tab

    def _count_runs(self) -> None:
        active = len(self.study.active_runs())
        self.tabs.setTabText(list(TABS).index(RunTab), f"Run ({active})" if active else "Run")

    def browse_files(self) -> None:
        choosing.browse_files(self, self.study)

    def browse_folder(self) -> None:
        choosing.browse_folder(self, self.study)

    def take_files(self, paths: Sequence[Path]) -> None:
        """A model opens on its own page, and a picture that is dropped on a figure joins it."""
        takers = {".gguf": "Models"}
        if list(TABS)[self.tabs.currentIndex()].title == "Figures":
            takers |= dict.fromkeys(ENDINGS, "Figures")
        for title in dict.fromkeys(takers.values()):
            if own := [path for path in paths if takers.get(path.suffix.lower()) == title]:
                self.reveal(title).take_files(own)
        if others := [path for path in paths if path.suffix.lower() not in takers]:
            choosing.preview_files(self, self.study, others)

    def leave(self) -> bool:
        """Close the study, unless the user thinks better of it."""
        if active := self.study.active_runs():
            pause, keep = "Pause and close", "Keep running and close"
            question = (
                f"{count_text(len(active), 'run is', 'runs are')} under way. Runs can go on without "
                "the window, and are picked up when you open the study again."
            )
            answer = dialogs.ask(self, question, keep, pause)
            if answer is None:
                return False
            with suppress(PuzzleboxError):  # a file that has gone must not trap the user here
                if answer == pause:
                    for run in active:
                        runs.request(self.study.project, run.id, RunState.PAUSED)
                self.study.supervisor.tend()
        self.hide()
        self.study.close()
        return True
