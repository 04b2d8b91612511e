"""The Results tab: tick runs, and look at them as charts, sentences or single trials."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from puzzlebox.core.analysis import trial_table
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.trial_table import TrialTable
from puzzlebox.core.charts import views
from puzzlebox.core.charts.chart import Chart, Target
from puzzlebox.core.project import trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.figures.sources import AttemptSource, ChartSource, ConversationSource
from puzzlebox.core.publish.kept_tables import TableRecipe
from puzzlebox.core.publish.shown_table import ShownTable
from puzzlebox.gui.common import theme
from puzzlebox.gui.common.background import QUIET_MS, Latest, on_refusal
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.figure_menu import figure_entries, new_table, open_figure_of
from puzzlebox.gui.common.layouts import STRETCH, card, column, holder, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.table_export import copy_table, export_table
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import (
    Action,
    Bar,
    Notice,
    button,
    empty_page,
    fill_menu,
    menu_button,
)
from puzzlebox.gui.importing.choosing import import_button
from puzzlebox.gui.results.analysis import (
    BUILDER,
    REVIEW,
    TRIALS,
    Analysis,
    Explanation,
    Wanted,
    analyse,
    explain,
)
from puzzlebox.gui.results.chart_boxes import ChartBoxes
from puzzlebox.gui.results.chart_page import ChartPage
from puzzlebox.gui.results.files import Files
from puzzlebox.gui.results.kept_charts import KeptCharts
from puzzlebox.gui.results.review_page import ReviewPage
from puzzlebox.gui.results.run_list import RunList
from puzzlebox.gui.results.trials_page import TrialsPage
from puzzlebox.gui.results.view_chooser import ViewChooser
from puzzlebox.gui.run.exclusion_dialog import ExclusionDialog
from puzzlebox.models.base.progress import OnProgress, Progress

FIRST_VIEW = "main"  # or the first that the runs allow
BY_TASK = ("arc-table-2", "arc-tasks", "arc-variants")  # whose values open in Review
LIVE_MS = 1000  # how often a chart follows a running experiment


class ResultsTab(Tab):
    title = "Results"

    def __init__(self, study: Study) -> None:
        self.imports = import_button(study)
        ticking = [button(text, role="quiet") for text in ("Tick all", "Tick none", "Fold")]
        super().__init__(study, row(*ticking, STRETCH, spacing=0), self.imports)
        self.runs = RunList(self.sidebar, study)
        self.runs.changed.connect(guarded(self.refresh))
        actions: tuple[Action, ...] = (
            self.runs.tick_all,
            partial(self.runs.tick, ()),
            self.runs.fold_all,
        )
        for one, action in zip(ticking, actions, strict=True):
            one.clicked.connect(guarded(action))
        self.files = Files(self, study, self.ticked_runs)
        self.view = FIRST_VIEW
        self.chart: Chart | None = None
        self._loaded: dict[int, TrialTable] = {}  # touched only by the one job that runs at a time
        self.spec: ChartSpec | None = None  # the chart builder's
        self._analysis: Analysis | None = None
        self._asked: object = None  # the view and the runs
        self._data_seen: object = None
        self._latest = Latest(self, self._show, self._fail, self._show_progress)
        self._explaining = Latest(self, self._show_explanation, self._fail)
        self._live = QTimer(self, singleShot=True, interval=LIVE_MS)
        self._live.timeout.connect(self.refresh_if_shown)

        self.chooser, self._busy = ViewChooser(self), Bar()
        self.chooser.chosen.connect(self.show_view)
        self.chooser.published.toggled.connect(self.show_selection)
        self._busy.setFixedWidth(60)
        self.chooser.build.clicked.connect(guarded(self._open_in_builder))
        self.chooser.exclude.clicked.connect(guarded(self._exclude))
        self.kept_charts = KeptCharts(self, study, self._chart_to_keep, self._open_kept)
        self.boxes = ChartBoxes(self.kept_charts.menu, self.kept_charts.keep)
        self.boxes.changed.connect(self.build)
        self.boxes.hide()
        self.chart_page = ChartPage()
        panel = self.chart_page.panel
        panel.export.connect(lambda table: guarded(partial(self._export_table, table))())
        panel.copy.connect(self._copy_table)
        panel.keep.connect(lambda name: guarded(partial(self._keep_table, name))())
        self.trials_page = TrialsPage(study)
        self.review_page = ReviewPage(study)
        self._content = QStackedWidget()
        waiting = empty_page("timer-sand", "Working…", "Choose another view to stop.")
        self._slow = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._slow.timeout.connect(lambda: self._content.setCurrentWidget(waiting))
        self._retry = button("Try again", self._reload)
        self._reason = Notice("problem", self._retry)
        self._failed = holder(column(self._reason, STRETCH))
        for page in (self.chart_page, self.trials_page, self.review_page, waiting, self._failed):
            self._content.addWidget(page)
        self.chart_page.picked.connect(self._open_trials)
        self.export = button("Export figure…", self._export, "export-variant", "primary")
        self.send = menu_button("Send to", {})
        self.send.menu().aboutToShow.connect(lambda: fill_menu(self.send.menu(), self._sending()))
        top = row(
            self.chooser.groups,
            STRETCH,
            self._busy,
            menu_button("Export data", self.files.exports()),
            self.send,
            self.export,
        )
        self._page = holder(
            column(
                top,
                (card(self.chooser.options, self.boxes, (self._content, 1), margin=12), 1),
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
        study.runs_changed.connect(lambda: self._live.isActive() or self._live.start())
        study.recoded.connect(self._reload)
        study.edited.connect(self.refresh_if_shown)

    def ticked_runs(self) -> list[Run]:
        return self.runs.chosen

    def select(self, key: Hashable) -> None:
        for run in self.study.runs:
            if run.id == key:
                self.view = FIRST_VIEW
                self.runs.tick_with_its_fellows(run)
        if isinstance(key, tuple) and key[0] == "charts":
            self.kept_charts.open(key[1])
        self.refresh()

    def _reload(self) -> None:
        self._loaded, self._asked = {}, None
        self.refresh_if_shown()

    def refresh(self) -> None:
        self.runs.show()
        self.kept_charts.refresh()
        self.show_selection()

    def show_view(self, name: str) -> None:
        self.view = name
        self.show_selection()

    def show_selection(self) -> None:
        chosen = self.ticked_runs()
        if not chosen:
            self.show_page(self._none_ticked if self.runs.listed else self._no_runs)
            return
        self.show_page(self._page)
        what = self._wanted(), [run.id for run in chosen]
        newest = [self.study.newest_trials[run.id] for run in chosen]
        is_update, seen = what == self._asked, (newest, theme.colours["text"].name())
        if is_update and seen == self._data_seen:
            return
        self._asked, self._data_seen = what, seen
        if not is_update:
            self._analysis = None
            self.export.setEnabled(False)
            self.send.setEnabled(False)
            self._busy.show_share(0, 0)
            self._busy.show()
            if self.view != REVIEW or not self.review_page.isVisible():  # rating goes on unbroken
                self._slow.start()
        self._analyse(afresh=not is_update)

    def _wanted(self) -> Wanted:
        spec = self.spec if self.view == BUILDER else None
        return Wanted(self.view, self.chooser.published.isChecked(), spec)

    def _analyse(self, afresh: bool) -> None:
        """Afresh, it stops the work under way and shows what it can at once."""
        chosen, loaded = self.ticked_runs(), self._loaded
        wanted = self._wanted()

        def work(project: Project, on_progress: OnProgress) -> Analysis:
            for run in chosen:
                loaded[run.id] = trial_table.load(project, run, loaded.get(run.id), on_progress)
            return analyse([loaded[run.id] for run in chosen], wanted, afresh, on_progress)

        self._latest.start(self.study.elsewhere(work), supersede=afresh)

    def _show_progress(self, progress: Progress) -> None:
        self._busy.show_share(progress.done, progress.total)

    def _fail(self, error: BaseException) -> None:
        self._slow.stop()
        self._busy.hide()
        self._content.setCurrentWidget(self._failed)
        self._retry.show()
        self._reason.say("This view could not be drawn.")
        on_refusal(self._reason.say)(error)

    def _show(self, analysis: Analysis) -> None:
        if not self.ticked_runs():  # unticked in the meantime
            self._asked = None
            return
        is_update, self._analysis = self._analysis is not None, analysis
        self.view, self.chart = analysis.view, analysis.chart
        self.chooser.show_views(analysis.offered, self.view)
        self._slow.stop()
        self._busy.setVisible(analysis.is_sketch)
        self.export.setEnabled(not analysis.is_sketch)
        is_sendable = self.view in (TRIALS, REVIEW) or bool(
            self.chart and (self.chart.panels or self.chart.data)
        )
        self.send.setEnabled(is_sendable and not analysis.is_sketch)
        if analysis.is_sketch:
            self._analyse(afresh=False)
        self.export.setText(" Export trials…")
        self.boxes.setVisible(analysis.building is not None)
        if analysis.building:
            self.boxes.show_building(analysis.building, analysis.cells)
            self.kept_charts.keep.setEnabled(self.chart is not None)
        if chart := self.chart:
            self._show_chart(chart, analysis, is_update)
        elif analysis.building:
            self.export.setText(" Export figure…")
            self.export.setEnabled(False)
            self._retry.hide()
            self._reason.say(analysis.building.problem)
            self._content.setCurrentWidget(self._failed)
        elif self.view == TRIALS:
            self._content.setCurrentWidget(self.trials_page)
            self.trials_page.show_runs(analysis.data)
        else:
            self._content.setCurrentWidget(self.review_page)
            self.review_page.show_cells(analysis.cells)

    def _show_chart(self, chart: Chart, analysis: Analysis, is_update: bool) -> None:
        if chart.panels:
            kind = "figure"
        elif chart.data:
            kind = "table"
        else:
            kind = "report"
        self.export.setText(f" Export {kind}…")
        self._content.setCurrentWidget(self.chart_page)
        self.chart_page.show_chart(chart)
        if not analysis.has_a_model:
            self.chart_page.show_words(analysis.sentences, is_all=kind == "report")
            return
        if not is_update:
            self.chart_page.await_findings()
        asked = self._asked
        self._explaining.start(
            lambda on_progress: (asked, explain(analysis, on_progress)), not is_update
        )

    def _show_explanation(self, answer: tuple[object, Explanation]) -> None:
        asked, explanation = answer
        if asked != self._asked:
            return
        if explanation.findings:
            self.chart_page.panel.show_findings(explanation.findings, explanation.sentences)
        else:
            self.chart_page.panel.show_words(explanation.sentences)

    def build(self, spec: ChartSpec) -> None:
        self.spec = spec
        self.show_view(BUILDER)

    def _open_in_builder(self) -> None:
        if self._analysis:
            self.build(views.spec_of(self.view, self._analysis.cells))

    def _open_kept(self, source: ChartSource) -> None:
        self.spec, self.view = source.chart, BUILDER
        self.runs.tick(source.runs)

    def _chart_to_keep(self) -> tuple[ChartSource, str]:
        return self._source(), self.chart.title if self.chart else ""

    def _exclude(self) -> None:
        ExclusionDialog(self, self.study, self.ticked_runs()).open()

    def _open_trials(self, target: Target) -> None:
        if self.view in BY_TASK:
            self.review_page.narrow(target)
            self.show_view(REVIEW)
            return
        self.trials_page.narrow(target.trials, target.text.rpartition(": ")[0].replace("\n", ": "))
        self.show_view(TRIALS)

    def _source(self) -> ChartSource:
        run_ids = tuple(sorted(run.id for run in self.ticked_runs()))
        if self.view == BUILDER:
            return ChartSource(chart=self.boxes.spec, runs=run_ids)
        has_published = views.VIEWS[self.view].has_published and self.chooser.published.isChecked()
        return ChartSource(view=self.view, runs=run_ids, published=has_published)

    def _keep_table(self, analysis: str = "") -> None:
        new_table(self.study, TableRecipe.checked({"source": self._source(), "analysis": analysis}))

    def _export_table(self, chart: Chart) -> None:
        export_table(self, self.study, ShownTable.of(chart), chart.title)

    def _copy_table(self, chart: Chart) -> None:
        copy_table(self.study, ShownTable.of(chart))

    def _sending(self) -> dict[str, Action]:
        """The ways in which what is on show can go to the Figures tab, or to the clipboard."""
        if self.chart and self.chart.panels:
            return figure_entries(self.study, self._source())
        if self.chart and self.chart.data:
            return {
                "A new table": self._keep_table,
                "The clipboard": partial(self._copy_table, self.chart),
            }
        if self.view == REVIEW and (attempt := self.review_page.recorded):
            return figure_entries(self.study, AttemptSource(run=attempt.run, trial=attempt.id))
        if self.view == TRIALS and (
            trial := trials.get(self.study.project, self.trials_page.trial_id or 0)
        ):
            return figure_entries(self.study, ConversationSource(run=trial.run, trial=trial.id))
        return {}

    def _export(self) -> None:
        if self.chart and self.chart.panels:
            open_figure_of(self.study, self._source())
        elif self.chart and self.chart.data:
            self._export_table(self.chart)
        elif self.chart:
            self.files.export_report()
        else:
            self.files.export_data("trials")
