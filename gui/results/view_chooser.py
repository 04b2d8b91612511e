"""Tabs for the groups of views, and a row of chips for the views in the chosen group."""

from functools import partial

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QTabBar, QWidget

from puzzlebox.core.charts.views import ANALYSED, NEAREST, VIEWS
from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import clear, holder, row
from puzzlebox.gui.common.widgets import button
from puzzlebox.gui.results.analysis import group_of


class ViewChooser(QObject):
    """Its two widgets are laid out apart: `groups` above the chart's card, `options` inside it."""

    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.offered: list[str] = []
        self.view = ""
        self.groups, self._chips = QTabBar(expanding=False), Flow(across=4)
        self.groups.currentChanged.connect(self._choose_group)
        self.published = QCheckBox("Published values")
        self.build = button("Open in the chart builder", icon="tune-variant", role="quiet")
        self.exclude = button("Exclude by a rule…", icon="filter-remove-outline", role="quiet")
        self.options = holder(row((self._chips, 1), self.published, self.build, self.exclude))
        self.options.hide()

    def show_views(self, offered: list[str], view: str) -> None:
        groups = list(dict.fromkeys(map(group_of, offered)))
        with QSignalBlocker(self.groups):
            if offered != self.offered:
                while self.groups.count():
                    self.groups.removeTab(0)
                for title in groups:
                    self.groups.addTab(title)
            self.groups.setCurrentIndex(groups.index(group_of(view)))
        if (offered, view) != (self.offered, self.view):
            self.offered, self.view = offered, view
            self._show_chips()

    def _show_chips(self) -> None:
        names = self._views_in(group_of(self.view))
        clear(self._chips)
        if len(names) > 1:
            for name in names:
                chip = button(VIEWS[name].title, partial(self.chosen.emit, name), role="chip")
                chip.setCheckable(True)
                chip.setAutoExclusive(True)
                chip.setChecked(name == self.view)
                self._chips.addWidget(chip)
        has_published = self.view in VIEWS and VIEWS[self.view].has_published
        self.published.setVisible(has_published)
        can_be_built = self.view in ANALYSED | NEAREST
        self.build.setVisible(can_be_built)
        self.exclude.setVisible(self.view == "sessions")
        self.options.setVisible(len(names) > 1 or has_published or can_be_built)

    def _views_in(self, group: str) -> list[str]:
        return [name for name in self.offered if group_of(name) == group]

    def _choose_group(self, index: int) -> None:
        self.chosen.emit(self._views_in(self.groups.tabText(index))[0])
