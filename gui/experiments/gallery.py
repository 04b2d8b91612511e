"""The templates, as tiles in groups."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QWidget

from puzzlebox.core.design.templates import Template, matching
from puzzlebox.gui.common.layouts import STRETCH, clear, column, row, scrolled
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import label, search_box, tile_grid


class Gallery(QWidget):
    def __init__(self, choose: Callable[[Template], None]) -> None:
        super().__init__()
        self._choose = choose
        self.search = search_box("Search the templates")
        self.search.setFixedWidth(280)
        self.search.textChanged.connect(self._list)
        self._groups = column(spacing=12)
        about = label(
            "Each runs as it is, and every setting and prompt can be changed.", "muted", True
        )
        heading = row(
            (column(label("Start from a template", "title"), about, spacing=4), 1), self.search
        )
        page = scrolled(column(heading, self._groups, STRETCH, spacing=2 * SPACE, margin=3 * SPACE))
        self.setLayout(column(page))
        self._list()

    def _list(self) -> None:
        clear(self._groups)
        found = matching(self.search.text())
        for group, members in groupby(found, lambda one: one.group):
            tiles = (
                (one.title, one.question, one.source, partial(self._choose, one)) for one in members
            )
            self._groups.addWidget(label(group, "heading"))
            self._groups.addLayout(tile_grid(tiles))
        if not found:
            advice = "No template has those words. Search for “blank” to build your own design."
            self._groups.addWidget(label(advice, "muted", True))
