"""The project's figures, tables and charts. What a recipe means is the business of `publish`."""

from dataclasses import dataclass
from typing import Literal

from puzzlebox.core.project.editing import Editor, free_name, names_in
from puzzlebox.core.project.file import Project

Kind = Literal["figure", "table", "chart", "looks"]
TABLES: dict[Kind, str] = {
    "figure": "figures",
    "table": "kept_tables",
    "chart": "charts",
    "looks": "looks",
}


@dataclass(frozen=True)
class Stored:
    id: int
    name: str
    recipe: str  # JSON


def all_of(project: Project, kind: Kind) -> list[Stored]:
    rows = project.tuples(f"select id, name, recipe from {TABLES[kind]} order by id")
    return [Stored(*row) for row in rows]


def taken_names(project: Project, kind: Kind, except_id: int | None = None) -> set[str]:
    """The command line finds a figure or a table by its name alone, so they never share one."""
    others: dict[Kind, Kind] = {"figure": "table", "table": "figure"}
    names = names_in(project, TABLES[kind], except_id)
    return names | names_in(project, TABLES[others[kind]]) if kind in others else names


def save(editor: Editor, kind: Kind, row_id: int | None, name: str, recipe: str) -> int:
    if kind != "looks":
        name = free_name(name, taken_names(editor.project, kind, row_id))
    if row_id is None:
        return editor.add(f"Add {kind}", TABLES[kind], name=name, recipe=recipe)
    editor.change(f"Edit {kind}", TABLES[kind], row_id, name=name, recipe=recipe)
    return row_id


def delete(editor: Editor, kind: Kind, row_id: int) -> None:
    editor.delete(f"Delete {kind}", TABLES[kind], row_id)
