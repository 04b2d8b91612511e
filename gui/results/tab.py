"""The Results tab: tick runs, and look at them as charts, sentences or single trials."""

from collections.abc import Hashable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.naming import all_cells
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.charts import views
from puzzlebox.core.charts.chart import Chart, Target, subject_colour
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run, RunState
from puzzlebox.core.publish.figures.kept import kept_figures
from puzzlebox.core.publish.figures.recipe import Part, Recipe
from puzzlebox.core.publish.figures.style import FigureStyle
from puzzlebox.gui.common import theme
from puzzlebox.gui.common.background import QUIET_MS, Latest, on_refusal
from puzzlebox.gui.common.layouts import STRETCH, card, column, holder, row
from puzzlebox.gui.common.sidebar import SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import Bar, Notice, button, empty_page, fill_menu, menu_button
from puzzlebox.gui.results.analysis import REVIEW, TRIALS, Analysis, analyse
from puzzlebox.gui.results.chart_page import ChartPage
from puzzlebox.gui.results.export_dialog import ExportDialog
from puzzlebox.gui.results.files import Files
from puzzlebox.gui.results.review_page import ReviewPage
from puzzlebox.gui.results.trials_page import TrialsPage
from puzzlebox.gui.results.view_chooser import ViewChooser
from puzzlebox.gui.run.card import state_name
from puzzlebox.models.base.progress import OnProgress, Progress

FIRST_VIEW = "accuracy"  # or the first that the runs allow
LIVE_MS = 1000  # how often a chart follows a running experiment


