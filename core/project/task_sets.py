"""Changes to a study's ARC sets that take more than one edit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from puzzlebox.core.project import arc_tasks, stimuli
from puzzlebox.core.project.arc_tasks import TaskEntry
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.stimuli.arc.library import BUILT_IN
from puzzlebox.core.stimuli.arc.outdated import is_outdated, made_again
from puzzlebox.core.stimuli.arc.task import PRIORS, Task
from puzzlebox.models.base.errors import PuzzleboxError

MY_TASKS = "My tasks"


def own_set(editor: Editor, set_name: str) -> int:
    """The set of that name if it is the study's own, and otherwise the one for edited copies."""
    own = {name: set_id for set_id, name in stimuli.task_sets(editor.project).items()}
    return own.get(set_name) or own.get(MY_TASKS) or stimuli.add_task_set(editor, MY_TASKS)


def _load(project: Project, entries: Iterable[TaskEntry]) -> list[Task]:
    return [arc_tasks.load_task(project, entry) for entry in entries]


def duplicate(editor: Editor, set_name: str, task: Task) -> int:
    """Beside the task, or in My tasks if that is built in."""
    with editor.step("Duplicate task"):
        copy = replace(task, name=f"{task.name} copy")
        [task_id] = arc_tasks.add_tasks(editor, own_set(editor, set_name), [copy])
    return task_id


def copy_tasks(editor: Editor, entries: Sequence[TaskEntry], set_id: int) -> None:
    """One that the set has already is not added twice."""
    project = editor.project
    there = set(arc_tasks.load_tasks(project, stimuli.set_name(project, set_id)))
    new = [task for task in _load(project, entries) if task not in there]
    digests = {task.name: task.digest for task in there}
    arriving = {task.name for task in new}
    for task in new:
        is_orphaned = task.original in digests and task.original not in arriving
        if is_orphaned and task.made_from not in ("", digests[task.original]):
            raise PuzzleboxError(
                f"“{task.name}” was not made from the “{task.original}” that is in that set. "
                "Select its original too."
            )
    arc_tasks.add_tasks(editor, set_id, new)


def move_tasks(editor: Editor, entries: Sequence[TaskEntry], set_id: int) -> None:
    with editor.step("Move tasks"):
        copy_tasks(editor, entries, set_id)
        remove_tasks(editor, entries)


def remove_tasks(editor: Editor, entries: Sequence[TaskEntry]) -> None:
    with editor.step("Remove tasks"):
        for entry in entries:
            if entry.id:
                arc_tasks.delete_task(editor, entry.id)


def tag_tasks(editor: Editor, entries: Sequence[TaskEntry], prior: str, is_tagged: bool) -> None:
    with editor.step("Tag"):
        for entry, task in zip(entries, _load(editor.project, entries), strict=True):
            tags = {*task.priors, prior} if is_tagged else {*task.priors} - {prior}
            priors = tuple(one for one in PRIORS if one in tags)
            if entry.id:
                arc_tasks.save_task(editor, entry.id, replace(task, priors=priors))


def add_variants(
    editor: Editor, set_name: str, originals: Sequence[Task], variants: Sequence[Task]
) -> int:
    """Beside their originals, which are first copied to a new set if they are built in.

    Returns that set.
    """
    with editor.step("Make variants"):
        if set_name in BUILT_IN:
            title = originals[0].name if len(originals) == 1 else set_name
            return stimuli.add_task_set(editor, f"{title} with variants", [*originals, *variants])
        there = arc_tasks.load_tasks(editor.project, set_name)
        made = {(task.original, task.pairs) for task in there}
        new = [task for task in variants if (task.original, task.pairs) not in made]
        if not new:
            raise PuzzleboxError("The set has these variants already. Try another seed.")
        set_id = own_set(editor, set_name)
        arc_tasks.add_tasks(editor, set_id, _numbered_on(new, {task.name for task in there}))
    return set_id


def _numbered_on(variants: Sequence[Task], taken: set[str]) -> Iterator[Task]:
    """After those that an original has already."""
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for task in variants:
        names = (f"{task.original}, variant {number}" for number in numbers[task.original])
        yield replace(task, name=next(name for name in names if name not in taken))


def outdated_variants(
    project: Project, entries: Sequence[TaskEntry], known: Iterable[Task] = ()
) -> list[TaskEntry]:
    """Among a set's entries. Given `known` originals, only theirs."""
    by_name = {entry.name: entry for entry in entries}
    originals = {task.name: task for task in known}
    if not originals:
        named = {entry.original for entry in entries} & by_name.keys()
        originals = {name: arc_tasks.load_task(project, by_name[name]) for name in named}

    def is_old(entry: TaskEntry) -> bool:
        original = originals[entry.original]
        if entry.made_from:  # which saves reading its grids
            return entry.made_from != original.digest
        return is_outdated(arc_tasks.load_task(project, entry), original)

    return [entry for entry in entries if entry.original in originals and is_old(entry)]


def make_again(editor: Editor, variants: Sequence[TaskEntry]) -> None:
    """These are all of one set."""
    project = editor.project
    entries = {entry.name: entry for entry in arc_tasks.task_entries(project, variants[0].set_name)}
    with editor.step("Make variants again"):
        for entry, variant in zip(variants, _load(project, variants), strict=True):
            original = arc_tasks.load_task(project, entries[entry.original])
            arc_tasks.save_task(editor, entry.id or 0, made_again(variant, original))
