"""Whole-study actions that the window and the command line share."""

from collections.abc import Sequence
from pathlib import Path

from puzzlebox.core.design import ready_made
from puzzlebox.core.design.design import Design
from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.plan import Plan, make_plan
from puzzlebox.core.design.subject_kinds import PersonSpec
from puzzlebox.core.design.templates import Template, template
from puzzlebox.core.project import experiments, picture_sets, runs, stimuli, subjects
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.experiments import Experiment
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.stimuli.sets import built_in_lists
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import STRATEGIES
from puzzlebox.models.library import catalogue
from puzzlebox.models.local.spec import LocalSpec


def new_study(path: Path) -> Project:
    """A project that can be run at once: the built-in lists, the starter, simulated subjects."""
    project = Project.create(path)
    editor = Editor(project)
    with editor.step("New study"):
        stimuli.add_built_in_sets(editor, built_in_lists())
        starter = catalogue.entries()[catalogue.STARTER]
        subjects.add(editor, starter.title, LocalSpec(weights=catalogue.STARTER))
        for name in ("logical", "end-anchor", "random", "first-option", "first-mentioned"):
            subjects.add(editor, STRATEGIES[name].title, SimulatedSpec(strategy=name))
    return project


def add_experiment(editor: Editor, name: str, question: str, design: Design) -> Experiment:
    """With whichever built-in lists it needs."""
    with editor.step("Add experiment"):
        experiment = experiments.add(editor, name, question, design)
        stimuli.add_built_in_sets(editor, sorted(name for _, name in design.sets_used()))
    return experiment


def add_from_template(editor: Editor, source: Template) -> Experiment:
    question = "" if source.name == "blank" else source.question
    return add_experiment(editor, source.title, question, source.design)


def add_for_set(editor: Editor, kind: str, name: str, only: Sequence[str] = ()) -> Experiment:
    """An experiment that runs an ARC set or `only` some of it, or a table."""
    project = editor.project
    if kind == "arc":
        source = template("arc-paper")
        design = source.design.with_value("task_set", name).with_value("prompting", "zero-shot")
        design = design.with_value("only_tasks", list(only))
        if only:
            name = only[0] if len(only) == 1 else f"{len(only):,} tasks of {name}"
        return add_experiment(editor, name, source.question, design)
    table = stimuli.load_table(project, name)
    picture_set = picture_sets.set_for(project, table)
    if kind == "table":
        return add_experiment(editor, name, "", ready_made.for_each_row(name, table, picture_set))
    design = Design(paradigm="custom", settings={"table": name, "picture_set": picture_set})
    return add_experiment(editor, name, template("custom").question, design)


def as_pilot(design: Design) -> Design:
    """One session, on a seed of its own so that no real session has been seen beforehand."""
    return design.changed(sessions=1, seed=design.seed ^ 2**30)


def rehearsed(project: Project, design: Design) -> tuple[FrozenDesign, Plan]:
    """A long design takes seconds, so this is done before the project is locked for writing."""
    frozen = stimuli.freeze(project, design)
    return frozen, make_plan(frozen)


def enqueue(
    project: Project, name: str, design: Design, chosen: Sequence[SubjectEntry], pilot: bool = False
) -> list[int]:
    """Freeze the design and queue one run for each subject."""
    are_people = [isinstance(subject.spec, PersonSpec) for subject in chosen]
    versions = {
        is_person: rehearsed(project, _for_people(design) if is_person else design)
        for is_person in set(are_people)
    }
    with project.writing():
        return [
            runs.enqueue(project, name, *versions[is_person], subject, pilot)
            for subject, is_person in zip(chosen, are_people, strict=True)
        ]


def _for_people(design: Design) -> Design:
    for path, value in design.definition.for_people.items():
        if path not in design.factors:
            design = design.with_value(path, value)
    return design
