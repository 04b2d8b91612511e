"""Says that variants no longer match their original, and offers to make them again."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QBoxLayout

from puzzlebox.core.project import task_sets
from puzzlebox.core.project.arc_tasks import TaskEntry
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Notice, button
from puzzlebox.models.base.units import count_text


class OutdatedNotice(Notice):
    def __init__(self, study: Study, is_narrow: bool = False) -> None:
        again = button("Make them again")
        super().__init__("warning", again)
        if is_narrow and isinstance(parts := self.layout(), QBoxLayout):
            parts.setDirection(QBoxLayout.Direction.TopToBottom)
        again.clicked.connect(guarded(self._make_again))
        self._study = study
        self._variants: Sequence[TaskEntry] = ()

    def show_variants(self, variants: Sequence[TaskEntry]) -> None:
        self._variants = variants
        counted = count_text(len(variants), "variant")
        self.say(f"Out of date, since the original was edited: {counted}." if variants else "")

    def _make_again(self) -> None:
        again = partial(task_sets.make_again, variants=self._variants)
        self._study.edit_slowly(self, "Make variants again", again)
