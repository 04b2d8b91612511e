"""Figures and charts that are kept in the project, so that they can be redrawn after more sessions."""

import json

from puzzlebox.core.project import figures
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.figures.looks import Looks
from puzzlebox.core.publish.figures.recipe import Recipe
from puzzlebox.core.publish.figures.sources import ChartSource


def kept_figures(project: Project) -> dict[int, Recipe]:
    return {
        stored.id: Recipe.checked({**json.loads(stored.recipe), "name": stored.name})
        for stored in figures.all_of(project, "figure")
    }


def keep_figure(editor: Editor, figure_id: int | None, recipe: Recipe) -> int:
    text = recipe.model_dump_json(exclude={"name"})
    return figures.save(editor, "figure", figure_id, recipe.name, text)


def kept_charts(project: Project) -> dict[int, tuple[str, ChartSource]]:
    """With their names."""
    return {
        stored.id: (stored.name, ChartSource.checked(json.loads(stored.recipe)))
        for stored in figures.all_of(project, "chart")
    }


def keep_chart(editor: Editor, chart_id: int | None, name: str, source: ChartSource) -> int:
    return figures.save(editor, "chart", chart_id, name, source.model_dump_json())


def study_looks(project: Project) -> dict[str, Looks]:
    """Those that all of its figures share, by the variable's name."""
    return {
        stored.name: Looks.checked(json.loads(stored.recipe))
        for stored in figures.all_of(project, "looks")
    }


def keep_looks(editor: Editor, variable: str, looks: Looks) -> None:
    ids = {stored.name: stored.id for stored in figures.all_of(editor.project, "looks")}
    figures.save(editor, "looks", ids.get(variable), variable, looks.model_dump_json())
