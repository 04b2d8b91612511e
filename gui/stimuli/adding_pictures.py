"""Import or make pictures, for a new set or for one that is there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from puzzlebox.core.imports import picture_import
from puzzlebox.core.project import picture_sets, stimuli
from puzzlebox.core.stimuli.item_table import ItemTable
from puzzlebox.core.stimuli.pictures.folders import PictureFile, picture_files
from puzzlebox.core.stimuli.pictures.sets import PictureEntry
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.pictures import PICTURE_FILES
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.stimuli.make_pictures_dialog import MakePicturesDialog


@dataclass(frozen=True)
class PictureAdder:
    parent: QWidget
    study: Study
    set_id: int | None = None  # with none, the pictures make a new set

    def browse_files(self) -> None:
        if paths := dialogs.open_files(self.parent, "Import pictures", PICTURE_FILES):
            self.take_paths(paths)

    def browse_folder(self) -> None:
        if folder := dialogs.choose_folder(self.parent, "Import a folder of pictures"):
            self.take_paths([folder])

    def make(self) -> None:
        MakePicturesDialog(self.parent, self.study, self._take_drawings).open()

    def take_paths(self, paths: Sequence[Path]) -> None:
        files = with_progress(self.parent, "Looking for pictures", lambda _: picture_files(paths))
        is_one_folder = len(paths) == 1 and paths[0].is_dir()
        name = (paths[0] if is_one_folder else paths[0].parent).name
        self._import(files, partial(self._keep, name))

    def take_those_of_table(self, table_id: int, table: ItemTable) -> None:
        """Those that are beside its file. If it came with a set, that gains the ones that it lacks."""
        work = self.study.elsewhere(lambda project, _: picture_import.files_wanted(project, table))
        files, absent = with_progress(self.parent, "Looking for pictures", work)
        if files:
            self._import(
                files, partial(stimuli.add_pictures_of_table, self.study.editor, table_id), absent
            )

    def _import(
        self,
        files: Sequence[PictureFile],
        keep: Callable[[Sequence[PictureEntry]], object],
        absent: Sequence[str] = (),
    ) -> None:
        work = self.study.elsewhere(
            lambda project, on: picture_import.import_files(project, files, on)
        )
        imported = with_progress(self.parent, "Importing the pictures", work)
        keep(imported.entries)
        if remarks := [*imported.failures, *absent, *imported.warnings]:
            text = "\n\n".join([imported.summary, *remarks[:3]])
            dialogs.tell(self.parent, text, "\n".join(remarks) if remarks[3:] else "")

    def _take_drawings(self, name: str, drawn: Sequence[PictureEntry]) -> None:
        work = self.study.elsewhere(
            lambda project, on: picture_import.import_drawings(project, drawn, on)
        )
        self._keep(name, with_progress(self.parent, "Making the pictures", work))

    def _keep(self, name: str, entries: Sequence[PictureEntry]) -> None:
        if self.set_id:
            picture_sets.add_pictures(self.study.editor, self.set_id, entries)
        else:
            set_id = stimuli.add_picture_set(self.study.editor, name, entries)
            self.study.reveal.emit("Stimuli", ("stimulus_sets", set_id))
