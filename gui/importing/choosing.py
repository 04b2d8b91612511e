"""Choose files, and preview them one after another."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QPushButton, QWidget

from puzzlebox.core.imports.batches import Batch, batches
from puzzlebox.core.stimuli.pictures.sets import ENDINGS
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import menu_button
from puzzlebox.gui.importing.dialog import ImportDialog

OF_ROWS = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl")
KINDS = (*OF_ROWS, ".zip", ".gguf", ".experiment", *ENDINGS)
FILTER = f"Stimuli, data, experiments and models ({' '.join(f'*{ending}' for ending in KINDS)})"


def browse_files(parent: QWidget, study: Study) -> None:
    if paths := dialogs.open_files(parent, "Import", FILTER):
        study.files_chosen.emit(paths)


def browse_folder(parent: QWidget, study: Study) -> None:
    if folder := dialogs.choose_folder(parent, "Import a folder of pictures, ARC tasks or data"):
        study.files_chosen.emit([folder])


def import_button(study: Study) -> QPushButton:
    entries = {
        "Files…": lambda: browse_files(result, study),
        "A folder…": lambda: browse_folder(result, study),
    }
    result: QPushButton = menu_button("Import", entries, "import")
    return result


def preview_files(parent: QWidget, study: Study, paths: Sequence[Path]) -> None:
    _preview(parent, study, with_progress(parent, "Looking at the files", lambda _: batches(paths)))


def _preview(parent: QWidget, study: Study, waiting: Sequence[Batch]) -> None:
    if waiting:
        dialog = ImportDialog(parent, study, waiting[0])
        dialog.finished.connect(lambda: _preview(parent, study, waiting[1:]))
        dialog.open()
