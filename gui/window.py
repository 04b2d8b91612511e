"""The main window: its menus, and the start page or the open study."""

from functools import partial
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QStackedWidget

from puzzlebox.core.project.pictures import save_tidy_copy
from puzzlebox.gui.common import dialogs, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import Action, fill_menu, finish_typing
from puzzlebox.gui.start_page import StartPage, recent_files, remember_file
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.folders import data_folder

if TYPE_CHECKING:  # what a study needs is imported when one is opened, so the window starts quickly
    from puzzlebox.gui.workspace import Workspace

STUDY = {".puzzlebox": "Puzzlebox study"}
TABS = ("Stimuli", "Models", "Experiments", "Run", "Results", "Figures")
USUAL_SIZE, SMALLEST_SIZE = QSize(1280, 800), QSize(1200, 680)
FRAME = QSize(0, 40)  # the title bar
Keys = QKeySequence.StandardKey


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self._start = StartPage(self.new_study, self.browse, self.open_example, self.open)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._start)
        self.setCentralWidget(self._pages)
        self._need_study: list[QAction] = []
        self._add_menus()
        self.setAcceptDrops(True)
        room = self.screen().availableSize() - FRAME
        self.resize(USUAL_SIZE.boundedTo(room).expandedTo(SMALLEST_SIZE))
        if isinstance(geometry := theme.preferences().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._show(None)

    def _add_menus(self) -> None:
        def add(
            menu: QMenu, text: str, do: Action, keys: Keys | str = "", study: bool = False
        ) -> QAction:
            action = menu.addAction(text)
            action.setShortcuts(
                QKeySequence.keyBindings(keys) if isinstance(keys, Keys) else [QKeySequence(keys)]
            )
            action.triggered.connect(guarded(do))
            if study:
                self._need_study.append(action)
            return action

        file, edit, view, help_menu = map(
            self.menuBar().addMenu, ("&File", "&Edit", "&View", "&Help")
        )
        add(file, "&New study…", self.new_study, Keys.New)
        add(file, "&Open…", self.browse, Keys.Open)
        self._recent = file.addMenu("Open &recent")
        add(file, "Open the &example study", self.open_example)
        file.addSeparator()
        add(file, "&Import…", lambda: self._open_one().browse_files(), "Ctrl+I", True)
        add(file, "Import a &folder…", lambda: self._open_one().browse_folder(), study=True)
        add(file, "Save a &copy…", self.save_copy, "Ctrl+Shift+S", True)
        file.addSeparator()
        add(file, "Close study", self.close_study, Keys.Close, True)
        add(file, "&Quit", self.close, "Ctrl+Q")
        self._undo = add(edit, "&Undo", lambda: self._open_one().study.undo(), Keys.Undo)
        self._redo = add(edit, "&Redo", lambda: self._open_one().study.redo(), Keys.Redo)
        self._redo.setShortcuts(
            list(dict.fromkeys([QKeySequence("Ctrl+Shift+Z"), *self._redo.shortcuts()]))
        )
        for number, title in enumerate(TABS, 1):
            add(view, title, partial(self._go_to, title), f"Ctrl+{number}", True)
        view.addSeparator()
        modes = QActionGroup(self)
        for name, text in theme.MODES.items():
            action = modes.addAction(add(view, text, partial(theme.set_mode, name)))
            action.setCheckable(True)
            action.setChecked(name == theme.mode())
        add(help_menu, "&Manual", self.show_manual, Keys.HelpContents)
        add(help_menu, "&About Puzzlebox", self.show_about)

    def _open_one(self) -> "Workspace":
        if self.workspace is None:
            raise PuzzleboxError("Open a study first.")
        return self.workspace

    def _go_to(self, title: str) -> None:
        self._open_one().reveal(title, None)

    def _show(self, workspace: "Workspace | None") -> None:
        self.workspace = workspace
        if workspace:
            self._pages.setCurrentIndex(self._pages.addWidget(workspace))
            workspace.study.edited.connect(self._name_undo)
            remember_file(workspace.study.project.path)
        else:
            self._start.refresh()
        self.setWindowTitle(
            f"{workspace.study.project.path.stem} – Puzzlebox" if workspace else "Puzzlebox"
        )
        for action in self._need_study:
            action.setEnabled(workspace is not None)
        fill_menu(self._recent, {str(path): partial(self.open, path) for path in recent_files()})
        self._recent.setEnabled(not self._recent.isEmpty())
        self._name_undo()

    def _name_undo(self) -> None:
        editor = self.workspace.study.editor if self.workspace else None
        for action, verb, steps in (
            (self._undo, "&Undo", editor.done if editor else []),
            (self._redo, "&Redo", editor.undone if editor else []),
        ):
            action.setEnabled(bool(steps))
            action.setText(f"{verb} {steps[-1].label.lower()}" if steps else verb)

    def new_study(self) -> None:
        if path := dialogs.save_file(self, "New study", "My study", STUDY):
            if path.exists():  # the chooser offers to replace it, but it may hold a year's data
                raise PuzzleboxError(
                    f"{path.name} already exists, and was left as it is. Choose another name."
                )
            self.open_or_create(path)

    def browse(self) -> None:
        if path := dialogs.open_file(self, "Open a study", "Puzzlebox study (*.puzzlebox)"):
            self.open(path)

    def open_or_create(self, path: Path) -> None:
        from puzzlebox.core.running.study import new_study

        if not path.exists() and path.suffix in STUDY:
            new_study(path).close()
        self.open(path)

    def open(self, path: Path) -> None:
        from puzzlebox.core.project.file import Project, needs_upgrade
        from puzzlebox.gui.workspace import Workspace

        if needs_upgrade(path):
            with_progress(self, f"Upgrading {path.name}", lambda _: Project(path).close())
        project = Project(path)  # first, so that a bad file leaves the open study open
        if self.close_study():
            self._show(Workspace(project))
        else:
            project.close()

    def open_example(self) -> None:
        from puzzlebox.core.publish.example import example_study

        path = data_folder("example") / "Example (simulated).puzzlebox"
        if not path.exists():
            with_progress(self, "Making the example study", partial(example_study, path))
        self.open(path)

    def save_copy(self) -> None:
        study = self._open_one().study
        if path := dialogs.save_file(self, "Save a copy", f"{study.project.path.stem} copy", STUDY):
            with_progress(
                self,
                "Saving a copy",
                study.elsewhere(lambda project, _: save_tidy_copy(project, path)),
            )
            study.saved.emit(path)

    def close_study(self) -> bool:
        """False if the user would rather keep it open."""
        if self.workspace:
            finish_typing()
            if not self.workspace.leave():
                return False
            self._pages.removeWidget(self.workspace)
            self.workspace.deleteLater()
            self._show(None)
        return True

    def show_manual(self) -> None:
        from puzzlebox.gui.manual import Manual

        Manual(self).show()

    def show_about(self) -> None:
        QMessageBox.about(
            self,
            "About Puzzlebox",
            f"Puzzlebox {metadata.version('puzzlebox')}, under the MIT licence.\n\n"
            "It implements the experiments of Rane et al. (2025) on transitive inference and of "
            "Galanti and Baron (2024) on ARC, and is built on Qt (LGPL) and llama.cpp.",
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        theme.preferences().setValue("geometry", self.saveGeometry())
        event.setAccepted(self.close_study())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        studies = [path for path in paths if path.suffix.lower() in STUDY]
        take = (
            partial(self.open, studies[0])
            if studies
            else lambda: self._open_one().take_files(paths)
        )
        QTimer.singleShot(0, self, guarded(take))  # a dialog here would freeze the file manager
