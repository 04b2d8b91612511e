"""The page of the export dialog that says what a figure is made of."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from puzzlebox.core.charts import views
from puzzlebox.core.project import stimuli
from puzzlebox.core.publish.figures.recipe import Part
from puzzlebox.gui.common.layouts import STRETCH, column, row
from puzzlebox.gui.common.sidebar import Sidebar, SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.widgets import (
    Action,
    Choice,
    Dialog,
    button,
    icon_button,
    label,
    menu_button,
)


def part_name(part: Part) -> str:
    if not part.view:
        return f"ARC task {part.task}"
    if spec := part.chart:
        return (
            f"Built: {spec.measure or 'main measure'} by {', '.join(spec.by) or 'nothing'}".replace(
                "_", " "
            )
        )
    view = views.VIEWS[part.view]
    return f"{view.group}: {view.title}"


class PartsPage(QWidget):
    def __init__(
        self, study: Study, on_offer: Sequence[Part], change: Callable[[list[Part]], None]
    ) -> None:
        super().__init__()
        self.study, self._change = study, change
        self.parts: list[Part] = []
        self._ticked = on_offer[0].runs if on_offer else ()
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
        self._tick_list = Sidebar("Runs and conditions of the selected chart")
        self._tick_list.toggled.connect(self._toggle)
        self.list.selectionModel().currentRowChanged.connect(self._show_ticks)
        self.setLayout(
            column(tools, (self.list, 2), (self._tick_list, 3), label(about, "help", True))
        )

    def show_parts(self, parts: Sequence[Part]) -> None:
        self.parts = list(parts)
        self.list.show_rows(
            ["Chart", "Runs"], [(part_name(p), ", ".join(map(str, p.runs))) for p in parts]
        )
        self.list.selectRow(max(self.list.current_row, 0))
        self._remove.setEnabled(len(parts) > 1)
        self._show_ticks()

    def _ticks(self, part: Part) -> dict[tuple[str, Any], bool]:
        """("runs", id) or ("conditions", name) -> whether it is drawn."""
        offered = [
            run for run in self.study.runs if part.view and run.id in {*part.runs, *self._ticked}
        ]
        names = (name for run in offered if run.id in part.runs for name in run.plan)
        ticks: dict[tuple[str, Any], bool] = {
            ("runs", run.id): run.id in part.runs for run in offered
        }
        return ticks | {
            ("conditions", n): not part.conditions or n in part.conditions for n in names
        }

    def _show_ticks(self) -> None:
        ticks, entries = self._ticks(self.parts[max(self.list.current_row, 0)]), []
        labels = {("runs", run.id): f"{run.id}. {run.label}" for run in self.study.runs}
        for kind in ("runs", "conditions"):
            listed = [
                SidebarItem(k, labels.get(k, k[1]), ticked=on)
                for k, on in ticks.items()
                if k[0] == kind
            ]
            entries += section(f"Its {kind}", listed) if listed[1:] else []
        self._tick_list.show_entries(entries)

    def _toggle(self, toggled: tuple[str, Any]) -> None:
        at, kind = self.list.current_row, toggled[0]
        ticks = {
            key: on != (key == toggled)
            for key, on in self._ticks(self.parts[at]).items()
            if key[0] == kind
        }
        wanted = [key[1] for key, on in ticks.items() if on]
        every_condition = kind == "conditions" and all(ticks.values())  # any added later too
        part = self.parts[at].changed(**{kind: () if every_condition else wanted})
        if wanted and any(on for key, on in self._ticks(part).items() if key[0] == "conditions"):
            self.parts[at] = part
            self._change(self.parts)

    def _add(self, part: Part) -> None:
        """Of the same runs and conditions as the selected chart, unless that is of other runs."""
        selected = self.parts[self.list.current_row]
        if part.view and selected.view and set(selected.runs) <= set(part.runs):
            part = part.changed(runs=selected.runs, conditions=selected.conditions)
        self._change([*self.parts, part])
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
