"""The chart builder's boxes."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore import factors
from puzzlebox.core.analysis.explore.spec import MARKS, ChartSpec
from puzzlebox.core.trials.variables import Variable, VariableKind
from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import Item, clear, column, holder, row
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import (
    Choice,
    button,
    fill_menu,
    label,
    menu_button,
    plain_tip,
    spin_box,
)
from puzzlebox.gui.results.analysis import Building
from puzzlebox.gui.results.filter_dialog import FilterDialog
from puzzlebox.models.base.units import some_text

FACTOR_BOXES = {"x": "X", "colour": "Colour", "rows": "Rows", "columns": "Columns"}
UNITS = {"": "Automatic", "session": "Session", "item": "Item"}
TIPS = {
    "rows": "A row of panels for each level.",
    "columns": "A column of panels for each level.",
    "unit": "What gets one score, and so what the result generalises over.",
}


def _labels(variables: Sequence[Variable]) -> dict[str, str]:
    """Two that share a label are told apart by their columns' names."""
    labels = [variable.label for variable in variables]
    return {
        one.name: one.label if labels.count(one.label) == 1 else f"{one.label} ({one.name})"
        for one in variables
    }


class ChartBoxes(QWidget):
    changed = Signal(object)  # the new ChartSpec

    def __init__(self, *beside_filters: Item, is_narrow: bool = False) -> None:
        super().__init__()
        self.spec = ChartSpec()
        self._cells: Sequence[Cell] = ()
        self._filters_shown: object = None
        self.boxes = {
            "measure": Choice("Measure"),
            **{name: Choice(title) for name, title in FACTOR_BOXES.items()},
            "unit": Choice("Unit", UNITS),
            "mark": Choice("Marks", {mark: mark.capitalize() for mark in MARKS}),
        }
        for name, box in self.boxes.items():
            box.setMinimumContentsLength(4)
            box.on_change(partial(self._choose, name))
        self._bin = spin_box("Bin", 0, 100_000, "Bins of ")
        self._bin.setSpecialValueText("Automatic bins")
        self._bin.valueChanged.connect(lambda size: self._change(bin=size))
        self._add = menu_button("Filter", {}, "filter-outline")
        self._filters = Flow(across=4)
        widths = {"measure": 8, "x": 7, "unit": 5, "mark": 4}
        captioned = [
            (column(label(box.accessibleName(), "help"), box, spacing=2), widths.get(name, 5))
            for name, box in self.boxes.items()
        ]
        if is_narrow:
            measure, *others = (box for box, _ in captioned)
            pairs = (row(*((box, 1) for box in others[n : n + 2])) for n in (0, 2, 4))
            self.setLayout(
                column(measure, *pairs, row(self._add, self._bin), holder(self._filters))
            )
            return
        self.setLayout(
            column(
                row(*captioned),
                row(self._add, (holder(self._filters), 1), self._bin, *beside_filters),
            )
        )

    def show_building(self, building: Building, cells: Sequence[Cell]) -> None:
        spec = self.spec = building.spec
        self._cells = cells
        labels = _labels(building.factors)
        others = [name for name in (*spec.by, *spec.where) if name not in labels]
        labels |= {name: factors.variable_of(cells, name).label for name in others}
        drawn = building.dataset.factors if building.dataset else ()
        title = building.dataset.measure.title if building.dataset else spec.measure
        self.boxes["measure"].offer(
            {**building.measures, spec.measure: building.measures.get(spec.measure, title)}
        )
        for name in FACTOR_BOXES:
            self.boxes[name].offer({"": "None", **labels})
        for name, box in self.boxes.items():
            box.select(getattr(spec, name))
            box.setToolTip(plain_tip(f"{box.currentText()}\n{TIPS.get(name, '')}".strip()))
        x = next((one for one in drawn if one.name == spec.x), None)
        self._bin.setVisible(bool(spec.bin or (x and x.variable.kind is VariableKind.NUMBER)))
        with QSignalBlocker(self._bin):
            self._bin.setValue(spec.bin)
        if (shown := (labels, spec.where)) != self._filters_shown:
            self._filters_shown = shown
            fill_menu(
                self._add.menu(),
                {text: partial(self._filter, name) for name, text in labels.items()},
            )
            self._show_filters(labels)

    def _show_filters(self, labels: Mapping[str, str]) -> None:
        clear(self._filters)
        for name, entries in self.spec.where.items():
            levels = some_text([entry.replace("..", " to ")[:24] for entry in entries], 3)
            chip = button(
                f"{labels.get(name, name)}: {levels}", partial(self._filter, name), role="chip"
            )
            chip.setToolTip("Change or remove this filter")
            self._filters.addWidget(chip)

    def _choose(self, name: str) -> None:
        self._change(**{name: self.boxes[name].value}, **({"bin": 0} if name == "x" else {}))

    def _change(self, **boxes: Any) -> None:
        self.spec = self.spec.changed(**boxes)
        self.changed.emit(self.spec)

    def _set_filter(self, name: str, entries: Sequence[str]) -> None:
        where = {**self.spec.where, name: entries}
        self._change(where={one: kept for one, kept in where.items() if kept})

    def _filter(self, name: str) -> None:
        cells = self._cells
        values = with_progress(self, "Finding the levels", lambda _: factors.values_of(cells, name))
        dialog = FilterDialog(
            self, factors.variable_of(cells, name), values, self.spec.where.get(name, ())
        )
        dialog.accepted.connect(lambda: self._set_filter(name, dialog.entries))
        dialog.open()
