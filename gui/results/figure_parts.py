"""The pages of the export dialog that say what a figure is made of, and how it is worded."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from puzzlebox.core.analysis import views
from puzzlebox.core.figures.recipe import Part
from puzzlebox.core.project import stimuli
from puzzlebox.gui.layouts import STRETCH, clear, column, row, scrolled
from puzzlebox.gui.sidebar import Entry, Sidebar, section
from puzzlebox.gui.study import Study
from puzzlebox.gui.tables import TextTable
from puzzlebox.gui.widgets import (
    Action,
    Choice,
    Dialog,
    button,
    icon_button,
    label,
    menu_button,
    named,
)


def part_name(part: Part) -> str:
    if not part.view:
        return f"ARC task {part.task}"
    view = views.VIEWS[part.view]
    return f"{view.group}: {view.title}"


class PartsPage(QWidget):
    def __init__(
        self, study: Study, on_offer: Sequence[Part], change: Callable[[list[Part]], None]
    ) -> None:
        super().__init__()
        self.study, self._change = study, change
        self.parts: list[Part] = []
        self.list = TextTable("Parts of the figure")
        entries: dict[str, Action] = {
            part_name(part): partial(self._add, part) for part in on_offer
        }
        entries["An ARC task…"] = lambda: TaskPicker(self, study, self._add).open()
        self._remove = icon_button("Remove", "trash-can-outline", self._delete)
        moving = (
            icon_button(f"Move {name}", f"arrow-{name}", partial(self._move, step))
            for name, step in (("up", -1), ("down", 1))
        )
        about = (
            "Charts are added for the runs that are ticked. To add one of other runs, keep the "
            "figure, tick those, and open it again."
        )
        tools = row(
            menu_button("Add a panel", entries, "plus"), STRETCH, *moving, self._remove, spacing=0
        )
        self._conditions = Sidebar("Conditions of the selected part")
        self._conditions.toggled.connect(self._toggle_condition)
        self.list.selectionModel().currentRowChanged.connect(self._show_conditions)
        self.setLayout(
            column(tools, (self.list, 1), (self._conditions, 1), label(about, "help", True))
        )

    def show_parts(self, parts: Sequence[Part]) -> None:
        self.parts = list(parts)
        self.list.show_rows(
            ["Part", "Runs"], [(part_name(p), ", ".join(map(str, p.runs))) for p in parts]
        )
        self.list.selectRow(max(self.list.current_row, 0))
        self._remove.setEnabled(len(parts) > 1)
        self._show_conditions()

    def _conditions_of(self, part: Part) -> dict[str, bool]:
        """Each condition of its runs -> whether it is drawn."""
        names = (name for run in self.study.runs if run.id in part.runs for name in run.plan)
        return {name: not part.conditions or name in part.conditions for name in names}

    def _show_conditions(self) -> None:
        drawn = self._conditions_of(self.parts[max(self.list.current_row, 0)])
        entries = [Entry(name, name, ticked=ticked) for name, ticked in drawn.items()]
        self._conditions.show_entries(section("Conditions of the selected part", entries))
        self._conditions.setVisible(len(drawn) > 1)

    def _toggle_condition(self, toggled: str) -> None:
        at = self.list.current_row
        drawn = self._conditions_of(self.parts[at])
        if wanted := [name for name, ticked in drawn.items() if ticked != (name == toggled)]:
            self.parts[at] = self.parts[at].changed(
                conditions=wanted if len(wanted) < len(drawn) else ()
            )
            self._change(self.parts)

    def _add(self, part: Part) -> None:
        """With the conditions of the selected part, if it is of the same runs."""
        selected = self.parts[self.list.current_row]
        conditions = selected.conditions if selected.runs == part.runs else ()
        self._change([*self.parts, part.changed(conditions=conditions)])
        self.list.selectRow(len(self.parts) - 1)

    def _delete(self) -> None:
        del self.parts[self.list.current_row]
        self._change(self.parts)

    def _move(self, step: int) -> None:
        at = self.list.current_row
        if 0 <= at + step < len(self.parts):
            self.parts.insert(at + step, self.parts.pop(at))
            self._change(self.parts)
            self.list.selectRow(at + step)


class TaskPicker(Dialog):
    def __init__(self, parent: QWidget, study: Study, add: Callable[[Part], None]) -> None:
        super().__init__(parent, "Add an ARC task", 420)
        self.study, self._add = study, add
        self.set = Choice("Set", {name: name for name in stimuli.set_names(study.project, "arc")})
        self.task = Choice("Task")
        self.set.on_change(self._list_tasks)
        self.add = button("Add", self._accept, role="primary")
        self.lay_out(label("Set"), self.set, label("Task"), self.task, buttons=[self.add])
        self._list_tasks()

    def _list_tasks(self) -> None:
        self.task.offer(
            {e.name: e.name for e in stimuli.task_entries(self.study.project, self.set.value)}
        )
        self.add.setEnabled(self.task.count() > 0)

    def _accept(self) -> None:
        self._add(Part(task_set=self.set.value, task=self.task.value))
        self.accept()


class WordingPage(QWidget):
    def __init__(self, change: Callable[[str, str], None]) -> None:
        super().__init__()
        self._change, self._stack = change, column(spacing=4)
        self.boxes: dict[str, QLineEdit] = {}
        about = label(
            "Type over any title or label. The marks “simulated” and “pilot” stay.", "help", True
        )
        self.setLayout(column(about, (scrolled(column(self._stack, STRETCH)), 1)))

    def show_texts(self, texts: Sequence[str], wording: Mapping[str, str]) -> None:
        if list(texts) == list(self.boxes):
            return
        clear(self._stack)
        self.boxes = {
            text: named(QLineEdit(wording.get(text, text), placeholderText=text), text)
            for text in texts
        }
        for text, box in self.boxes.items():
            box.setCursorPosition(0)
            box.editingFinished.connect(partial(self._edited, text))
            self._stack.addWidget(box)

    def _edited(self, text: str) -> None:
        if text in self.boxes:
            self._change(text, self.boxes[text].text())
