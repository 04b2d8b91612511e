"""One ARC task: its pairs, the grid editor, and the text that a model will read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from puzzlebox.core.paradigms.arc.paradigm import Arc, write_task
from puzzlebox.core.project import stimuli, task_sets
from puzzlebox.core.project.stimuli import TaskEntry
from puzzlebox.core.stimuli.arc import files, task_edits
from puzzlebox.core.stimuli.arc.task import PRIORS, Task
from puzzlebox.core.stimuli.arc.task_edits import Side
from puzzlebox.core.trials.grids.encodings import ENCODINGS
from puzzlebox.core.trials.grids.grid import Grid
from puzzlebox.gui.common import dialogs, theme
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.forms.fields import TextBox
from puzzlebox.gui.common.layouts import STRETCH, card, column, row
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import (
    Action,
    Choice,
    Name,
    Notice,
    button,
    icon_button,
    label,
    more_button,
    named,
)
from puzzlebox.gui.stimuli.grid_editor import GridEditor
from puzzlebox.gui.stimuli.thumbnails import Thumbnails
from puzzlebox.models.protocol.tokens import rough_tokens


class TaskEditor(QWidget):
    moved = Signal(object)  # what the tab should show next: a copy of this task, or a set

    def __init__(self, study: Study, back: Action) -> None:
        super().__init__()
        self.study = study
        self.entry, self.task, self.index = TaskEntry(None, "", ""), task_edits.new_task(), 0
        self.name, self._origin = Name(partial(self._change, "Rename", "name")), label(role="help")
        self.back = icon_button("Back to the set", "arrow-left", back)
        self.controls = button("Make control copies", self._make_controls, "content-duplicate")
        self.controls.setToolTip(
            "Copies with the colours permuted, rotated, mirrored and transposed"
        )
        self.more = more_button(
            "More actions",
            {"Duplicate": self._duplicate, "Export…": self._export, "Delete…": self._delete},
        )
        self.strip = Thumbnails("Pairs", QSize(104, 74), lambda index: self.task.pairs[index])
        self.strip.setFixedHeight(86)
        self.strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.strip.selectionModel().currentRowChanged.connect(guarded(self._choose_pair))
        self.grids = GridEditor(self._draw, study.undo, study.redo)
        self.problems = Notice("warning")
        self.problems.setMinimumHeight(38)
        use = button("Make an experiment", lambda: study.experiment_on("arc", self.entry.set_name))
        use.setToolTip("One that runs this task with the rest of its set")
        heading = row(self.back, (self.name, 1), self._origin, use, self.controls, self.more)
        middle = row((card(self.grids, margin=SPACE), 1), self._side_panel())
        self.setLayout(
            column(heading, row((self.strip, 1), self._pair_buttons()), (middle, 1), margin=12)
        )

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
        return column(
            row(*adding, spacing=0), row(STRETCH, *changing, spacing=0), STRETCH, spacing=4
        )

    def _side_panel(self) -> QWidget:
        self.encoding = Choice("Encoding", {name: e.title for name, e in ENCODINGS.items()})
        self.encoding.on_change(self._show_text)
        self.text = named(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), "What the model will read"
        )
        self.text.setFont(theme.fixed_font())
        self.length, self.notes = label(role="help", wrap=True), TextBox("Notes", 2)
        self.notes.setPlaceholderText("Notes: the rule, in your words")
        self.notes.settled.connect(
            guarded(lambda: self._change("Edit notes", "notes", self.notes.toPlainText()))
        )
        self.priors = {prior: QCheckBox(prior.capitalize()) for prior in PRIORS}
        for box in self.priors.values():
            box.clicked.connect(guarded(self._tag))
        objectness, goals, counting, geometry = self.priors.values()
        panel = card(
            label("What the model will read", "heading"),
            self.encoding,
            (self.text, 1),
            self.length,
            self.problems,
            label("Priors", "heading"),
            row(column(objectness, counting, spacing=0), column(goals, geometry, spacing=0)),
            self.notes,
            margin=SPACE,
        )
        panel.setFixedWidth(272)
        return panel

    def show_task(self, entry: TaskEntry) -> None:
        task = stimuli.load_task(self.study.project, entry)
        if entry.id is None or entry.id != self.entry.id:
            self.index = (
                self.index if (entry.id, entry.name) == (self.entry.id, self.entry.name) else 0
            )
        elif task != self.task:  # an undo, which should be seen
            both = zip(task.pairs, self.task.pairs, strict=False)
            self.index = next((n for n, (new, old) in enumerate(both) if new != old), self.index)
        self.entry, self.task, self.index = entry, task, min(self.index, len(task.pairs) - 1)
        self.name.show_name(task.name)
        copy_of = (
            f"{task.change.capitalize()} copy of {task.original[:30]}" if task.original else ""
        )
        self._origin.setText(
            copy_of if entry.id else "Built in: an edit goes to a copy in My tasks"
        )
        self.strip.show_captions([task.pair_name(n) for n in range(len(task.pairs))])
        self.notes.show_text(task.notes)
        for prior, box in self.priors.items():
            box.setChecked(prior in task.priors)
        self.problems.say(*task.problems())
        self.more.menu().actions()[-1].setEnabled(entry.id is not None)
        self.grids.buttons["Undo"].setEnabled(bool(self.study.editor.done))
        self.grids.buttons["Redo"].setEnabled(bool(self.study.editor.undone))
        self._show_pair()

    def _show_pair(self) -> None:
        self.strip.select(self.index)
        self.grids.show_pair(self.task.pairs[self.index])
        self._show_text()

    def _show_text(self) -> None:
        settings = Arc(encoding=self.encoding.value)
        test = self.task.test[max(self.index - len(self.task.train), 0)]
        text = write_task(settings, self.task, test.input)
        scrolled = self.text.verticalScrollBar().value()
        self.text.setPlainText(text)
        self.text.verticalScrollBar().setValue(scrolled)
        self.length.setText(
            f"{len(text):,} characters, about {rough_tokens(text):,} tokens, after the instructions"
        )

    def _choose_pair(self) -> None:
        index = max(self.strip.currentIndex().row(), 0)
        self.grids.put_down()
        self.index = index
        self._show_pair()
        if self.strip.underMouse():  # so that the keys go on choosing colours
            self.grids.canvas.setFocus()

    def _save(self, task: Task, label: str) -> None:
        if task == self.task:
            return
        before, self.task = self.task, task
        try:
            task_id = task_sets.save_or_copy(self.study.editor, self.entry, task, label)
        except Exception:
            self.task = before
            self._show_pair()
            raise
        if self.entry.id is None:
            self.entry, self.task = replace(self.entry, id=task_id), task
            self.moved.emit(("arc_tasks", task_id))

    def _draw(self, side: Side, grid: Grid, label: str) -> None:
        self._save(task_edits.with_grid(self.task, self.index, side, grid), label)

    def _change(self, label: str, field: str, value: Any) -> None:
        self._save(replace(self.task, **{field: value}), label)

    def _tag(self) -> None:
        self._change("Tag", "priors", tuple(p for p, box in self.priors.items() if box.isChecked()))

    def _rearrange(self, label: str, change: Callable[[Task], tuple[Task, int]]) -> None:
        self.grids.put_down()
        task, index = change(self.task)
        self._save(task, label)
        self.index = index
        self._show_pair()

    def _make_controls(self) -> None:
        self.grids.put_down()
        self.moved.emit(
            (
                "stimulus_sets",
                task_sets.add_control_copies(self.study.editor, self.entry.set_name, self.task),
            )
        )

    def _duplicate(self) -> None:
        editor, copy = self.study.editor, replace(self.task, name=f"{self.task.name} copy")
        with editor.step("Duplicate task"):
            [task_id] = stimuli.add_tasks(
                editor, task_sets.own_set(editor, self.entry.set_name), [copy]
            )
        self.moved.emit(("arc_tasks", task_id))

    def _export(self) -> None:
        if path := dialogs.save_file(
            self, "Export the task", self.task.name, {".json": "ARC task"}
        ):
            files.write_task(self.task, path)
            self.study.saved.emit(path)

    def _delete(self) -> None:
        if self.entry.id and dialogs.ask(self, f"Delete the task “{self.task.name}”?", "Delete"):
            stimuli.delete_task(self.study.editor, self.entry.id)
