"""A list of things to tick, with buttons for all and none."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from puzzlebox.gui.common.layouts import STRETCH, column, row
from puzzlebox.gui.common.sidebar import Sidebar, SidebarItem
from puzzlebox.gui.common.widgets import button


class TickList(QWidget):
    def __init__(self, name: str, labels: Mapping[Any, str], ticked: Collection[Any]) -> None:
        super().__init__()
        self._labels = labels
        self._list = Sidebar(name)
        self._list.setMinimumHeight(240)
        self._list.toggled.connect(lambda value: self._tick(self._ticked ^ {value}))
        choices = {"Tick all": set(labels), "Tick none": set()}
        buttons = (
            button(text, partial(self._tick, values), role="quiet")
            for text, values in choices.items()
        )
        self.setLayout(column((self._list, 1), row(*buttons, STRETCH), spacing=4))
        self._tick(set(ticked))

    @property
    def ticked(self) -> list[Any]:
        return [value for value in self._labels if value in self._ticked]

    def _tick(self, values: set[Any]) -> None:
        self._ticked: set[Any] = values
        self._list.show_entries(
            [
                SidebarItem(value, text, ticked=value in values)
                for value, text in self._labels.items()
            ]
        )
