"""The Figures tab: the study's figures and tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from PySide6.QtCore import QTimer

from puzzlebox.core.project import figures
from puzzlebox.core.project.figures import Kind
from puzzlebox.core.publish.figures.kept import kept_figures
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.sources import ChartSource
from puzzlebox.core.publish.kept_tables import TableRecipe
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.figure_menu import FIGURES, TABLES, new_figure, new_table
from puzzlebox.gui.common.layouts import row
from puzzlebox.gui.common.sidebar import SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.widgets import Action, button, empty_page, menu_button
from puzzlebox.gui.figures.chart_data import are_of_arc, usual_runs
from puzzlebox.gui.figures.figure_page import FigurePage
from puzzlebox.gui.figures.table_page import TablePage
from puzzlebox.models.base.units import count_text

LIVE_MS = 2000  # how often a figure follows a running experiment


class FiguresTab(Tab):
    title = "Figures"
    sidebar_width = 200

    def __init__(self, study: Study) -> None:
        making: dict[str, Action] = {
            "A figure": lambda: new_figure(study),
            "A table": self._new_table,
        }
        super().__init__(study, row(menu_button("New", making, "plus")))
        self._loader = Loader()
        more: dict[str, Action] = {"Duplicate": self._duplicate, "Delete…": self._delete}
        self.figure_page = FigurePage(study, lambda: self._loader, more)
        self.table_page = TablePage(study, lambda: self._loader, more)
        self._empty = empty_page(
            "image-multiple-outline",
            "No figures yet",
            "Start an empty page here, or press Export figure above any chart on the Results tab.",
            button("New figure", lambda: new_figure(study), role="primary"),
        )
        self._live = QTimer(self, singleShot=True, interval=LIVE_MS)
        self._live.timeout.connect(self.refresh_if_shown)
        study.runs_changed.connect(lambda: self._live.isActive() or self._live.start())
        study.recoded.connect(self._reload)
        study.edited.connect(self.refresh_if_shown)

    def _reload(self) -> None:
        self._loader = Loader()
        self.refresh_if_shown()

    def refresh(self) -> None:
        project = self.study.project
        kept = [
            SidebarItem(
                (FIGURES, n),
                one.name,
                f"{one.style.journal['title']}, {count_text(len(one.panels), 'panel')}",
                "image-outline",
            )
            for n, one in kept_figures(project).items()
        ]
        tables = [
            SidebarItem((TABLES, one.id), one.name, icon="table")
            for one in figures.all_of(project, "table")
        ]
        self.sidebar.show_entries([*section("Figures", kept), *section("Tables", tables)])
        self.show_selection()

    @property
    def _selected(self) -> tuple[Kind, int]:
        table, row_id = cast(tuple[str, int], self.sidebar.key)
        return "figure" if table == FIGURES else "table", row_id

    def show_selection(self) -> None:
        if self.sidebar.key is None:
            self.show_page(self._empty)
            return
        kind, row_id = self._selected
        if kind == "figure":
            self.show_page(self.figure_page)
            self.figure_page.show_figure(row_id)
        else:
            self.show_page(self.table_page)
            self.table_page.show_table(row_id)

    def take_files(self, paths: Sequence[Path]) -> None:
        if self.sidebar.key is None or self._selected[0] != "figure":
            new_figure(self.study)
        for path in paths:
            self.figure_page.add_picture(path)

    def _new_table(self) -> None:
        runs = usual_runs(self.study)
        is_arc = are_of_arc(self.study, runs)
        source = ChartSource(view="arc-table-1" if is_arc else "measures", runs=runs)
        new_table(self.study, TableRecipe(source=source))

    def _stored(self) -> figures.Stored:
        kind, row_id = self._selected
        return next(one for one in figures.all_of(self.study.project, kind) if one.id == row_id)

    def _duplicate(self) -> None:
        (kind, _), stored = self._selected, self._stored()
        copy = figures.save(self.study.editor, kind, None, f"{stored.name} copy", stored.recipe)
        self.select((figures.TABLES[kind], copy))

    def _delete(self) -> None:
        (kind, row_id), name = self._selected, self._stored().name
        if dialogs.ask(
            self, f"Delete “{name}” from the study? Files exported from it stay.", "Delete"
        ):
            figures.delete(self.study.editor, kind, row_id)
