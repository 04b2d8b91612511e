"""The Stimuli tab: word lists, pictures, tables and ARC sets."""

from collections.abc import Hashable
from functools import partial

from puzzlebox.core.project import arc_tasks, picture_sets, stimuli
from puzzlebox.core.project.arc_tasks import TaskEntry
from puzzlebox.core.stimuli.arc.library import BUILT_IN
from puzzlebox.core.stimuli.sets import WordList, built_in_tables
from puzzlebox.gui.common.layouts import row
from puzzlebox.gui.common.sidebar import SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.widgets import menu_button
from puzzlebox.gui.importing.choosing import import_button
from puzzlebox.gui.stimuli.adding_pictures import PictureAdder
from puzzlebox.gui.stimuli.library import LibraryPage
from puzzlebox.gui.stimuli.list_editor import ListEditor
from puzzlebox.gui.stimuli.picture_page import PicturePage
from puzzlebox.gui.stimuli.table_page import BLANK, TablePage
from puzzlebox.gui.stimuli.task_editor import TaskEditor
from puzzlebox.models.base.units import count_text

SETS = "stimulus_sets"


class StimuliTab(Tab):
    title = "Stimuli"

    def __init__(self, study: Study) -> None:
        new = {
            "Word list": self._new_list,
            "Pictures of shapes or dots…": lambda: PictureAdder(self, self.study).make(),
            "Table of items": self._new_table,
            "ARC task": self._new_task,
            "ARC set": self._new_set,
        }
        buttons = menu_button("New", new, "plus"), import_button(study)
        super().__init__(study, row((buttons[0], 1), (buttons[1], 1)))
        self.new, self.imports = buttons
        self.open_task: TaskEntry | None = None
        self.list_editor, self.library = ListEditor(study), LibraryPage(study)
        self.table_page, self.picture_page = TablePage(study), PicturePage(study)
        self.task_editor = TaskEditor(study, partial(self._open, None))
        self.library.opened.connect(self._open)
        self.library.moved.connect(self.select)
        self.task_editor.moved.connect(self.select)
        self.sidebar.clicked.connect(lambda: self._open(None))
        study.edited.connect(self.refresh_if_shown)

    def refresh(self) -> None:
        project = self.study.project
        lists = [
            SidebarItem(
                (SETS, set_id),
                words.name,
                f"{count_text(len(words.items), 'item')}, {'ranked' if words.ranked else 'unranked'}",
                "format-list-numbered" if words.ranked else "format-list-bulleted",
            )
            for set_id, words in stimuli.word_lists(project).items()
        ]
        albums = [
            SidebarItem((SETS, n), name, count_text(count, "picture"), "image-multiple-outline")
            for n, (name, count) in picture_sets.sizes(project).items()
        ]
        own = [
            SidebarItem((SETS, n), name, icon="view-grid-outline")
            for n, name in stimuli.task_sets(project).items()
        ]
        built_in = [SidebarItem(name, name, icon="bookshelf") for name in BUILT_IN]
        tables = [
            SidebarItem((SETS, n), name, icon="table")
            for n, name in stimuli.table_names(project).items()
        ]
        tables += [SidebarItem(name, name, icon="table") for name in built_in_tables()]
        self.sidebar.show_entries(
            [
                *section("Word lists", lists),
                *section("Pictures", albums),
                *section("Tables", tables),
                *section("Your ARC sets", own),
                *section("ARC library", built_in),
            ]
        )
        self.show_selection()

    def show_selection(self) -> None:
        key, project = self.sidebar.key, self.study.project
        set_id = key[1] if isinstance(key, tuple) else None
        if set_id and (words := stimuli.word_lists(project).get(set_id)):
            self.list_editor.show_list(set_id, words)
            self.show_page(self.list_editor)
            return
        name = stimuli.set_name(project, set_id) if set_id else str(key)
        if set_id and set_id in picture_sets.sizes(project):
            self.picture_page.show_set(set_id, name)
            self.show_page(self.picture_page)
            return
        if name in stimuli.set_names(project, "trials"):
            self.table_page.show_table(set_id, name)
            self.show_page(self.table_page)
            return
        if self.open_task and self.open_task.id:
            self.open_task = arc_tasks.find_entry(project, self.open_task.id)
        if self.open_task and self.open_task.set_name == name:
            self.task_editor.show_task(self.open_task)
            self.show_page(self.task_editor)
        else:
            self.library.show_set(set_id, name)
            self.show_page(self.library)

    def select(self, key: Hashable) -> None:
        self.open_task = None
        if isinstance(key, tuple) and key[0] == "arc_tasks":
            self.open_task = entry = arc_tasks.find_entry(self.study.project, key[1])
            sets = stimuli.task_sets(self.study.project).items()
            key = next(
                ((SETS, n) for n, name in sets if entry and name == entry.set_name),
                self.sidebar.key,
            )
        super().select(key)
        if self.open_task:
            self.task_editor.grids.canvas.setFocus()

    def _open(self, entry: TaskEntry | None) -> None:
        self.task_editor.grids.put_down()
        self.open_task = entry
        self.show_selection()
        if entry:
            self.task_editor.grids.canvas.setFocus()

    def _new_list(self) -> None:
        self.select((SETS, stimuli.add_list(self.study.editor, WordList("New list"))))
        self.list_editor.entry.setFocus()

    def _new_set(self) -> None:
        self.select((SETS, stimuli.add_task_set(self.study.editor, "New set")))

    def _new_task(self) -> None:
        self.library.new_task(self.sidebar.entries[self.sidebar.currentRow()].title)

    def _new_table(self) -> None:
        self.select((SETS, stimuli.add_table(self.study.editor, "New table", BLANK)))
        self.table_page.grid.setFocus()
