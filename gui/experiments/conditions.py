"""The list of an experiment's conditions: its factors and its controls."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from puzzlebox.core.design.conditions import Control
from puzzlebox.core.design.design import Design
from puzzlebox.core.paradigms.base import Changes
from puzzlebox.gui.common.layouts import STRETCH, clear, column, row
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import (
    Action,
    button,
    fill_menu,
    finish_typing,
    icon_button,
    label,
    menu_button,
    plain_tip,
)
from puzzlebox.gui.experiments.controls import ControlDialog
from puzzlebox.gui.experiments.editing.draft import Draft
from puzzlebox.gui.experiments.editing.forms import DesignForm
from puzzlebox.gui.experiments.vary import VaryDialog
from puzzlebox.models.base.units import count_text, some_text


class Conditions(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self._heading = label(role="heading")
        self._crossed = label(role="help", wrap=True)
        self._lines = column(spacing=0)
        self._shown: Design | None = None
        vary = button("Vary a setting…", self._vary, "tune-variant")
        self.add = menu_button("Add a control", {}, "plus")
        self._own = DesignForm(draft, Design, fold=False)
        listing = column(
            row(self._heading, STRETCH, vary, self.add), self._crossed, self._lines, spacing=4
        )
        self.setLayout(column(listing, self._own, spacing=2 * SPACE))
        draft.changed.connect(self.refresh)

    def refresh(self) -> None:
        design = self._draft.design
        self._own.show_at("", design)
        if design == self._shown:
            return
        self._shown = design
        names = [condition.name for condition in design.conditions()]
        crossed = names[: len(names) - len(design.controls)]
        self._heading.setText(count_text(len(names), "condition"))
        advice = (
            "Vary a setting to compare its levels. A control can change several settings at once."
        )
        self._crossed.setText(some_text(crossed, 12, "; ") if design.factors else advice)
        clear(self._lines)
        for path in design.factors:
            setting = design.locate(path)
            levels = (
                name.removeprefix(f"{setting.title}: ") for name in design.names_of_levels(path)
            )
            self._add_line(
                f"{design.factor_names.get(path, setting.full_title)}: {some_text(list(levels), 8, '; ')}",
                f"the factor {setting.title}",
                partial(self._vary, path),
                partial(self._stop_varying, path),
            )
        for control in design.controls:
            self._add_line(
                self._control_text(control),
                f"the control {control.name}",
                partial(self._open_control, control),
                partial(self._remove_control, control),
            )
        self._offer_controls(design)

    def _control_text(self, control: Control) -> str:
        design = self._draft.design
        text = f"{control.name}. {design.change_text(control.changes)}"
        is_ready_made = (
            design.definition.controls(design.first.settings).get(control.id) == control.changes
        )
        settings = (design.locate(path) for path in control.changes)
        copied = [one.full_title for one in settings if one.owner.parts_of(one.name)]
        if copied and not is_ready_made:
            text += (
                f". It has its own copy of “{copied[0]}”, which your later edits will not reach."
            )
        return text

    def _add_line(self, text: str, what: str, change: Action, remove: Action) -> None:
        self._lines.addLayout(
            row(
                (label(text, wrap=True), 1),
                icon_button(f"Change {what}", "pencil-outline", change),
                icon_button(f"Remove {what}", "close", remove),
                spacing=0,
            )
        )

    def _offer_controls(self, design: Design) -> None:
        ready = design.ready_controls()
        entries: dict[str, Action] = {
            name: partial(self._add_control, name, changes) for name, changes in ready.items()
        }
        entries["A control of my own…"] = self._open_control
        menu = self.add.menu()
        assert isinstance(menu, QMenu)
        fill_menu(menu, entries).setToolTipsVisible(True)
        for action, changes in zip(menu.actions(), ready.values(), strict=False):
            action.setToolTip(plain_tip(design.change_text(changes)))

    def _vary(self, path: str = "") -> None:
        finish_typing()
        VaryDialog(self, self._draft, path).open()

    def _stop_varying(self, path: str) -> None:
        design = self._draft.design
        self._draft.save(design.with_value(path, design.factors[path][0]))

    def _add_control(self, name: str, changes: Changes) -> None:
        self._draft.save(self._draft.design.with_control(name, changes))

    def _open_control(self, control: Control | None = None) -> None:
        finish_typing()
        ControlDialog(self, self._draft, control).open()

    def _remove_control(self, control: Control) -> None:
        design = self._draft.design
        self._draft.save(
            design.changed(controls=[one for one in design.controls if one != control])
        )
