"""The list of an experiment's conditions, and the dialog that adds a control."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from puzzlebox.core.design.design import Design
from puzzlebox.gui.common.forms.form import Form, Sets
from puzzlebox.gui.common.layouts import STRETCH, clear, column, row, scrolled
from puzzlebox.gui.common.widgets import (
    Action,
    Choice,
    Dialog,
    button,
    captioned,
    fill_menu,
    icon_button,
    label,
    menu_button,
    named,
    plain_tip,
)
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.units import count_text, some_text

Save = Callable[[Design], None]


class Conditions(QWidget):
    def __init__(self, save: Save, sets: Sets) -> None:
        super().__init__()
        self._save, self._sets = save, sets
        self._heading, self._crossed = label(role="heading"), label(role="help", wrap=True)
        self._controls = column(spacing=0)
        self.add = menu_button("Add a control", {}, "plus")
        self.setLayout(
            column(row(self._heading, STRETCH, self.add), self._crossed, self._controls, spacing=4)
        )

    def show_design(self, design: Design) -> None:
        names = [condition.name for condition in design.conditions()]
        crossed = names[: len(names) - len(design.controls)]
        self._heading.setText(count_text(len(names), "condition"))
        advice = "Tick several levels of a setting above to compare them."
        self._crossed.setText(some_text(crossed, 12, "; ") if design.factors else advice)
        clear(self._controls)
        for control in design.controls:
            rest = design.changed(controls=[other for other in design.controls if other != control])
            changed = design.change_text(control.changes)
            remove = icon_button(
                f"Remove the control {control.name}", "close", partial(self._save, rest)
            )
            self._controls.addLayout(
                row((label(f"{control.name}. {changed}", wrap=True), 1), remove)
            )
        entries: dict[str, Action] = {
            name: partial(lambda *control: self._save(design.with_control(*control)), name, changes)
            for name, changes in design.ready_controls().items()
        }
        entries["Change one setting…"] = lambda: ControlDialog(
            self, design, self._save, self._sets
        ).open()
        menu = self.add.menu()
        assert isinstance(menu, QMenu)
        fill_menu(menu, entries).setToolTipsVisible(True)
        for action, changes in zip(menu.actions(), design.ready_controls().values(), strict=False):
            action.setToolTip(plain_tip(design.change_text(changes)))


class ControlDialog(Dialog):
    def __init__(self, parent: QWidget, design: Design, save: Save, sets: Sets) -> None:
        super().__init__(parent, "Add a control", 620, 560)
        self.design, self._save, self._sets = design, save, sets
        cls = design.definition.settings
        self.original = Choice("Copy of", {c.name: c.name for c in design.conditions()})
        self.setting = Choice(
            "Setting to change", {name: cls.title_of(name) for name in cls.model_fields}
        )
        self.name = named(QLineEdit("Control"), "Name of the control")
        self._place = column()
        self.original.on_change(self._start_over)
        self.setting.on_change(self._start_over)
        about = (
            "A control copies a condition with one thing changed. Its sessions keep the same seeds."
        )
        self.lay_out(
            label(about, "muted", True),
            captioned(self.name, self.original, self.setting),
            (scrolled(column(self._place, STRETCH)), 1),
            buttons=[button("Add control", self._add, role="primary")],
        )
        self._start_over()

    def _start_over(self) -> None:
        self.before = self.after = next(
            c.settings for c in self.design.conditions() if c.name == self.original.value
        )
        clear(self._place)
        self.form = Form(
            type(self.before), self._change, [self.setting.value], self._sets, fold=False
        )
        self._place.addWidget(self.form)
        self.form.show_values(self.after.model_dump(mode="json"))
        self.form.rows[self.setting.value].whole.show()

    def _change(self, name: str, levels: list[Any]) -> None:
        self.after = self.after.changed(**{name: levels[0]})

    def _add(self) -> None:
        if focused := self.focusWidget():
            focused.clearFocus()
        if self.after == self.before or not self.form.is_valid:
            raise PuzzleboxError("Give the setting a new, valid value first.")
        values = self.after.model_dump(mode="json")
        changes = {
            name: value for name, value in values.items() if value != self.design.settings[name]
        }
        self._save(self.design.with_control(self.name.text(), changes))
        self.accept()
