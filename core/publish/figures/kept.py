"""Figures and charts that are kept in the project, so that they can be redrawn after more sessions."""

import json

from puzzlebox.core.project import figures
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.recipe import Part, Recipe


def kept_figures(project: Project) -> dict[int, Recipe]:
    return {
        stored.id: Recipe.checked({**json.loads(stored.recipe), "name": stored.name})
        for stored in figures.all_figures(project)
    }


def keep_figure(editor: Editor, figure_id: int | None, recipe: Recipe) -> int:
    return figures.save(editor, figure_id, recipe.name, recipe.model_dump_json(exclude={"name"}))


def kept_charts(project: Project) -> dict[int, Recipe]:
    """Each as a figure with one part."""
    return {
        stored.id: Recipe(name=stored.name, parts=(Part.checked(json.loads(stored.recipe)),))
        for stored in figures.all_figures(project, "chart")
    }


def keep_chart(editor: Editor, chart_id: int | None, name: str, part: Part) -> int:
    return figures.save(editor, chart_id, name, part.model_dump_json(), "chart")