class ResultsTab(Tab):
    title = "Results"

    def __init__(self, study: Study) -> None:
        self.imports = menu_button("Import", {}, "import")
        self.kept = menu_button("Figures", {}, "bookmark-outline")
        super().__init__(study, row((self.imports, 1), (self.kept, 1)))
        self.files = Files(self, study, self.ticked_runs)
        self.ticked: set[int] = set()
        self.view = FIRST_VIEW
        self.chart: Chart | None = None
        self._loaded: dict[int, TrialTable] = {}  # touched only by the one job that runs at a time
        self._chosen_by_user = False
        self._asked: object = None  # the view and the runs
        self._data_seen: object = None
        self._latest = Latest(self, self._show, self._fail, self._show_progress)
        self._live = QTimer(self, singleShot=True, interval=LIVE_MS)
        self._live.timeout.connect(self.refresh_if_shown)

        self.chooser, self._busy = ViewChooser(self), Bar()
        self.chooser.chosen.connect(self.show_view)
        self.chooser.published.toggled.connect(self.show_selection)
        self._busy.setFixedWidth(120)
        self.chart_page = ChartPage()
        self.trials_page = TrialsPage(study)
        self.review_page = ReviewPage(study)
        self._content = QStackedWidget()
        waiting = empty_page("timer-sand", "Working…", "Choose another view to stop.")
        self._slow = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._slow.timeout.connect(lambda: self._content.setCurrentWidget(waiting))
        self._reason = Notice("problem", button("Try again", self._reload))
        self._failed = holder(column(self._reason, STRETCH))
        for page in (self.chart_page, self.trials_page, self.review_page, waiting, self._failed):
            self._content.addWidget(page)
        self.chart_page.view.picked.connect(self._open_trials)
        self.export = button("Export figure…", self._export, "export-variant", "primary")
        top = row(
            self.chooser.groups,
            STRETCH,
            self._busy,
            menu_button("Export data", self.files.exports()),
            self.export,
        )
        self._page = holder(
            column(
                top,
                (card(self.chooser.options, (self._content, 1), margin=12), 1),
                margin=2 * SPACE,
            )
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
                self._chosen_by_user, self.view = True, FIRST_VIEW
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
        groups: dict[str, list[SidebarItem]] = {}
        for run in listed:
            state = "" if run.state == RunState.FINISHED else f" · {state_name(run)}"
            detail, colour = f"Run {run.id}{state}", subject_colour(run.colour)
            entry = SidebarItem(run.id, run.label, detail, "circle", colour, run.id in self.ticked)
            groups.setdefault(
                f"Pilots: {run.experiment}" if run.pilot else run.experiment, []
            ).append(entry)
        self.sidebar.show_entries(
            [entry for title, group in groups.items() for entry in section(title, group)]
        )
        kept = kept_figures(self.study.project)
        fill_menu(
            self.kept.menu(),
            {r.name: partial(self._open_figure, r, n) for n, r in kept.items()},
        )
        self.kept.setEnabled(bool(kept))
        self.show_selection()

    def take_files(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self.files.import_replies(path)

    def show_view(self, name: str) -> None:
        self.view = name
        self.show_selection()

    def show_selection(self) -> None:
        chosen = self.ticked_runs()
        if not chosen:
            self.show_page(self._none_ticked if self._with_trials() else self._no_runs)
            return
        self.show_page(self._page)
        what = self.view, self.chooser.published.isChecked(), [run.id for run in chosen]
        newest = [self.study.newest_trials[run.id] for run in chosen]
        is_update, seen = what == self._asked, (newest, theme.colours["text"].name())
        if is_update and seen == self._data_seen:
            return
        self._asked, self._data_seen = what, seen
        if not is_update:
            self.export.setEnabled(False)
            self._busy.show_share(0, 0)
            self._busy.show()
            if self.view != REVIEW or not self.review_page.isVisible():  # rating goes on unbroken
                self._slow.start()
        self._analyse(afresh=not is_update)

    def _analyse(self, afresh: bool) -> None:
        """Afresh, it stops the work under way and shows what it can at once."""
        chosen, loaded = self.ticked_runs(), self._loaded
        view, published = self.view, self.chooser.published.isChecked()

        def work(project: Project, on_progress: OnProgress) -> Analysis:
            for run in chosen:
                loaded[run.id] = trial_table.load(project, run, loaded.get(run.id), on_progress)
            return analyse([loaded[run.id] for run in chosen], view, published, afresh, on_progress)

        self._latest.start(self.study.elsewhere(work), supersede=afresh)

    def _show_progress(self, progress: Progress) -> None:
        self._busy.show_share(progress.done, progress.total)

    def _fail(self, error: BaseException) -> None:
        self._slow.stop()
        self._busy.hide()
        self._content.setCurrentWidget(self._failed)
        self._reason.say("This view could not be drawn.")
        on_refusal(self._reason.say)(error)

    def _show(self, analysis: Analysis) -> None:
        if not self.ticked_runs():  # unticked in the meantime
            self._asked = None
            return
        self.view, self.chart = analysis.view, analysis.chart
        self.chooser.show_views(analysis.offered, self.view)
        self._slow.stop()
        self._busy.setVisible(analysis.is_sketch)
        self.export.setEnabled(not analysis.is_sketch)
        if analysis.is_sketch:
            self._analyse(afresh=False)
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
            self.review_page.show_cells(all_cells(analysis.data))

    def _open_trials(self, target: Target) -> None:
        self.trials_page.narrow(
            target.run, target.where, target.text.rpartition(": ")[0].replace("\n", ": ")
        )
        self.show_view(TRIALS)

    def _part(self, view: str) -> Part:
        return Part(
            view=view,
            runs=tuple(run.id for run in self.ticked_runs()),
            published=self.chooser.published.isChecked(),
        )

    def _open_figure(self, recipe: Recipe, figure_id: int | None = None) -> None:
        drawn = [
            name
            for name in self.chooser.offered
            if name in views.VIEWS and name not in views.TABLES
        ]
        ExportDialog(self, self.study, recipe, list(map(self._part, drawn)), figure_id).open()

    def _export(self) -> None:
        if self.chart and self.chart.panels:
            kept = list(kept_figures(self.study.project).values())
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
