"""Rename and reorder a variable's groups, and set their colours, markers and patterns."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QListWidget, QListWidgetItem, QWidget

from puzzlebox.core.charts.chart import SUBJECT_COLOURS, Level
from puzzlebox.core.publish.figures.compose import Composition
from puzzlebox.core.publish.figures.looks import Look, Looks
from puzzlebox.core.publish.figures.palette import UNNAMED, identity
from puzzlebox.gui.common import theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.forms.form import Form
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row
from puzzlebox.gui.common.widgets import button, icon_button, label, named
from puzzlebox.gui.figures.draft import Draft
from puzzlebox.gui.figures.text_fields import Entry

COLOUR_NAMES = ("Blue", "Orange", "Green", "Pink", "Sky blue", "Red", "Indigo", "Olive")
NO_MARKS = (
    "These groups have no marks of their own. Put them in the Colour box to give them colours."
)


def levels_in(composition: Composition) -> dict[str, list[Level]]:
    """Of each variable, in the figure's order."""
    found: dict[str, dict[str, Level]] = {}
    for part in composition.parts.values():
        for level in part.wording.levels.values():
            found.setdefault(level.variable, {}).setdefault(level.id, level)
    return {
        variable: sorted(levels.values(), key=composition.looks.get(variable, Looks()).place_of)
        for variable, levels in found.items()
    }


def _has_marks(level: Level, composition: Composition) -> bool:
    """As a series, or as a place on an axis whose marks no legend names."""
    plots = (plot for part in composition.parts.values() if part.chart for plot in part.chart.plots)
    return identity(level) in composition.appearances or any(
        level in plot.x.levels.values()
        and any(one.series in (UNNAMED, level) for one in plot.means)
        for plot in plots
    )


class GroupsPage(QWidget):
    chosen = Signal(str)  # a level's id

    def __init__(self, draft: Draft, variable: str) -> None:
        super().__init__()
        self.draft, self.variable = draft, variable
        self.levels: Sequence[Level] = ()
        self._composition: Composition | None = None
        self.list = named(QListWidget(), "Groups")
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show_level)
        self.list.model().rowsMoved.connect(
            guarded(self._dropped), Qt.ConnectionType.QueuedConnection
        )
        self.name = Entry("Its name", self._rename)
        swatches = []
        for name, colour in zip(COLOUR_NAMES, SUBJECT_COLOURS, strict=True):
            swatches.append(
                swatch := icon_button(name, "square-rounded", partial(self._edit, colour=colour))
            )
            swatch.setIcon(theme.icon("square-rounded", colour))
        swatches.append(icon_button("Another colour…", "palette-outline", self._choose_colour))
        self.form = Form(Look, lambda name, levels: self._edit(**{name: levels[0]}), label_width=60)
        self._marks = holder(
            column(
                label("Colour", "help"), row(*swatches, STRETCH, spacing=0), self.form, spacing=4
            )
        )
        self._no_marks = label(NO_MARKS, "help", wrap=True)
        self.shared = QCheckBox("The same in all of the study's figures")
        self.shared.clicked.connect(
            guarded(lambda: draft.share_looks(variable, self.shared.isChecked()))
        )
        moving = (
            icon_button(f"Move {name}", f"arrow-{name}", partial(self._move, step))
            for name, step in (("up", -1), ("down", 1))
        )
        tools = row(label("Drag to reorder.", "help"), STRETCH, *moving, spacing=0)
        reset = row(button("Reset this group", self._reset, role="quiet"), STRETCH)
        self.setLayout(
            column(
                self.list,
                tools,
                label("Its name", "help"),
                self.name,
                self._marks,
                self._no_marks,
                reset,
                self.shared,
                STRETCH,
                spacing=4,
            )
        )

    @property
    def level(self) -> Level:
        return self.levels[max(self.list.currentRow(), 0)]

    def show_levels(self, composition: Composition, wanted: str = "") -> None:
        """`wanted` is the id of the one to select."""
        current = wanted or (self.level.id if self.levels else "")
        self._composition, self.levels = composition, levels_in(composition)[self.variable]
        looks = self.draft.looks(self.variable)
        with QSignalBlocker(self.list):
            self.list.clear()
            for number, level in enumerate(self.levels):
                item = QListWidgetItem(looks.name_of(level) or level.text, self.list)
                item.setData(Qt.ItemDataRole.UserRole, number)
                if appearance := composition.appearances.get(identity(level)):
                    item.setIcon(theme.icon("square-rounded", appearance.colour))
            ids = [level.id for level in self.levels]
            self.list.setCurrentRow(ids.index(current) if current in ids else 0)
        self.list.setFixedHeight(min(len(ids), 7) * self.list.sizeHintForRow(0) + 12)
        self.shared.setChecked(self.draft.shares_looks(self.variable))
        self._show_level()

    def _show_level(self) -> None:
        assert self._composition
        looks, level = self.draft.looks(self.variable), self.level
        name = looks.name_of(level)
        self.chosen.emit(level.id)
        self.name.show_text(level.text if name is None else name)
        self.form.show_values(dict(looks.look_of(level)))
        has_marks = _has_marks(level, self._composition)
        self._marks.setVisible(has_marks)
        self._no_marks.setVisible(not has_marks)

    def _edit(self, **changes: Any) -> None:
        self.draft.save_looks(
            self.variable, self.draft.looks(self.variable).with_look(self.level, **changes)
        )

    def _rename(self, text: str) -> None:
        self._edit(name=None if text == self.level.text else text)

    def _reset(self) -> None:
        self._edit(**dict(Look()))

    def _choose_colour(self) -> None:
        own = self.draft.looks(self.variable).look_of(self.level).colour
        colour = QColorDialog.getColor(QColor(own or "white"), self, "The group's colour")
        if colour.isValid():
            self._edit(colour=colour.name())

    def _reorder(self, levels: Sequence[Level], current: Level) -> None:
        self.levels = levels
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(levels.index(current))
        self.draft.save_looks(self.variable, self.draft.looks(self.variable).in_order(levels))

    def _move(self, step: int) -> None:
        levels, place = list(self.levels), self.list.currentRow()
        if 0 <= place + step < len(levels):
            levels.insert(place + step, current := levels.pop(place))
            self._reorder(levels, current)

    def _dropped(self) -> None:
        items = (self.list.item(row) for row in range(self.list.count()))
        levels = [self.levels[item.data(Qt.ItemDataRole.UserRole)] for item in items]
        self._reorder(levels, levels[max(self.list.currentRow(), 0)])
