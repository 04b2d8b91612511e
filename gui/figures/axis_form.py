"""An axis' label, limits and ticks, and the panel with which it is shared."""

import math
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.publish.figures import scales
from puzzlebox.core.publish.figures.compose import Composition, Part
from puzzlebox.core.publish.figures.recipe import Scale
from puzzlebox.gui.common.layouts import column, holder
from puzzlebox.gui.common.widgets import Choice, captioned, label
from puzzlebox.gui.figures.draft import Draft
from puzzlebox.gui.figures.text_fields import Entry, TextFields
from puzzlebox.models.base.errors import PuzzleboxError

NUMBERS = {"low": "From", "high": "To", "step": "Step"}
OF_GROUPS = "Click a name along it to rename or reorder its groups."


def _number(text: str) -> float | None:
    try:
        value = float(text.replace("−", "-").replace(",", ".")) if text.strip() else None
    except ValueError:
        value = math.nan
    if value is not None and not math.isfinite(value):
        raise PuzzleboxError(
            f"“{text}” is not a number. Leave the box empty to let the data decide."
        )
    return value


def _has_numbers(part: Part, name: str) -> bool:
    return bool(part.chart and not getattr(part.chart.plots[0], name).levels)


class AxisForm(QWidget):
    def __init__(self, draft: Draft, panel: int, name: str) -> None:
        super().__init__()
        self.setAccessibleName(f"The {name} axis")
        self.draft, self.panel, self.name = draft, panel, name
        self._slots = [""]  # of the panel's axes. Limits that were set for another are not shown
        self.labels = TextFields(partial(draft.reword, panel))
        self._shown_scale = Scale()
        self.numbers = {
            field: Entry(title, lambda _: self._edit()) for field, title in NUMBERS.items()
        }
        self.shared = Choice("Share it with")
        self.shared.on_change(lambda: self._save(self._scale.changed(same_as=self.shared.value)))
        self.error, self._advice = (
            label(role="error", wrap=True),
            label(OF_GROUPS, "help", wrap=True),
        )
        self._limits = holder(captioned(*self.numbers.values()))
        self._sharing = holder(captioned(self.shared))
        heading = label(f"The {name} axis", "heading")
        self.setLayout(
            column(
                heading,
                self.labels,
                self._limits,
                self.error,
                self._sharing,
                self._advice,
                spacing=4,
            )
        )
        self.error.hide()

    @property
    def _scale(self) -> Scale:
        scale: Scale = getattr(self.draft.panel(self.panel), self.name)
        return scale if scale.of in self._slots else Scale(of=self._slots[0], same_as=scale.same_as)

    def show_part(self, part: Part, composition: Composition) -> None:
        slots = {
            slot: one
            for slot, one in part.wording.slots.items()
            if slot.partition(" ")[0] == self.name
        }
        self.labels.show_texts(slots, part.panel.texts)
        self._slots = list(slots) or [""]
        has_numbers, scale = _has_numbers(part, self.name), self._scale
        others = {
            one.panel.id: one.name.capitalize()
            for one in composition.parts.values()
            if one is not part and _has_numbers(one, self.name)
        }
        self.shared.offer({0: "No other panel", **others})
        self.shared.select(scale.same_as if scale.same_as in others else 0)
        self._limits.setVisible(has_numbers)
        self._limits.setEnabled(not self.shared.value)
        self._sharing.setVisible(has_numbers and bool(others))
        self._advice.setVisible(not has_numbers)
        if scale != self._shown_scale:  # by Undo or a remedy, which ends any mistake
            self._shown_scale = scale
            self.error.clear()
            self.error.hide()
        for field, entry in self.numbers.items():
            value = getattr(scale, field)
            entry.setPlaceholderText("Auto")
            if not self.error.text():
                entry.show_text("" if value is None else f"{value:.12g}")

    def _save(self, scale: Scale) -> None:
        self.draft.change_panel(self.panel, **{self.name: scale})

    def _edit(self) -> None:
        try:
            typed = {name: _number(entry.text()) for name, entry in self.numbers.items()}
            scales.check(scale := self._scale.changed(**typed))
        except PuzzleboxError as error:
            self.error.setText(str(error))
            self.error.show()
            return
        self.error.clear()
        self.error.hide()
        self._save(scale)
