"""Changes to a study's ARC sets that take more than one edit."""

from dataclasses import replace

from puzzlebox.core.project import stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.stimuli import TaskEntry
from puzzlebox.core.stimuli.arc.library import BUILT_IN, load_set
from puzzlebox.core.stimuli.arc.task import Task
from puzzlebox.core.stimuli.arc.task_edits import control_copies
from puzzlebox.models.base.errors import PuzzleboxError

MY_TASKS = "My tasks"


def own_set(editor: Editor, set_name: str) -> int:
    """The set of that name if it is the study's own, and otherwise the one for edited copies."""
    own = {name: set_id for set_id, name in stimuli.task_sets(editor.project).items()}
    return own.get(set_name) or own.get(MY_TASKS) or stimuli.add_task_set(editor, MY_TASKS)


def save_or_copy(editor: Editor, entry: TaskEntry, task: Task, label: str) -> int:
    """Save an edited task. A built-in one is never changed: the edit goes to a copy."""
    if entry.id is not None:
        stimuli.save_task(editor, entry.id, task, label)
        return entry.id
    name = f"{task.name} copy" if task.name == entry.name else task.name
    with editor.step(label):
        [task_id] = stimuli.add_tasks(editor, own_set(editor, MY_TASKS), [replace(task, name=name)])
    return task_id


def add_control_copies(editor: Editor, set_name: str, only: Task | None = None) -> int:
    """Of one task or of a whole set. Returns the set that holds originals and copies together."""
    project = editor.project
    with editor.step("Make control copies"):
        if only is None and set_name in BUILT_IN:
            set_id = stimuli.add_task_set(editor, f"{set_name} with controls", load_set(set_name))
        else:
            set_id = own_set(editor, set_name)
        if only and set_name in BUILT_IN and only not in stimuli.load_tasks(project, MY_TASKS):
            [added] = stimuli.add_tasks(editor, set_id, [only])
            only = stimuli.load_task(project, TaskEntry(added, MY_TASKS, only.name))
        tasks = stimuli.load_tasks(project, stimuli.set_name(project, set_id))
        made = {(task.original, task.change) for task in tasks}
        originals = [only] if only else [task for task in tasks if not task.original]
        copies = [
            c
            for task in originals
            for c in control_copies(task)
            if (c.original, c.change) not in made
        ]
        if not copies:
            raise PuzzleboxError(
                "The control copies are there already. Delete them to make new ones."
            )
        stimuli.add_tasks(editor, set_id, copies)
    return set_id
