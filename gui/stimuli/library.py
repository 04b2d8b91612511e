"""A set of ARC tasks as thumbnails, with search and filters."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from puzzlebox.core.project import arc_tasks, stimuli, task_sets
from puzzlebox.core.project.arc_tasks import TaskEntry
from puzzlebox.core.project.task_search import FILTERS, Found, find_tasks
from puzzlebox.core.stimuli.arc import files, task_edits
from puzzlebox.core.stimuli.arc.library import BUILT_IN, PAPER, TAGS_NOTE, numbered
from puzzlebox.core.stimuli.arc.task import Pair
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.background import Latest
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import column, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import (
    Choice,
    Name,
    button,
    empty_page,
    label,
    menu_button,
    more_button,
    search_box,
)
from puzzlebox.gui.stimuli.outdated_notice import OutdatedNotice
from puzzlebox.gui.stimuli.task_menu import TaskMenu
from puzzlebox.gui.stimuli.thumbnails import Thumbnails
from puzzlebox.gui.stimuli.variants_dialog import VariantsDialog
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text

HELP = (
    "Double-click a task to open it. Ctrl or Shift selects several, and a right click acts on them."
)


class LibraryPage(QWidget):
    opened = Signal(object)  # a TaskEntry
    moved = Signal(object)  # what the tab should show next

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.set_id: int | None = None  # None for a built-in set
        self.set_name = ""
        self.entries: Sequence[TaskEntry] = []
        self._total = 0
        self._first_pair = lru_cache(500)(self._load_first_pair)
        self._latest = Latest(self, self._show_entries)
        self.name = Name(lambda name: stimuli.rename_set(study.editor, self.set_id or 0, name))
        self.search, self.filter = search_box("Search names and notes"), Choice("Show", FILTERS)
        self.filter.setMinimumWidth(220)
        self.search.textChanged.connect(self._find)
        self.filter.on_change(self._find)
        self.count = label(role="muted")
        self.view = Thumbnails("Tasks", QSize(164, 112), self._first_pair)
        self.view.setWrapping(True)
        self.view.setSelectionMode(Thumbnails.SelectionMode.ExtendedSelection)
        self.view.doubleClicked.connect(guarded(self._open))
        self.view.selectionModel().selectionChanged.connect(self._show_count)
        self.menu = TaskMenu(self, study, self.selected)
        self.menu.addSeparator()
        for text, action in (
            ("Open", self._open),
            ("Make variants…", self._make_variants),
            ("Make an experiment", self._make_experiment),
        ):
            self.menu.addAction(text).triggered.connect(guarded(action))
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(
            lambda at: self.menu.popup(self.view.mapToGlobal(at))
        )
        for key, action in (
            ("Return", self._open),
            ("Enter", self._open),
            ("Del", self.menu.remove),
        ):
            shortcut = QShortcut(
                QKeySequence(key), self.view, context=Qt.ShortcutContext.WidgetShortcut
            )
            shortcut.activated.connect(guarded(action))
        self.acting = menu_button("Selected tasks", {})
        self.acting.setMenu(self.menu)
        self.outdated, self.help = OutdatedNotice(study), label(role="help", wrap=True)
        self.more = more_button(
            "More actions", {"Export as ARC files…": self._export, "Delete the set…": self._delete}
        )
        self.variants = button("Make variants…", self._make_variants, "content-duplicate")
        self.new = button("New task", lambda: self.new_task(self.set_name), "plus", "primary")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.view)
        self._pages.addWidget(
            empty_page(
                "view-grid-plus-outline",
                "No tasks to show",
                "Draw one with New task, or change the search.",
            )
        )
        self.use = button("Make an experiment", self._make_experiment)
        heading = row((self.name, 1), self.use, self.variants, self.new, self.more)
        self.setLayout(
            column(
                heading,
                row((self.search, 1), self.filter, self.acting, self.count),
                self.outdated,
                (self._pages, 1),
                self.help,
                margin=2 * SPACE,
            )
        )

    def show_set(self, set_id: int | None, name: str) -> None:
        if name != self.set_name:
            self._show_entries(Found())
            self.search.clear()
        self.set_id, self.set_name = set_id, name
        self.name.show_name(name)
        self.name.setReadOnly(name in BUILT_IN)
        self.help.setText(f"{HELP} {TAGS_NOTE}" if name == PAPER else HELP)
        self.more.menu().actions()[-1].setEnabled(set_id is not None)
        self._find()

    def _load_first_pair(self, row: int) -> Pair:
        try:
            return arc_tasks.load_task(self.study.project, self.entries[row]).train[0]
        except PuzzleboxError:  # just deleted; the list is about to be refilled
            return task_edits.new_task().train[0]

    def _find(self) -> None:
        name, words, kind = self.set_name, self.search.text(), self.filter.value
        self._latest.start(
            self.study.elsewhere(lambda project, _: find_tasks(project, name, words, kind))
        )

    def _show_entries(self, found: Found) -> None:
        self.entries, self._total = found.entries, found.total
        self._first_pair.cache_clear()
        self.view.show_captions([numbered(entry.set_name, entry.name) for entry in self.entries])
        self.outdated.show_variants(found.outdated)
        for one in (self.use, self.variants):
            one.setEnabled(bool(self.entries))
        self._pages.setCurrentIndex(not self.entries and not self._latest.busy)
        self._show_count()

    def _show_count(self) -> None:
        selected = len(self.view.selectedIndexes())
        shown = f"{len(self.entries):,} of " if len(self.entries) < self._total else ""
        counted = shown + count_text(self._total, "task")
        self.count.setText(f"{counted}, {selected:,} selected" if selected else counted)
        self.acting.setEnabled(selected > 0)

    def selected(self) -> list[TaskEntry]:
        return [self.entries[row] for row in self.view.selected_rows()]

    def _in_hand(self) -> Sequence[TaskEntry]:
        """The selected tasks, or failing that those on show."""
        return self.selected() or self.entries

    def _open(self) -> None:
        if self.view.currentIndex().isValid():
            self.opened.emit(self.entries[self.view.currentIndex().row()])

    def _make_experiment(self) -> None:
        names = [entry.name for entry in self._in_hand()]
        self.study.experiment_on("arc", self.set_name, names if len(names) < self._total else ())

    def new_task(self, set_name: str) -> None:
        editor = self.study.editor
        with editor.step("New task"):
            [task_id] = arc_tasks.add_tasks(
                editor, task_sets.own_set(editor, set_name), [task_edits.new_task()]
            )
        self.moved.emit(("arc_tasks", task_id))

    def _make_variants(self) -> None:
        entries = self._in_hand()
        load = self.study.elsewhere(
            lambda project, _: [arc_tasks.load_task(project, one) for one in entries]
        )
        VariantsDialog(
            self,
            self.study,
            self.set_name,
            with_progress(self, "Reading the tasks", load),
            lambda set_id: self.moved.emit(("stimulus_sets", set_id)),
        ).open()

    def _export(self) -> None:
        name = self.set_name
        if parent := dialogs.choose_folder(self, "Where should the folder of tasks go?"):
            work = self.study.elsewhere(
                lambda p, _: files.write_tasks(arc_tasks.load_tasks(p, name), parent, name)
            )
            self.study.saved.emit(with_progress(self, "Exporting", work))

    def _delete(self) -> None:
        tasks = count_text(len(arc_tasks.task_entries(self.study.project, self.set_name)), "task")
        set_id = self.set_id
        if set_id and dialogs.ask(
            self, f"Delete the set “{self.set_name}” and its {tasks}?", "Delete"
        ):
            self.study.edit_slowly(
                self, "Deleting", lambda editor: stimuli.delete_set(editor, set_id)
            )
