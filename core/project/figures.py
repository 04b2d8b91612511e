"""Figures that are kept in the project, so that they can be redrawn after more sessions."""

import json

from puzzlebox.core.figures.recipe import Recipe
from puzzlebox.core.project.editing import Editor, free_name, names_in
from puzzlebox.core.project.file import Project


def all_figures(project: Project) -> dict[int, Recipe]:
    rows = project.query("select * from figures order by id")
    return {r["id"]: Recipe.checked({**json.loads(r["recipe"]), "name": r["name"]}) for r in rows}


def save(editor: Editor, figure_id: int | None, recipe: Recipe) -> int:
    name = free_name(recipe.name, names_in(editor.project, "figures", figure_id))
    columns = {"name": name, "recipe": recipe.model_dump_json(exclude={"name"})}
    if figure_id is None:
        return editor.add("Save figure", "figures", **columns)
    editor.change("Save figure", "figures", figure_id, **columns)
    return figure_id


def delete(editor: Editor, figure_id: int) -> None:
    editor.delete("Delete figure", "figures", figure_id)
