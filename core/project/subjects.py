"""The project's subjects. Each keeps one colour in every tab and figure."""

import json
from collections import Counter
from dataclasses import dataclass

from puzzlebox.core.design.subject_kinds import read_spec
from puzzlebox.core.project.editing import Editor, checked_name, free_name, names_in
from puzzlebox.core.project.file import Project
from puzzlebox.models.protocol.spec import SubjectSpec

COLOURS = 24  # after which they repeat


@dataclass(frozen=True)
class SubjectEntry:
    id: int
    name: str
    spec: SubjectSpec
    colour: int


def all_subjects(project: Project) -> list[SubjectEntry]:
    return [
        SubjectEntry(
            r["id"], r["name"], read_spec(r["kind"], json.loads(r["settings"])), r["colour"]
        )
        for r in project.query("select * from subjects order by id")
    ]


def colour_for(project: Project, name: str) -> int:
    """The one that this name has, or else the least used. Runs outlast their subjects."""
    sql = "select name, colour from subjects union select subject, colour from runs"
    known = project.tuples(sql)
    uses = Counter(colour for _, colour in known)
    return int(dict(known).get(name, min(range(COLOURS), key=uses.__getitem__)))


def add(editor: Editor, name: str, spec: SubjectSpec) -> SubjectEntry:
    name = free_name(name, names_in(editor.project, "subjects"))
    colour = colour_for(editor.project, name)
    columns = {"kind": spec.kind, "settings": spec.model_dump_json(), "colour": colour}
    return SubjectEntry(
        editor.add("Add subject", "subjects", name=name, **columns), name, spec, colour
    )


def save(editor: Editor, subject: SubjectEntry) -> None:
    name = checked_name(subject.name, names_in(editor.project, "subjects", subject.id))
    settings = subject.spec.model_dump_json()
    editor.change("Edit subject", "subjects", subject.id, name=name, settings=settings)


def delete(editor: Editor, subject_id: int) -> None:
    editor.delete("Remove subject", "subjects", subject_id)
