"""The project's experiments."""

import json
from dataclasses import dataclass

from puzzlebox.core.design.design import Design
from puzzlebox.core.project.editing import Editor, checked_name, free_name, names_in
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.values import to_json


@dataclass(frozen=True)
class Experiment:
    id: int
    name: str
    question: str
    design: Design
    subjects: tuple[int, ...] = ()  # those ticked for the next run


def all_experiments(project: Project) -> list[Experiment]:
    return [
        Experiment(
            row["id"],
            row["name"],
            row["question"],
            Design.checked(json.loads(row["design"])),
            tuple(json.loads(row["subjects"])),
        )
        for row in project.query("select * from experiments order by id")
    ]


def add(
    editor: Editor, name: str, question: str, design: Design, subjects: tuple[int, ...] = ()
) -> Experiment:
    name = free_name(name, names_in(editor.project, "experiments"))
    columns = {
        "question": question,
        "design": design.model_dump_json(),
        "subjects": to_json(subjects),
    }
    row_id = editor.add("Add experiment", "experiments", name=name, **columns)
    return Experiment(row_id, name, question, design, subjects)


def save(editor: Editor, experiment: Experiment) -> None:
    editor.change(
        "Edit experiment",
        "experiments",
        experiment.id,
        name=checked_name(experiment.name, names_in(editor.project, "experiments", experiment.id)),
        question=experiment.question,
        design=experiment.design.model_dump_json(),
        subjects=to_json(experiment.subjects),
    )


def delete(editor: Editor, experiment_id: int) -> None:
    editor.delete("Delete experiment", "experiments", experiment_id)
