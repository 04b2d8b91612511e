"""What can be done to several tasks of a set at once."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from puzzlebox.core.project import stimuli, task_sets
from puzzlebox.core.project.arc_tasks import TaskEntry
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.stimuli.arc.task import PRIORS
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import fill_menu
from puzzlebox.models.base.units import count_text

NEW_SET = "A new set…"


class TaskMenu(QMenu):
    def __init__(
        self, page: QWidget, study: Study, chosen: Callable[[], Sequence[TaskEntry]]
    ) -> None:
        super().__init__(page)
        self._page, self._study, self._chosen = page, study, chosen
        self._adding, self._moving = self.addMenu("Add to"), self.addMenu("Move to")
        self._tagging = self.addMenu("Tag")
        self._removing = self.addAction("Remove from this set…")
        self._removing.triggered.connect(guarded(self.remove))
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        entries = self._chosen()
        are_own = bool(entries) and entries[0].id is not None
        here = entries[0].set_name if entries else ""
        sets = {
            name: n for n, name in stimuli.task_sets(self._study.project).items() if name != here
        }
        for menu, moving in ((self._adding, False), (self._moving, True)):
            targets = {**sets, NEW_SET: None}
            fill_menu(menu, {name: partial(self._send, n, moving) for name, n in targets.items()})
        self._tagging.clear()
        for prior in PRIORS:
            has_it = all(prior in entry.priors for entry in entries)
            action = self._tagging.addAction(prior.capitalize())
            action.setCheckable(True)
            action.setChecked(has_it)
            action.triggered.connect(guarded(partial(self._tag, prior, not has_it)))
        self._adding.setEnabled(bool(entries))
        for one in (self._moving, self._tagging, self._removing):
            one.setEnabled(are_own)

    def _send(self, set_id: int | None, moving: bool) -> None:
        entries = self._chosen()
        name = "" if set_id else dialogs.ask_text(self._page, "A new set", "Name", "New set")
        if not set_id and not name:
            return

        def send(editor: Editor) -> int:
            target = set_id or stimuli.add_task_set(editor, name or "")
            (task_sets.move_tasks if moving else task_sets.copy_tasks)(editor, entries, target)
            return target

        target = self._study.edit_slowly(self._page, "Move tasks" if moving else "Add tasks", send)
        where = stimuli.set_name(self._study.project, target)
        self._study.copied.emit(f"“{where}” now has {count_text(len(entries), 'task')} from here.")

    def _tag(self, prior: str, is_tagged: bool) -> None:
        tag = partial(task_sets.tag_tasks, entries=self._chosen(), prior=prior, is_tagged=is_tagged)
        self._study.edit_slowly(self._page, "Tag", tag)

    def remove(self) -> None:
        entries = [entry for entry in self._chosen() if entry.id]
        question = f"Remove {count_text(len(entries), 'task')} from this set?"
        if entries and dialogs.ask(self._page, question, "Remove"):
            remove = partial(task_sets.remove_tasks, entries=entries)
            self._study.edit_slowly(self._page, "Remove tasks", remove)
