"""The dialog of a control: a copy of a condition, on the experiment's own pages."""

from PySide6.QtWidgets import QLineEdit, QWidget

from puzzlebox.core.design.conditions import Control
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.differences import changes_between, differences
from puzzlebox.gui.common.layouts import card
from puzzlebox.gui.common.widgets import (
    Choice,
    Dialog,
    Notice,
    button,
    captioned,
    finish_typing,
    label,
    named,
)
from puzzlebox.gui.experiments.editing.draft import Draft
from puzzlebox.gui.experiments.editing.pages import DesignPages
from puzzlebox.models.base.errors import PuzzleboxError


class ControlDialog(Dialog):
    def __init__(self, parent: QWidget, experiment: Draft, control: Control | None = None) -> None:
        super().__init__(parent, "Change the control" if control else "Add a control", 760, 700)
        self._experiment = experiment
        self._control = control
        design = experiment.design
        self._conditions = {condition.id: condition for condition in design.conditions()}
        self.name = named(QLineEdit(control.name if control else "Control"), "Name of the control")
        self.original = Choice("Copy of", {key: one.name for key, one in self._conditions.items()})
        self.original.on_change(self._start_over)
        self.draft = Draft(self, experiment.study, design, self._show, is_control=True)
        self.pages = DesignPages(self.draft)
        self._differences = Notice("info")
        heading = captioned(self.name) if control else captioned(self.name, self.original)
        if control:
            self.original.select(control.id)
        about = "Change any settings on these pages. The control's sessions keep the same seeds."
        self.lay_out(
            heading,
            label(about, "muted", True),
            (card(self.pages, margin=4), 1),
            self._differences,
            buttons=[
                button("Save control" if control else "Add control", self._apply, role="primary")
            ],
        )
        self._start_over()

    def _start_over(self) -> None:
        condition = self._conditions[self.original.value]
        settings = condition.settings.model_dump(mode="json")
        self.pages.start_afresh()
        self._show(
            Design(
                paradigm=self._experiment.design.paradigm,
                settings=settings,
                responding=condition.responding,
            )
        )

    def _show(self, copy: Design) -> None:
        self.draft.show_design(copy)
        found = differences(self._experiment.first, self.draft.first, brief=True)
        self._differences.say(
            *(f"{one}." for one in found or ["Nothing differs from the first condition yet"])
        )

    def _apply(self) -> None:
        finish_typing()
        if not self.pages.is_valid:
            raise PuzzleboxError("A setting is marked in red. Correct it first.")
        changes = changes_between(self._experiment.first, self.draft.first)
        if not changes:
            raise PuzzleboxError("Change at least one setting first.")
        self._experiment.save(
            self._experiment.design.with_control(self.name.text(), changes, self._control)
        )
        self.accept()
