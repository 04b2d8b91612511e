"""Make up random strings or pseudowords."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from puzzlebox.core.stimuli.generate import Recipe
from puzzlebox.gui.common.forms.form import Form
from puzzlebox.gui.common.widgets import Dialog, button, named


class GenerateDialog(Dialog):
    def __init__(self, parent: QWidget, add: Callable[[Sequence[str]], None]) -> None:
        super().__init__(parent, "Make up items", 480, 420)
        self.recipe, self._add = Recipe(), add
        self.form = Form(Recipe, self._change, label_width=100)
        self.preview = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The items")
        self.add = button("Add to the list", self._accept, role="primary")
        self.form.validity_changed.connect(lambda: self.add.setEnabled(self.form.is_valid))
        self.lay_out(self.form, (self.preview, 1), buttons=[self.add])
        self._change("seed", [self.recipe.seed])

    def _change(self, name: str, levels: list[Any]) -> None:
        self.recipe = self.recipe.changed(**{name: levels[0]})
        self.preview.clear()
        self.form.forget_errors()
        self.form.show_values(dict(self.recipe))
        self.preview.setPlainText("   ".join(self.recipe.make()))

    def _accept(self) -> None:
        self._add(self.recipe.make())
        self.accept()
