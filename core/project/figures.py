"""The project's kept figures and charts. What a recipe means is the business of `publish`."""

from dataclasses import dataclass
from typing import Literal

from puzzlebox.core.project.editing import Editor, free_name, names_in
from puzzlebox.core.project.file import Project

Kind = Literal["figure", "chart"]


@dataclass(frozen=True)
class StoredFigure:
    id: int
    name: str
    recipe: str  # JSON


def all_figures(project: Project, kind: Kind = "figure") -> list[StoredFigure]:
    rows = project.tuples(f"select id, name, recipe from {kind}s order by id")
    return [StoredFigure(*row) for row in rows]


def save(
    editor: Editor, figure_id: int | None, name: str, recipe: str, kind: Kind = "figure"
) -> int:
    name = free_name(name, names_in(editor.project, f"{kind}s", figure_id))
    columns = {"name": name, "recipe": recipe}
    if figure_id is None:
        return editor.add(f"Save {kind}", f"{kind}s", **columns)
    editor.change(f"Save {kind}", f"{kind}s", figure_id, **columns)
    return figure_id


def delete(editor: Editor, figure_id: int, kind: Kind = "figure") -> None:
    editor.delete(f"Delete {kind}", f"{kind}s", figure_id)
