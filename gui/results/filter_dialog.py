"""Choose the levels of a variable that a chart is to keep."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from puzzlebox.core.analysis.explore import factors
from puzzlebox.core.trials.variables import Variable, VariableKind
from puzzlebox.gui.common.tick_list import TickList
from puzzlebox.gui.common.widgets import Dialog, button, captioned, label, named
from puzzlebox.models.base.errors import PuzzleboxError


class FilterDialog(Dialog):
    """Once accepted, `entries` are the filter's, or none if there is to be no filter."""

    def __init__(
        self, parent: QWidget, variable: Variable, values: Sequence[Any], entries: Sequence[str]
    ) -> None:
        super().__init__(parent, f"Filter by {variable.label}", 420)
        self.entries = tuple(entries)
        self._values = values
        kept = [one for entry in entries for one in factors.matching(variable, values, entry)]
        self._levels: TickList | None = None
        buttons = [button("Remove the filter", self._remove)] if entries else []
        buttons.append(button("Filter", self._apply, role="primary"))
        if variable.kind is VariableKind.NUMBER and len(values) > factors.MOST_UNBINNED:
            ends = {"From": min(kept or values), "To": max(kept or values)}
            self._ends = [self._number_box(name, value) for name, value in ends.items()]
            self.lay_out(
                label("Keep the trials in this range."), captioned(*self._ends), buttons=buttons
            )
            return
        labels = {value: factors.level_label(variable, value) for value in values}
        self._levels = TickList("Levels", labels, kept)
        self.lay_out(label("Tick the levels to keep."), (self._levels, 1), buttons=buttons)

    def _number_box(self, name: str, value: float) -> QDoubleSpinBox:
        box = named(QDoubleSpinBox(), name)
        box.setDecimals(0 if all(float(one).is_integer() for one in self._values) else 6)
        box.setRange(self._values[0], self._values[-1])
        box.setValue(value)
        return box

    def _remove(self) -> None:
        self.entries = ()
        self.accept()

    def _apply(self) -> None:
        if self._levels is None:
            self.entries = ("{:.12g}..{:.12g}".format(*sorted(box.value() for box in self._ends)),)
        elif not (ticked := self._levels.ticked):
            raise PuzzleboxError("Tick at least one level to keep.")
        else:
            self.entries = tuple(map(factors.level_text, ticked))
        self.accept()
