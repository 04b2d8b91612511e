"""The figure that is being edited. Every change is saved at once, as one step to undo."""

from typing import Any

from puzzlebox.core.publish.figures import arranging
from puzzlebox.core.publish.figures.kept import keep_figure, keep_looks, kept_figures, study_looks
from puzzlebox.core.publish.figures.looks import Looks
from puzzlebox.core.publish.figures.recipe import Panel, Recipe
from puzzlebox.gui.common.study import Study


class Draft:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.id = 0
        self.recipe = Recipe()

    def load(self, figure_id: int) -> None:
        self.id, self.recipe = figure_id, kept_figures(self.study.project)[figure_id]

    def save(self, recipe: Recipe) -> None:
        keep_figure(self.study.editor, self.id, recipe)

    def change(self, **changes: Any) -> None:
        self.save(self.recipe.changed(**changes))

    def panel(self, panel_id: int) -> Panel:
        panel = self.recipe.panel(panel_id)
        assert panel
        return panel

    def change_panel(self, panel_id: int, **changes: Any) -> None:
        self.save(arranging.with_panel(self.recipe, panel_id, **changes))

    def reword(self, panel_id: int, slot: str, text: str | None) -> None:
        """None brings the usual text back. A caption replaces any that was for other data."""
        replaced = "caption " if slot.startswith("caption ") else None
        texts = self.panel(panel_id).texts.items()
        others = {k: v for k, v in texts if k != slot and not (replaced and k.startswith(replaced))}
        self.change_panel(panel_id, texts=others if text is None else {**others, slot: text})

    def shares_looks(self, variable: str) -> bool:
        """With the study's other figures."""
        return variable not in self.recipe.looks

    def looks(self, variable: str) -> Looks:
        return (study_looks(self.study.project) | self.recipe.looks).get(variable, Looks())

    def save_looks(self, variable: str, looks: Looks) -> None:
        if self.shares_looks(variable):
            keep_looks(self.study.editor, variable, looks)
        else:
            self.change(looks={**self.recipe.looks, variable: looks})

    def share_looks(self, variable: str, is_shared: bool) -> None:
        """Either way, this figure stays as it looks."""
        looks = self.looks(variable)
        others = {name: one for name, one in self.recipe.looks.items() if name != variable}
        with self.study.editor.step("Edit figure"):
            self.change(looks=others if is_shared else {**others, variable: looks})
            if is_shared:
                keep_looks(self.study.editor, variable, looks)
