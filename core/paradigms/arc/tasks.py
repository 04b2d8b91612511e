"""Which of a set's tasks an experiment runs, and what is amiss with them."""

from puzzlebox.core.paradigms.arc.settings import CHAIN, Arc
from puzzlebox.core.stimuli.arc.outdated import outdated_among
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.units import some_text

MOST_OFFERED = 24


def _named_tasks(settings: Arc, stimuli: Stimuli) -> list[Task]:
    only = set(settings.only_tasks)
    return [task for task in stimuli.tasks[settings.task_set] if not only or task.name in only]


def chosen_tasks(settings: Arc, stimuli: Stimuli) -> list[Task]:
    tasks = [task for task in _named_tasks(settings, stimuli) if task.can_be_scored]
    if settings.smallest:
        tasks = sorted(tasks, key=lambda task: task.cells)[: settings.smallest]
    return tasks


def tested_tasks(settings: Arc, stimuli: Stimuli) -> list[Task]:
    """A worked example gives itself away, and its variants too."""
    shown = {one.task.strip() for one in settings.examples if settings.prompting == CHAIN}
    return [
        task for task in chosen_tasks(settings, stimuli) if not shown & {task.name, task.original}
    ]


def warnings(settings: Arc, stimuli: Stimuli) -> list[str]:
    chosen = chosen_tasks(settings, stimuli)
    found = [
        f"Task {task.name} is left out. {task.problems()[0]}"
        for task in _named_tasks(settings, stimuli)
        if not task.can_be_scored
    ]
    outdated = {task.name for task in outdated_among(stimuli.tasks[settings.task_set])}
    if names := [task.name for task in chosen if task.name in outdated]:
        found.append(
            f"These variants were made before their original was edited: {some_text(names, 3, '; ')}. "
            "Make them again on the Stimuli tab, or they will not be compared with it."
        )
    return found + [
        f"Task {task.name}: {problem}" for task in chosen for problem in task.problems()
    ]


def mistakes(settings: Arc, stimuli: Stimuli) -> dict[str, str]:
    there = {task.name for task in stimuli.tasks.get(settings.task_set, ())}
    if missing := [f"“{name}”" for name in settings.only_tasks if name not in there]:
        return {"only_tasks": f"The set “{settings.task_set}” does not have {some_text(missing)}."}
    return {}


def choices(settings: Arc, stimuli: Stimuli, path: str, kind: str) -> dict[str, str]:
    """A large set's tasks are chosen on the Stimuli tab, where they can be seen."""
    tasks = stimuli.tasks.get(settings.task_set, ())
    return {task.name: task.name for task in tasks} if len(tasks) <= MOST_OFFERED else {}
