"""The dialog that makes any setting a factor, with levels that the user names."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from puzzlebox.core.design import building
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.differences import value_text
from puzzlebox.core.design.factors import first_levels, usual_level_name, variable_settings
from puzzlebox.gui.common.forms.fields import Field, Spec, field_for
from puzzlebox.gui.common.layouts import (
    STRETCH,
    card,
    clear,
    column,
    discard,
    holder,
    row,
    scrolled,
)
from puzzlebox.gui.common.sidebar import Sidebar, SidebarItem, section
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import (
    Dialog,
    Notice,
    button,
    finish_typing,
    icon_button,
    label,
    named,
    search_box,
)
from puzzlebox.gui.experiments.editing.draft import Draft
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.responding import Responding


@dataclass
class Level:
    name: QLineEdit
    field: Field
    whole: QWidget


class VaryDialog(Dialog):
    def __init__(self, parent: QWidget, draft: Draft, path: str = "") -> None:
        super().__init__(parent, "Vary a setting", 900, 560)
        self._draft = draft
        self._settings = {one.path: one for one in variable_settings(draft.first)}
        if path:
            self._settings[path] = draft.first.locate(path)
        self._path = ""
        self._levels: list[Level] = []
        self._search = search_box("Search the settings")
        self._search.textChanged.connect(self._list)
        self.settings = Sidebar("Settings")
        self.settings.chosen.connect(self._choose)
        self._title = label(role="heading", wrap=True)
        self._place = label(role="help", wrap=True)
        self._name = named(
            QLineEdit(placeholderText="Name of the factor in charts and tests", maxLength=60),
            "Name of the factor",
        )
        self._stack = column()
        self._problem = Notice("problem")
        add = button(
            "Add a level",
            lambda: self._add_level(self._levels[-1].field.levels()[0]),
            "plus",
            "quiet",
        )
        self._editing = scrolled(
            column(self._title, self._place, self._name, self._stack, row(add, STRETCH), STRETCH)
        )
        about = (
            "Each level makes a condition, and several factors are crossed. The names are optional, "
            "but they appear in your figures and results, so give them before you run."
        )
        self.lay_out(
            label(about, "muted", True),
            (
                row(
                    (card(self._search, (self.settings, 1), margin=SPACE), 4),
                    (self._editing, 5),
                    spacing=2 * SPACE,
                ),
                1,
            ),
            self._problem,
            buttons=[button("Vary it", self._apply, role="primary")],
        )
        self._list()
        if path:
            self.settings.choose(path)
        self._search.setFocus()

    def _list(self) -> None:
        words = self._search.text().casefold().split()
        by_place: dict[str, list[SidebarItem]] = {}
        for path, one in self._settings.items():
            place = ", ".join(one.places) or (
                "Responses" if isinstance(one.owner, Responding) else "Design"
            )
            now = (
                "Varied" if path in self._draft.design.factors else value_text(one.hints, one.value)
            )
            if all(word in f"{place} {one.title} {now}".casefold() for word in words):
                entry = SidebarItem(
                    path,
                    f"{one.title}: {' '.join(now[:80].split())}".removesuffix(": "),
                    _short(one.places),
                )
                by_place.setdefault(one.places[0] if one.places else place, []).append(entry)
        self.settings.show_entries(
            [one for place, entries in by_place.items() for one in section(place, entries)]
        )
        self._choose()

    def _choose(self) -> None:
        path = self.settings.key
        self._editing.setVisible(path is not None)
        if not isinstance(path, str) or path == self._path:
            return
        self._path = path
        setting, design = self._settings[path], self._draft.design
        self._title.setText(setting.title)
        self._place.setText(", ".join(setting.places))
        self._name.setText(design.factor_names.get(path, ""))
        self._problem.say()
        clear(self._stack)
        self._levels = []
        values = design.factors.get(path) or first_levels(setting, self._spec().choices())
        names = design.level_names.get(path, [""] * len(values))
        for value, name in zip(values, names, strict=True):
            self._add_level(value, name)

    def _spec(self) -> Spec:
        setting = self._settings[self._path]
        kind = type(setting.owner).model_fields[setting.name].annotation
        return Spec(setting.title, kind, setting.hints, partial(self._draft.offered, self._path))

    def _add_level(self, value: Any, name: str = "") -> None:
        box = named(
            QLineEdit(name, placeholderText="Name of this level", maxLength=100),
            "Name of the level",
        )
        box.setFixedWidth(150)
        field = field_for(self._spec())
        field.show_levels([value])
        remove = icon_button("Remove this level", "close", lambda: self._remove(level))
        line = row(column(box, STRETCH), (column(field, STRETCH), 1), column(remove, STRETCH))
        level = Level(box, field, holder(line))
        self._levels.append(level)
        self._stack.addWidget(level.whole)
        self._number_levels()

    def _remove(self, level: Level) -> None:
        if len(self._levels) > 1:
            self._levels.remove(level)
            discard(level.whole)
            self._number_levels()

    def _number_levels(self) -> None:
        for number, level in enumerate(self._levels, 1):
            level.whole.setAccessibleName(f"Level {number}")

    def _apply(self) -> None:
        finish_typing()
        try:
            self._draft.save(self._varied())
        except PuzzleboxError as error:
            self._problem.say(str(error))
        else:
            self.accept()

    def _varied(self) -> Design:
        if self.settings.key is None:
            raise PuzzleboxError("Choose a setting first.")
        setting = self._settings[self._path]
        values = [level.field.levels()[0] for level in self._levels]
        if any(value in values[:n] for n, value in enumerate(values)):
            raise PuzzleboxError(
                "Two levels have the same value. Change one of them, or remove it."
            )
        typed = [" ".join(level.name.text().split()) for level in self._levels]
        names = [
            name or usual_level_name(setting, value, number)
            for number, (name, value) in enumerate(zip(typed, values, strict=True), 1)
        ]
        design = building.with_option_named(self._draft.design, self._path)
        varied = design.changed(
            level_names={
                path: own for path, own in design.level_names.items() if path != self._path
            }
        ).with_levels(self._path, values, names if any(typed) else None)
        return varied.with_factor_named(self._path, " ".join(self._name.text().split()))


def _short(places: tuple[str, ...]) -> str:
    """Within the outermost place. A trial type is known by its name alone."""
    return " ▸ ".join(re.sub(r"^Trial type \d+ \((.*)\)$", r"\1", place) for place in places[1:])
