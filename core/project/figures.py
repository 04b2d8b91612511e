"""The project's kept figures. What a recipe means is the business of `publish`."""

from dataclasses import dataclass

from puzzlebox.core.project.editing import Editor, free_name, names_in
from puzzlebox.core.project.file import Project


@dataclass(frozen=True)
class StoredFigure:
    id: int
    name: str
    recipe: str  # JSON


def all_figures(project: Project) -> list[StoredFigure]:
    rows = project.tuples("select id, name, recipe from figures order by id")
    return [StoredFigure(*row) for row in rows]


def save(editor: Editor, figure_id: int | None, name: str, recipe: str) -> int:
    name = free_name(name, names_in(editor.project, "figures", figure_id))
    columns = {"name": name, "recipe": recipe}
    if figure_id is None:
        return editor.add("Save figure", "figures", **columns)
    editor.change("Save figure", "figures", figure_id, **columns)
    return figure_id


def delete(editor: Editor, figure_id: int) -> None:
    editor.delete("Delete figure", "figures", figure_id)
