"""The Stimuli tab: word lists, pictures, tables and ARC sets."""

from collections.abc import Hashable, Sequence
from functools import partial
from pathlib import Path

from puzzlebox.core.project import picture_sets, stimuli
from puzzlebox.core.project.stimuli import TaskEntry
from puzzlebox.core.stimuli.arc.files import read_tasks
from puzzlebox.core.stimuli.arc.library import BUILT_IN
from puzzlebox.core.stimuli.item_import import read_table
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures.folders import picture_files
from puzzlebox.core.stimuli.pictures.sets import names_a_picture
from puzzlebox.core.stimuli.sets import WordList, built_in_tables
from puzzlebox.core.stimuli.spreadsheets import read_sheet
from puzzlebox.core.stimuli.trial_import import trials_if_any
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.layouts import row
from puzzlebox.gui.common.sidebar import SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tab import Tab
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Action, menu_button
from puzzlebox.gui.stimuli.adding_pictures import PictureAdder
from puzzlebox.gui.stimuli.import_dialog import ListImportDialog
from puzzlebox.gui.stimuli.library import LibraryPage
from puzzlebox.gui.stimuli.list_editor import ListEditor
from puzzlebox.gui.stimuli.picture_page import PicturePage
from puzzlebox.gui.stimuli.table_page import BLANK, TABLE_FILES, TablePage
from puzzlebox.gui.stimuli.task_editor import TaskEditor
from puzzlebox.models.base.units import count_text

SETS = "stimulus_sets"


class StimuliTab(Tab):
    title = "Stimuli"

    def __init__(self, study: Study) -> None:
        new = {
            "Word list": self._new_list,
            "Pictures of shapes or dots…": lambda: self._pictures.make(),
            "Table of items": self._new_table,
            "ARC task": self._new_task,
            "ARC set": self._new_set,
        }
        imports: dict[str, Action] = {
            "Word list…": partial(self._browse, "Lists (*.csv *.tsv *.txt *.xlsx)"),
            "Picture files…": lambda: self._pictures.browse_files(),
            "Folder of pictures…": lambda: self._pictures.browse_folder(),
            "Table of items or trials…": self._browse_table,
            "ARC files or a Kaggle bundle…": partial(self._browse, "ARC files (*.json)"),
            "Folder of ARC files…": self._browse_folder,
        }
        buttons = menu_button("New", new, "plus"), menu_button("Import", imports, "import")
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

    @property
    def _pictures(self) -> PictureAdder:
        return PictureAdder(self, self.study)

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
            self.open_task = stimuli.find_entry(project, self.open_task.id)
        if self.open_task and self.open_task.set_name == name:
            self.task_editor.show_task(self.open_task)
            self.show_page(self.task_editor)
        else:
            self.library.show_set(set_id, name)
            self.show_page(self.library)

    def select(self, key: Hashable) -> None:
        self.open_task = None
        if isinstance(key, tuple) and key[0] == "arc_tasks":
            self.open_task = entry = stimuli.find_entry(self.study.project, key[1])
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

    def _browse(self, kinds: str) -> None:
        self.take_files(dialogs.open_files(self, "Import", kinds))

    def _new_table(self) -> None:
        self.select((SETS, stimuli.add_table(self.study.editor, "New table", BLANK)))
        self.table_page.grid.setFocus()

    def _browse_table(self) -> None:
        if path := dialogs.open_file(self, "Import a table", TABLE_FILES):
            self._add_table(
                path, with_progress(self, f"Reading {path.name}", lambda _: read_table(path))
            )

    def _add_table(self, path: Path, table: ItemTable) -> None:
        set_id = stimuli.add_table(self.study.editor, path.stem, table)
        self.select((SETS, set_id))
        self._pictures.take_those_of_table(set_id, table)

    def _browse_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "Import a folder of ARC files"):
            self.take_files([folder])

    def take_files(self, paths: Sequence[Path]) -> None:
        if arc := [path for path in paths if path.is_dir() or path.suffix.lower() == ".json"]:
            self._import_tasks(arc)
        if loose := [path for path in paths if names_a_picture(path.name) and path not in arc]:
            self._pictures.take_paths(loose)
        for path in (path for path in paths if path not in (*arc, *loose)):
            self._import_list(path)

    def _import_list(self, path: Path) -> None:
        if table := with_progress(self, f"Reading {path.name}", lambda _: trials_if_any(path)):
            self._add_table(path, table)
            return
        sheet = with_progress(self, f"Reading {path.name}", lambda _: read_sheet(path))
        ListImportDialog(self, self.study, path, sheet).open()

    def _import_tasks(self, paths: list[Path]) -> None:
        loaded = with_progress(self, "Reading ARC files", partial(read_tasks, paths))
        if not loaded.tasks and with_progress(
            self, "Looking for pictures", lambda _: picture_files(paths)
        ):
            self._pictures.take_paths(paths)
            return
        if loaded.tasks:
            name = (
                paths[0].parent.name
                if paths[1:]
                else paths[0].name
                if paths[0].is_dir()
                else paths[0].stem
            )
            add = partial(stimuli.add_task_set, name=name, tasks=loaded.tasks)
            self.select((SETS, self.study.edit_slowly(self, "Saving the tasks", add)))
        if remarks := loaded.failures + loaded.warnings():
            counts = []
            if loaded.tasks:
                counts.append(f"Imported {count_text(len(loaded.tasks), 'task')}.")
                if loaded.failures:
                    counts.append(f"{len(loaded.failures):,} could not be read.")
            text = "\n\n".join(filter(None, [" ".join(counts), *remarks[:3]]))
            dialogs.tell(self, text, "\n".join(remarks) if remarks[3:] else "")
