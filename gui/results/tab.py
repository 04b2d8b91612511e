"""The Results tab: tick runs, and look at them as charts, sentences or single trials."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabBar

from puzzlebox.core.analysis import data, views
from puzzlebox.core.analysis.data import RunData
from puzzlebox.core.exports.tables import TABLES
from puzzlebox.core.exports.writers import write_table
from puzzlebox.core.figures.chart import Chart, Target, subject_colour
from puzzlebox.core.project import runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.gui import dialogs, theme
from puzzlebox.gui.background import Latest, with_progress
from puzzlebox.gui.flow import Flow
from puzzlebox.gui.results.chart_page import ChartPage
from puzzlebox.gui.results.export_dialog import ExportDialog
from puzzlebox.gui.results.trials_page import TrialsPage
from puzzlebox.gui.run.card import state_name
from puzzlebox.gui.sidebar import Entry, section
from puzzlebox.gui.study import Study
from puzzlebox.gui.tab import Tab
from puzzlebox.gui.theme import SPACE
from puzzlebox.gui.widgets import (
    STRETCH,
    Action,
    button,
    card,
    clear,
    column,
    empty_page,
    holder,
    menu_button,
    row,
)
from puzzlebox.models.errors import Report

TRIALS = "Trials"
LIVE_MS = 1000  # how often a chart follows a running experiment
TABLE_KINDS = {".xlsx": "Excel workbook", ".csv": "CSV", ".jsonl": "JSON Lines", ".tex": "LaTeX"}


@dataclass(frozen=True)
class Analysis:
    data: list[RunData]
    chart: Chart | None
    sentences: list[str]


class ResultsTab(Tab):
    title = "Results"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.ticked: set[int] = set()
        self.view = "accuracy"
        self.chart: Chart | None = None
        self._loaded: dict[int, RunData] = {}  # touched only by the one job that runs at a time
        self._chosen_by_user = False
        self._asked: object = None
        self._offered: list[str] = []
        self._latest = Latest(self, self._show)
        self._live = QTimer(self, singleShot=True, interval=LIVE_MS)
        self._live.timeout.connect(self.refresh_if_shown)
        self.groups, self._views = QTabBar(expanding=False), Flow(across=4)
        self.groups.currentChanged.connect(self._choose_group)
        self.chart_page, self.trials_page, self._content = (
            ChartPage(),
            TrialsPage(study),
            QStackedWidget(),
        )
        self._content.addWidget(self.chart_page)
        self._content.addWidget(self.trials_page)
        self.chart_page.view.picked.connect(self._open_trials)
        self.published = QCheckBox("Published values")
        self.published.toggled.connect(self.show_selection)
        self.export = button("Export figure…", self._export_figure, "export-variant", "primary")
        self.tables = menu_button("Export data", self._data_exports())
        self._options = holder(row((self._views, 1), self.published))
        top = row(self.groups, STRETCH, self.tables, self.export)
        self._page = holder(
            column(top, (card(self._options, (self._content, 1), margin=12), 1), margin=2 * SPACE)
        )
        go = button(
            "Set up an experiment", lambda: study.reveal.emit("Experiments", None), role="primary"
        )
        self._no_runs = empty_page(
            "chart-bar", "No results yet", "Charts appear here as soon as a run has trials.", go
        )
        self._none_ticked = empty_page(
            "checkbox-marked-outline", "Tick a run", "Tick several on the left to compare them."
        )
        self.sidebar.toggled.connect(self._toggle)
        study.runs_changed.connect(lambda: self._live.isActive() or self._live.start())
        study.recoded.connect(self._reload)

    def _data_exports(self) -> dict[str, Action]:
        return {
            "Trials, one row each…": partial(self._export_table, "trials"),
            "Summary by subject and condition…": partial(self._export_table, "summary"),
            "Codebook for the trials…": partial(self._export_table, "codebook"),
            "Stimuli…": partial(self._export_table, "stimuli"),
        }

    def _with_trials(self) -> list[Run]:
        return sorted(
            (r for r in self.study.runs if self.study.newest_trials.get(r.id)), key=lambda r: r.id
        )

    def ticked_runs(self) -> list[Run]:
        return [run for run in self._with_trials() if run.id in self.ticked]

    def _tick_with_its_fellows(self, run: Run) -> None:
        fellows = (
            r for r in self.study.runs if (r.experiment, r.pilot) == (run.experiment, run.pilot)
        )
        self.ticked = {fellow.id for fellow in fellows}

    def select(self, key: Hashable) -> None:
        for run in self.study.runs:
            if run.id == key:
                self._tick_with_its_fellows(run)
                self._chosen_by_user = True
        self.refresh()

    def _toggle(self, run_id: int) -> None:
        self.ticked ^= {run_id}
        self._chosen_by_user = True
        self.refresh()

    def _reload(self) -> None:
        self._loaded, self._asked = {}, None
        self.refresh_if_shown()

    def refresh(self) -> None:
        listed = self._with_trials()
        if listed and not self._chosen_by_user:
            self._tick_with_its_fellows(listed[-1])
        groups: dict[str, list[Entry]] = {}
        for run in listed:
            state = "" if run.state == runs.FINISHED else f" · {state_name(run)}"
            detail, colour = f"Run {run.id}{state}", subject_colour(run.colour)
            entry = Entry(run.id, run.label, detail, "circle-medium", colour, run.id in self.ticked)
            groups.setdefault(
                f"Pilots: {run.experiment}" if run.pilot else run.experiment, []
            ).append(entry)
        self.sidebar.show_entries(
            [entry for title, group in groups.items() for entry in section(title, group)]
        )
        self.show_selection()

    def _offer_views(self, chosen: list[Run]) -> None:
        offered = [
            name for name in views.VIEWS if any(name in r.design.kind.figures for r in chosen)
        ]
        if self.view not in (*offered, TRIALS):
            self.view = offered[0]
        group = self._group_of(self.view)
        with QSignalBlocker(self.groups):
            if offered != self._offered:
                self._offered = offered
                while self.groups.count():
                    self.groups.removeTab(0)
                for title in dict.fromkeys(map(self._group_of, [*offered, TRIALS])):
                    self.groups.addTab(title)
            self.groups.setCurrentIndex(
                [self.groups.tabText(n) for n in range(self.groups.count())].index(group)
            )
        names = [name for name in offered if self._group_of(name) == group]
        if self._options.property("names") != (state := f"{names} {self.view}"):
            self._options.setProperty("names", state)
            clear(self._views)
            for name in names if len(names) > 1 else ():
                chip = button(views.VIEWS[name].title, partial(self.show_view, name), role="chip")
                chip.setCheckable(True)
                chip.setAutoExclusive(True)
                chip.setChecked(name == self.view)
                self._views.addWidget(chip)
        has_published = self.view != TRIALS and views.VIEWS[self.view].has_published
        self.published.setVisible(has_published)
        self._options.setVisible(len(names) > 1 or has_published)

    @staticmethod
    def _group_of(view: str) -> str:
        return TRIALS if view == TRIALS else views.VIEWS[view].group

    def _choose_group(self, index: int) -> None:
        group = self.groups.tabText(index)
        self.show_view(
            next(name for name in [*self._offered, TRIALS] if self._group_of(name) == group)
        )

    def show_view(self, name: str) -> None:
        self.view = name
        self.show_selection()

    def show_selection(self) -> None:
        chosen = self.ticked_runs()
        if not chosen:
            self.show_page(self._none_ticked if self._with_trials() else self._no_runs)
            return
        self._offer_views(chosen)
        self.show_page(self._page)
        view, published, loaded = self.view, self.published.isChecked(), self._loaded
        what = view, published, [run.id for run in chosen]
        asked = (
            what,
            [self.study.newest_trials[run.id] for run in chosen],
            theme.colours["text"].name(),
        )
        if asked == self._asked:
            return
        is_update = isinstance(self._asked, tuple) and self._asked[0] == what
        self._asked = asked
        if not is_update:
            self.export.setEnabled(False)

        def work(project: Project, report: Report) -> Analysis:
            for run in chosen:
                loaded[run.id] = data.load(project, run, loaded.get(run.id))
            tables = [loaded[run.id] for run in chosen]
            cells = [] if view == TRIALS else views.cells_for(view, data.all_cells(tables))
            if not cells:
                return Analysis(tables, None, [])
            return Analysis(
                tables, views.draw(view, cells, published), views.VIEWS[view].describe(cells)
            )

        self._latest.start(self.study.elsewhere(work), supersede=not is_update)

    def _show(self, analysis: Analysis) -> None:
        self.chart = analysis.chart
        self.export.setEnabled(analysis.chart is not None)
        self._content.setCurrentWidget(self.trials_page if self.view == TRIALS else self.chart_page)
        if self.view == TRIALS:
            self.trials_page.show_runs(analysis.data)
        else:
            nothing = Chart("", [], caption="Every session of these runs is excluded.")
            self.chart_page.show_chart(analysis.chart or nothing, analysis.sentences)

    def _open_trials(self, target: Target) -> None:
        self.trials_page.narrow(
            target.run, target.where, target.text.rpartition(": ")[0].replace("\n", ": ")
        )
        self.show_view(TRIALS)

    def _export_figure(self) -> None:
        if self.chart:
            ExportDialog(self, self.chart).open()

    def _export_table(self, name: str) -> None:
        chosen = self.ticked_runs()
        if path := dialogs.save_file(
            self, f"Export {name}", f"{self.study.project.path.stem} {name}", TABLE_KINDS
        ):
            work = self.study.elsewhere(
                lambda p, report: write_table(TABLES[name](p, chosen), path, report)
            )
            with_progress(self, f"Exporting {name}", work)
