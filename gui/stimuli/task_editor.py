"""One ARC task: its pairs, the grid editor, and the text that a model will read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from puzzlebox.core.project import arc_tasks, task_sets
from puzzlebox.core.project.arc_tasks import TaskEntry
from puzzlebox.core.stimuli.arc import files, task_edits
from puzzlebox.core.stimuli.arc.library import numbered
from puzzlebox.core.stimuli.arc.task import PRIORS, Task
from puzzlebox.core.stimuli.arc.task_edits import Side
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.forms.fields import TextBox
from puzzlebox.gui.common.layouts import STRETCH, card, column, holder, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import (
    Action,
    Name,
    Notice,
    button,
    icon_button,
    label,
    more_button,
)
from puzzlebox.gui.stimuli.all_pairs import AllPairs
from puzzlebox.gui.stimuli.grid_editor import GridEditor
from puzzlebox.gui.stimuli.outdated_notice import OutdatedNotice
from puzzlebox.gui.stimuli.reading_panel import ReadingPanel
from puzzlebox.gui.stimuli.thumbnails import Thumbnails
from puzzlebox.gui.stimuli.variants_dialog import VariantsDialog


class TaskEditor(QWidget):
    moved = Signal(object)  # what the tab should show next: a copy of this task, or a set

    def __init__(self, study: Study, back: Action) -> None:
        super().__init__()
        self.study = study
        self.entry, self.task, self.index = TaskEntry(None, "", ""), task_edits.new_task(), 0
        self.name, self._origin = Name(partial(self._change, "Rename", "name")), label(role="help")
        self.back = icon_button("Back to the set", "arrow-left", back)
        self.variants = button("Make variants…", self._make_variants, "content-duplicate")
        self.edit_copy = button("Edit a copy", self._duplicate, "pencil-outline", "primary")
        self.outdated = OutdatedNotice(study, is_narrow=True)
        self.more = more_button(
            "More actions",
            {"Duplicate": self._duplicate, "Export…": self._export, "Delete…": self._delete},
        )
        self.strip = Thumbnails("Pairs", QSize(104, 74), lambda index: self.task.pairs[index])
        self.strip.setFixedHeight(86)
        self.strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.strip.selectionModel().currentRowChanged.connect(guarded(self._choose_pair))
        self.grids = GridEditor(lambda *edit: self._draw(self.index, *edit), study.undo, study.redo)
        self.all_pairs = AllPairs(self.grids, self._draw)
        self.all_pairs.entered.connect(self._enter_pair)
        self.grids.pages.addWidget(self.all_pairs)
        self.shows_all = QCheckBox("All pairs")
        self.shows_all.toggled.connect(guarded(lambda: self._go_to(self.index)))
        self._pair_edits: list[QWidget] = []
        self.problems = Notice("warning")
        self.problems.setMinimumHeight(38)
        use = button("Make an experiment", self._make_experiment)
        use.setToolTip("One that runs this task and its variants")
        heading = row(
            self.back, (self.name, 1), self._origin, self.edit_copy, use, self.variants, self.more
        )
        middle = row((card(self.grids, margin=SPACE), 1), self._side_panel())
        top = holder(column(heading, row((self.strip, 1), self._pair_buttons())))
        # So that a notice below cannot squeeze it, and move the grid from under the pen.
        top.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setLayout(column(top, (middle, 1), margin=12))

    def _pair_buttons(self) -> Any:
        def edit(name: str, change: Callable[[Task], tuple[Task, int]]) -> Action:
            return partial(self._rearrange, name, change)

        adding = [
            button(
                f"{kind} pair",
                edit("Add pair", partial(task_edits.add_pair, test=kind == "Test")),
                "plus",
                "quiet",
            )
            for kind in ("Training", "Test")
        ]
        changing = [
            icon_button(
                "Move the pair earlier",
                "arrow-left",
                edit("Move pair", lambda t: task_edits.move_pair(t, self.index, -1)),
            ),
            icon_button(
                "Move the pair later",
                "arrow-right",
                edit("Move pair", lambda t: task_edits.move_pair(t, self.index, 1)),
            ),
            icon_button(
                "Duplicate the pair",
                "content-duplicate",
                edit("Duplicate pair", lambda t: task_edits.duplicate_pair(t, self.index)),
            ),
            icon_button(
                "Delete the pair",
                "trash-can-outline",
                edit("Delete pair", lambda t: task_edits.delete_pair(t, self.index)),
            ),
        ]
        self._pair_edits = [*adding, *changing]
        return column(
            row(*adding, spacing=0),
            row(self.shows_all, STRETCH, *changing, spacing=0),
            STRETCH,
            spacing=4,
        )

    def _side_panel(self) -> QWidget:
        self.reading, self.notes = ReadingPanel(), TextBox("Notes", 2)
        self.notes.setPlaceholderText("Notes: the rule, in your words")
        self.notes.settled.connect(
            guarded(lambda: self._change("Edit notes", "notes", self.notes.toPlainText()))
        )
        self.priors = {prior: QCheckBox(prior.capitalize()) for prior in PRIORS}
        for box in self.priors.values():
            box.clicked.connect(guarded(self._tag))
        objectness, goals, counting, geometry = self.priors.values()
        panel = card(
            (self.reading, 1),
            self.problems,
            self.outdated,
            label("Core knowledge", "heading"),
            row(column(objectness, counting, spacing=0), column(goals, geometry, spacing=0)),
            self.notes,
            margin=SPACE,
        )
        panel.setFixedWidth(272)
        return panel

    def show_task(self, entry: TaskEntry) -> None:
        task = arc_tasks.load_task(self.study.project, entry)
        if entry.id is None or entry.id != self.entry.id:
            self.index = (
                self.index if (entry.id, entry.name) == (self.entry.id, self.entry.name) else 0
            )
        elif task != self.task:  # an undo, which should be seen
            both = zip(task.pairs, self.task.pairs, strict=False)
            self.index = next((n for n, (new, old) in enumerate(both) if new != old), self.index)
        self.entry, self.task, self.index = entry, task, min(self.index, len(task.pairs) - 1)
        self.name.show_name(task.name)
        self._show_origin()
        self.strip.show_captions([task.pair_name(n) for n in range(len(task.pairs))])
        self.notes.show_text(task.notes)
        for prior, box in self.priors.items():
            box.setChecked(prior in task.priors)
        self.problems.say(*task.problems())
        self.more.menu().actions()[-1].setEnabled(entry.id is not None)
        self.grids.buttons["Undo"].setEnabled(bool(self.study.editor.done))
        self.grids.buttons["Redo"].setEnabled(bool(self.study.editor.undone))
        self._show_pair()

    def _show_origin(self) -> None:
        entry, task, project = self.entry, self.task, self.study.project
        if task.original:
            self._origin.setText(f"Variant of {task.original[:20]}: {task.change}"[:60])
        else:
            number = numbered(entry.set_name, task.name).removesuffix(task.name)
            in_paper = f", {number}in the paper" if number else ""
            self._origin.setText("" if entry.id else f"Built in{in_paper}")
        self.variants.setEnabled(not task.original)
        entries = arc_tasks.task_entries(project, entry.set_name) if entry.id else []
        originals = [task]
        if task.original:
            originals = [
                arc_tasks.load_task(project, one) for one in entries if one.name == task.original
            ]
        self.outdated.show_variants(
            task_sets.outdated_variants(project, entries, originals) if originals else ()
        )

    def _lock(self, is_locked: bool) -> None:
        """A built-in task can be looked at and copied from, but not changed."""
        self.edit_copy.setVisible(is_locked)
        self.name.setReadOnly(is_locked)
        self.grids.lock(is_locked)
        for one in (*self._pair_edits, *self.priors.values(), self.notes):
            one.setEnabled(not is_locked)

    def _show_pair(self) -> None:
        self.strip.select(self.index)
        if self.shows_all.isChecked():
            self.all_pairs.show_task(self.task)
            if not self.all_pairs.pairs[self.index].isAncestorOf(self.grids.canvas):
                self.all_pairs.go_to(self.index)
        else:
            output = task_edits.output_to_draw_on(self.task, self.index)
            self.grids.pair.show_pair(self.task.pairs[self.index], output)
        self._lock(self.entry.id is None)
        self.reading.show_task(self.task, self.index)

    def _enter_pair(self, index: int) -> None:
        if index != self.index and index < len(self.task.pairs):
            self.index = index
            self.strip.select(index)
            self.reading.show_task(self.task, index)

    def _go_to(self, index: int, with_focus: bool = True) -> None:
        """With the focus on a grid, the keys go on choosing colours."""
        self.grids.put_down()
        self.index = index
        self.grids.pages.setCurrentIndex(self.shows_all.isChecked())
        self._show_pair()
        if self.shows_all.isChecked():
            self.all_pairs.go_to(index)
        elif not self.grids.pair.isAncestorOf(self.grids.canvas):
            self.grids.activate(self.grids.input.canvas)
        if with_focus:
            self.grids.canvas.setFocus()

    def _choose_pair(self) -> None:
        self._go_to(max(self.strip.currentIndex().row(), 0), with_focus=self.strip.underMouse())

    def _save(self, task: Task, label: str) -> None:
        if task == self.task or self.entry.id is None:
            return
        before, self.task = self.task, task
        try:
            arc_tasks.save_task(self.study.editor, self.entry.id, task, label)
        except Exception:
            self.task = before
            self._show_pair()
            raise

    def _draw(self, index: int, side: Side, grid: Grid, label: str) -> None:
        self._save(task_edits.with_grid(self.task, index, side, grid), label)

    def _change(self, label: str, field: str, value: Any) -> None:
        self._save(replace(self.task, **{field: value}), label)

    def _tag(self) -> None:
        self._change("Tag", "priors", tuple(p for p, box in self.priors.items() if box.isChecked()))

    def _rearrange(self, label: str, change: Callable[[Task], tuple[Task, int]]) -> None:
        self.grids.put_down()
        task, index = change(self.task)
        self._save(task, label)
        self._go_to(index)

    def _make_variants(self) -> None:
        self.grids.put_down()
        VariantsDialog(
            self,
            self.study,
            self.entry.set_name,
            [self.task],
            lambda set_id: self.moved.emit(("stimulus_sets", set_id)),
        ).open()

    def _make_experiment(self) -> None:
        self.grids.put_down()
        entries = arc_tasks.task_entries(self.study.project, self.entry.set_name)
        names = [one.name for one in entries if self.task.name in (one.name, one.original)]
        self.study.experiment_on(
            "arc", self.entry.set_name, names if len(names) < len(entries) else ()
        )

    def _duplicate(self) -> None:
        self.grids.put_down()
        task_id = task_sets.duplicate(self.study.editor, self.entry.set_name, self.task)
        self.moved.emit(("arc_tasks", task_id))

    def _export(self) -> None:
        if path := dialogs.save_file(
            self, "Export the task", self.task.name, {".json": "ARC task"}
        ):
            files.write_task(self.task, path)
            self.study.saved.emit(path)

    def _delete(self) -> None:
        if self.entry.id and dialogs.ask(self, f"Delete the task “{self.task.name}”?", "Delete"):
            arc_tasks.delete_task(self.study.editor, self.entry.id)
