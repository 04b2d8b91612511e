"""The Results tab: tick runs, and look at them as charts, sentences or single trials."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabBar

from puzzlebox.core.analysis import data, views
from puzzlebox.core.analysis.data import RunData
from puzzlebox.core.figures.chart import Chart, Target, subject_colour
from puzzlebox.core.figures.recipe import Part, Recipe
from puzzlebox.core.figures.style import FigureStyle
from puzzlebox.core.project import figures, runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.gui import theme
from puzzlebox.gui.background import QUIET_MS, Latest, show_failure
from puzzlebox.gui.flow import Flow
from puzzlebox.gui.layouts import STRETCH, card, clear, column, holder, row
from puzzlebox.gui.results.chart_page import ChartPage
from puzzlebox.gui.results.export_dialog import ExportDialog
from puzzlebox.gui.results.files import Files
from puzzlebox.gui.results.review_page import ReviewPage
from puzzlebox.gui.results.trials_page import TrialsPage
from puzzlebox.gui.run.card import state_name
from puzzlebox.gui.sidebar import Entry, section
from puzzlebox.gui.study import Study
from puzzlebox.gui.tab import Tab
from puzzlebox.gui.theme import SPACE
from puzzlebox.gui.widgets import Bar, button, empty_page, fill_menu, menu_button
from puzzlebox.models.errors import Report

TRIALS, REVIEW = "Trials", "Review"
LIVE_MS = 1000  # how often a chart follows a running experiment


@dataclass(frozen=True)
class Analysis:
    data: list[RunData]
    offered: list[str]
    view: str
    chart: Chart | None = None
    sentences: list[str] = field(default_factory=list)


def analyse(tables: list[RunData], wanted: str, published: bool, report: Report) -> Analysis:
    cells = data.all_cells(tables)
    has_grids = any("task_id" in cell.trials for cell in cells)
    offered = [*views.offered(cells), *[REVIEW] * has_grids, TRIALS]
    view = wanted if wanted in offered else offered[0]
    if view not in views.VIEWS:
        return Analysis(tables, offered, view)
    chart = views.draw(view, cells, published, report)
    return Analysis(
        tables, offered, view, chart, views.VIEWS[view].describe(views.cells_for(view, cells))
    )


def group_of(view: str) -> str:
    return views.VIEWS[view].group if view in views.VIEWS else view


class ResultsTab(Tab):
    title = "Results"

    def __init__(self, study: Study) -> None:
        self.imports, self.kept = (
            menu_button("Import", {}, "import"),
            menu_button("Figures", {}, "bookmark-outline"),
        )
        super().__init__(study, row((self.imports, 1), (self.kept, 1)))
        self.files = Files(self, study, self.ticked_runs)
        self.ticked: set[int] = set()
        self.view = "accuracy"
        self.chart: Chart | None = None
        self._loaded: dict[int, RunData] = {}  # touched only by the one job that runs at a time
        self._chosen_by_user = False
        self._asked: object = None
        self._offered: list[str] = []
        self._latest = Latest(self, self._show, self._fail)
        self._live = QTimer(self, singleShot=True, interval=LIVE_MS)
        self._live.timeout.connect(self.refresh_if_shown)
        self.groups, self._views, self._busy = QTabBar(expanding=False), Flow(across=4), Bar()
        self.groups.currentChanged.connect(self._choose_group)
        self._busy.setFixedWidth(120)
        self._busy.show_share(0, 0)
        self.chart_page, self.trials_page, self.review_page = (
            ChartPage(),
            TrialsPage(study),
            ReviewPage(study),
        )
        self._content = QStackedWidget()
        waiting = empty_page(
            "timer-sand",
            "Working…",
            "Fitting the learners takes longest. Choose another view to stop.",
        )
        self._slow = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._slow.timeout.connect(lambda: self._content.setCurrentWidget(waiting))
        for page in (self.chart_page, self.trials_page, self.review_page, waiting):
            self._content.addWidget(page)
        self.chart_page.view.picked.connect(self._open_trials)
        self.published = QCheckBox("Published values")
        self.published.toggled.connect(self.show_selection)
        self.export = button("Export figure…", self._export, "export-variant", "primary")
        self._options = holder(row((self._views, 1), self.published))
        top = row(
            self.groups,
            STRETCH,
            self._busy,
            menu_button("Export data", self.files.exports()),
            self.export,
        )
        self._page = holder(
            column(top, (card(self._options, (self._content, 1), margin=12), 1), margin=2 * SPACE)
        )
        self._options.hide()
        go = button(
            "Set up an experiment", lambda: study.reveal.emit("Experiments", None), role="primary"
        )
        self._no_runs = empty_page(
            "chart-bar", "No results yet", "Charts appear here as soon as a run has trials.", go
        )
        self._none_ticked = empty_page(
            "checkbox-marked-outline", "Tick a run", "Tick several on the left to compare them."
        )
        fill_menu(self.imports.menu(), self.files.imports())
        self.sidebar.toggled.connect(self._toggle)
        study.runs_changed.connect(lambda: self._live.isActive() or self._live.start())
        study.recoded.connect(self._reload)
        study.edited.connect(self.refresh_if_shown)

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
            entry = Entry(run.id, run.label, detail, "circle", colour, run.id in self.ticked)
            groups.setdefault(
                f"Pilots: {run.experiment}" if run.pilot else run.experiment, []
            ).append(entry)
        self.sidebar.show_entries(
            [entry for title, group in groups.items() for entry in section(title, group)]
        )
        kept = figures.all_figures(self.study.project)
        fill_menu(
            self.kept.menu(),
            {r.name: partial(self._open_figure, r, n) for n, r in kept.items()},
        )
        self.kept.setEnabled(bool(kept))
        self.show_selection()

    def take_files(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self.files.import_replies(path)

    def _offer_views(self, offered: list[str]) -> None:
        group, groups = group_of(self.view), list(dict.fromkeys(map(group_of, offered)))
        with QSignalBlocker(self.groups):
            if offered != self._offered:
                self._offered = offered
                while self.groups.count():
                    self.groups.removeTab(0)
                for title in groups:
                    self.groups.addTab(title)
            self.groups.setCurrentIndex(groups.index(group))
        names = [name for name in offered if group_of(name) == group]
        if self._options.property("names") != (state := f"{names} {self.view}"):
            self._options.setProperty("names", state)
            clear(self._views)
            for name in names if len(names) > 1 else ():
                chip = button(views.VIEWS[name].title, partial(self.show_view, name), role="chip")
                chip.setCheckable(True)
                chip.setAutoExclusive(True)
                chip.setChecked(name == self.view)
                self._views.addWidget(chip)
        has_published = self.view in views.VIEWS and views.VIEWS[self.view].has_published
        self.published.setVisible(has_published)
        self._options.setVisible(len(names) > 1 or has_published)

    def _choose_group(self, index: int) -> None:
        group = self.groups.tabText(index)
        self.show_view(next(name for name in self._offered if group_of(name) == group))

    def show_view(self, name: str) -> None:
        self.view = name
        self.show_selection()

    def show_selection(self) -> None:
        chosen = self.ticked_runs()
        if not chosen:
            self.show_page(self._none_ticked if self._with_trials() else self._no_runs)
            return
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
            self._busy.show()
            if view != REVIEW or not self.review_page.isVisible():  # rating must not be interrupted
                self._slow.start()

        def work(project: Project, report: Report) -> Analysis:
            for run in chosen:
                loaded[run.id] = data.load(project, run, loaded.get(run.id))
            return analyse([loaded[run.id] for run in chosen], view, published, report)

        self._latest.start(self.study.elsewhere(work), supersede=not is_update)

    def _fail(self, error: BaseException) -> None:
        self._slow.stop()
        self._busy.hide()
        show_failure(error)

    def _show(self, analysis: Analysis) -> None:
        self.view, self.chart = analysis.view, analysis.chart
        self._offer_views(analysis.offered)
        self._slow.stop()
        self._busy.hide()
        self.export.setEnabled(True)
        self.export.setText(" Export trials…")
        if chart := self.chart:
            self.export.setText(
                f" Export {'figure' if chart.panels else 'table' if chart.data else 'report'}…"
            )
            self._content.setCurrentWidget(self.chart_page)
            self.chart_page.show_chart(chart, analysis.sentences)
        elif self.view == TRIALS:
            self._content.setCurrentWidget(self.trials_page)
            self.trials_page.show_runs(analysis.data)
        else:
            self._content.setCurrentWidget(self.review_page)
            self.review_page.show_cells(data.all_cells(analysis.data))

    def _open_trials(self, target: Target) -> None:
        self.trials_page.narrow(
            target.run, target.where, target.text.rpartition(": ")[0].replace("\n", ": ")
        )
        self.show_view(TRIALS)

    def _part(self, view: str) -> Part:
        return Part(
            view=view,
            runs=tuple(run.id for run in self.ticked_runs()),
            published=self.published.isChecked(),
        )

    def _open_figure(self, recipe: Recipe, figure_id: int | None = None) -> None:
        drawn = [name for name in self._offered if name in views.VIEWS and name not in views.TABLES]
        ExportDialog(self, self.study, recipe, list(map(self._part, drawn)), figure_id).open()

    def _export(self) -> None:
        if self.chart and self.chart.panels:
            kept = list(figures.all_figures(self.study.project).values())
            style = (
                kept[-1].style.changed(title="", height_mm=0, columns=0) if kept else FigureStyle()
            )
            self._open_figure(
                Recipe(name=self.chart.title, parts=(self._part(self.view),), style=style)
            )
        elif self.chart and self.chart.data:
            self.files.export_table(self.chart)
        elif self.chart:
            self.files.export_report()
        else:
            self.files.export_data("trials")
