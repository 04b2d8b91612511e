"""One kept table, as it will print, beside its settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from puzzlebox.core.project.editing import checked_name
from puzzlebox.core.project.figures import taken_names
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.loading import Loader
from puzzlebox.core.publish.figures.sources import ChartSource
from puzzlebox.core.publish.kept_tables import (
    TableRecipe,
    edited,
    keep_table,
    kept_tables,
    whole_table,
)
from puzzlebox.core.publish.shown_table import ShownTable
from puzzlebox.gui.common import table_export
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import STRETCH, card, clear, column, holder, row, scrolled, tabbed
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import Action, Name, button, captioned, label, more_button, named
from puzzlebox.gui.figures.chart_data import ChartData
from puzzlebox.gui.figures.drawing import Offers, offers_of
from puzzlebox.gui.figures.inspector import WIDTH
from puzzlebox.gui.figures.text_fields import Entry
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress


class TablePage(QWidget):
    def __init__(self, study: Study, loader: Callable[[], Loader], more: dict[str, Action]) -> None:
        super().__init__()
        self.study, self._loader, self.id = study, loader, 0
        self.recipe = TableRecipe(source=ChartSource())
        self.shown = ShownTable([], [])
        self._latest = Latest[tuple[ShownTable, Offers]](self, self._show)
        self._columns: dict[str, tuple[QCheckBox, Entry]] = {}
        self._column_stack = column(spacing=4)
        self.name, self.table = Name(self._rename), TextTable("The table", wraps=True)
        self.caption, self.note = label(wrap=True), label(role="help", wrap=True)
        self.data = ChartData(study, self._set_source, of_tables=True)
        self.opening = Entry(
            "Your own opening of the caption", lambda text: self._change(opening=text)
        )
        self._buttons = (
            button("Copy", lambda: table_export.copy_table(study, self.shown), "content-copy"),
            button("Export…", self._export, "export-variant", "primary"),
        )
        columns = column(
            label("Tick the columns to show, and type over their headings.", "help", True),
            self._column_stack,
        )
        tabs, pages = tabbed(
            {
                "Data": scrolled(column(self.data, STRETCH)),
                "Text": scrolled(column(captioned(self.opening), columns, STRETCH)),
            }
        )
        settings = holder(column(tabs, (pages, 1)))
        settings.setFixedWidth(WIDTH)
        top = row((self.name, 1), more_button("More for this table", more), *self._buttons)
        middle = row(
            (card(self.caption, (self.table, 1), self.note), 1),
            card(settings, margin=SPACE),
            spacing=12,
        )
        self.setLayout(column(top, (middle, 1), margin=12))

    def show_table(self, table_id: int) -> None:
        recipe, loader = kept_tables(self.study.project)[table_id], self._loader()
        is_changed = (table_id, recipe) != (self.id, self.recipe)
        self.id, self.recipe = table_id, recipe
        self.name.show_name(recipe.name)
        self.opening.show_text(recipe.opening)
        if is_changed:
            for one in self._buttons:
                one.setEnabled(False)

        def work(project: Project, on_progress: OnProgress) -> tuple[ShownTable, Offers]:
            offers = offers_of(loader.content(project, recipe.source, on_progress), recipe.source)
            try:
                return whole_table(project, recipe, loader, on_progress, apart=True), offers
            except PuzzleboxError as error:
                return ShownTable([], [], str(error)), offers

        self._latest.start(self.study.elsewhere(work), supersede=is_changed)

    def _show(self, found: tuple[ShownTable, Offers]) -> None:
        whole, offers = found
        self.shown = edited(whole, self.recipe)
        self.table.show_rows(self.shown.headings, self.shown.texts)
        self.caption.setText(self.shown.caption)
        self.note.setText(self.shown.note)
        self.data.of_tables = not self.recipe.analysis
        self.data.show_source(self.recipe.source, offers)
        for one in self._buttons:
            one.setEnabled(bool(self.shown.values and self.shown.headings))
        if list(whole.headings) != list(self._columns):
            self._list_columns(whole)
        for name, (box, entry) in self._columns.items():
            box.setChecked(name not in self.recipe.hidden)
            entry.show_text(self.recipe.headings.get(name, name))

    def _list_columns(self, whole: ShownTable) -> None:
        clear(self._column_stack)
        self._columns = {}
        for name in whole.headings:
            box, entry = (
                named(QCheckBox(), f"Show {name}"),
                Entry(f"Heading of {name}", partial(self._retitle, name)),
            )
            box.clicked.connect(guarded(partial(self._toggle, name)))
            self._columns[name] = box, entry
            self._column_stack.addLayout(row(box, (entry, 1)))

    def _change(self, **changes: Any) -> None:
        keep_table(self.study.editor, self.id, self.recipe.changed(**changes))

    def _set_source(self, source: ChartSource) -> None:
        """Another table's columns may have the same names and mean something else."""
        self.data.source = source
        is_another = source.view != self.recipe.source.view
        self._change(source=source, **({"headings": {}, "hidden": ()} if is_another else {}))

    def _toggle(self, name: str) -> None:
        self._change(hidden=sorted(set(self.recipe.hidden) ^ {name}))

    def _retitle(self, name: str, text: str) -> None:
        self._change(headings={**self.recipe.headings, name: text})

    def _rename(self, name: str) -> None:
        self._change(name=checked_name(name, taken_names(self.study.project, "table", self.id)))

    def _export(self) -> None:
        table_export.export_table(self, self.study, self.shown, self.recipe.name)
