"""What the tabs share: a list on the left, and the selected thing on the right."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from puzzlebox.gui.common import theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import Item, column, holder
from puzzlebox.gui.common.sidebar import Sidebar
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE


class Tab(QSplitter):
    title: ClassVar[str]
    sidebar_width: ClassVar[int] = 248

    def __init__(self, study: Study, *buttons: Item) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.study = study
        self.sidebar, self.pages = Sidebar(self.title), QStackedWidget()
        side = holder(column((self.sidebar, 1), *buttons, margin=SPACE), "sidebar")
        side.setMinimumWidth(200)
        self.addWidget(side)
        self.addWidget(self.pages)
        self.setStretchFactor(1, 1)
        self.setSizes([self.sidebar_width, 1280 - self.sidebar_width])
        if isinstance(state := theme.preferences().value(f"splitter/{self.title}"), QByteArray):
            self.restoreState(state)
        self.splitterMoved.connect(self._remember)
        self.sidebar.chosen.connect(guarded(self.show_selection))
        theme.changes.changed.connect(self.refresh_if_shown)

    def _remember(self) -> None:
        theme.preferences().setValue(f"splitter/{self.title}", self.saveState())

    def refresh(self) -> None:
        """Fill the list from the project, then call show_selection."""
        raise NotImplementedError

    def show_selection(self) -> None:
        raise NotImplementedError

    def select(self, key: Hashable) -> None:
        self.refresh()
        self.sidebar.choose(key)

    def take_files(self, paths: Sequence[Path]) -> None:
        """Files that were dropped on the window, or chosen with File ▸ Import."""
        raise NotImplementedError

    def refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        guarded(self.refresh)()

    def show_page(self, page: QWidget) -> None:
        if self.pages.indexOf(page) < 0:
            self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
