"""An axis' label, limits and ticks, and the panel with which it is shared."""

import math
import re
from functools import partial

from PySide6.QtWidgets import QWidget

from puzzlebox.core.publish.figures import arranging, scales
from puzzlebox.core.publish.figures.compose import Composition, Part
from puzzlebox.core.publish.figures.recipe import Scale
from puzzlebox.gui.common.layouts import column, holder
from puzzlebox.gui.common.widgets import Choice, captioned, label
from puzzlebox.gui.figures.draft import Draft
from puzzlebox.gui.figures.text_fields import Entry, TextFields
from puzzlebox.models.base.errors import PuzzleboxError

NUMBERS = {"low": "From", "high": "To", "step": "Step"}
THOUSANDS = re.compile(r"[-−]?[1-9]\d{0,2}(,\d{3})+")
OF_GROUPS = "Click a name along it to rename or reorder its groups."


def _number(text: str) -> float | None:
    if THOUSANDS.fullmatch(text.strip()):
        raise PuzzleboxError(f"“{text}” could be thousands or a decimal. Write it without a comma.")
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
        self._owner = panel  # of the limits, which any panel that shares the axis can change
        self._slots: dict[int, list[str]] = {}  # of each panel's axes
        self.labels = TextFields(partial(draft.reword, panel))
        self._shown_scale = Scale()
        self.numbers = {
            field: Entry(title, lambda _: self._edit()) for field, title in NUMBERS.items()
        }
        self.shared = Choice("Share it with")
        self.shared.on_change(self._share)
        self.error = label(role="error", wrap=True)
        self._advice = label(OF_GROUPS, "help", wrap=True)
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

    def _scale_of(self, panel: int) -> Scale:
        """Without any limits that were set for another measure."""
        scale: Scale = getattr(self.draft.panel(panel), self.name)
        slots = self._slots.get(panel) or [""]
        return scale if scale.of in slots else Scale(of=slots[0], same_as=scale.same_as)

    def show_part(self, part: Part, composition: Composition) -> None:
        parts = {n: one for n, one in composition.parts.items() if _has_numbers(one, self.name)}
        self._slots = {n: list(self._texts_of(one)) for n, one in parts.items()}
        self.labels.show_texts(self._texts_of(part), part.panel.texts)
        followed = getattr(part.panel, self.name).same_as
        self._owner = (
            followed if followed in parts and self.draft.recipe.panel(followed) else self.panel
        )
        followers = [
            one.name
            for one in parts.values()
            if getattr(one.panel, self.name).same_as == self.panel
        ]
        others = {
            n: one.name.capitalize()
            for n, one in parts.items()
            if n != self.panel and getattr(one.panel, self.name).same_as not in parts
        }
        self.shared.offer({0: "No other panel", **others})
        self.shared.select(followed if followed in others else 0)
        has_numbers = self.panel in parts
        self._limits.setVisible(has_numbers)
        self._sharing.setVisible(has_numbers and bool(others) and not followers)
        self._advice.setText(
            f"It is shared with {', '.join(followers)}." if has_numbers else OF_GROUPS
        )
        self._advice.setVisible(bool(followers) or not has_numbers)
        self._show_limits(self._scale_of(self._owner))

    def _texts_of(self, part: Part) -> dict[str, tuple[str, str]]:
        return {
            slot: one
            for slot, one in part.wording.slots.items()
            if slot.partition(" ")[0] == self.name
        }

    def _show_limits(self, scale: Scale) -> None:
        if scale != self._shown_scale:  # by Undo or a remedy, which ends any mistake
            self._shown_scale = scale
            self.error.clear()
            self.error.hide()
        for field, entry in self.numbers.items():
            value = getattr(scale, field)
            entry.setPlaceholderText("Auto")
            if not self.error.text():
                entry.show_text("" if value is None else f"{value:.12g}")

    def _share(self) -> None:
        """The limits on show go with it, unless the other panel has its own."""
        other = self.shared.value
        limits = self._scale_of(self._owner).model_dump(include=set(NUMBERS))
        scales_by_panel = {self.panel: self._scale_of(self.panel).changed(same_as=other)}
        if other and not self._scale_of(other).has_limits:
            scales_by_panel[other] = self._scale_of(other).changed(**limits)
        recipe = self.draft.recipe
        for panel, scale in scales_by_panel.items():
            recipe = arranging.with_panel(recipe, panel, **{self.name: scale})
        self.draft.save(recipe)

    def _edit(self) -> None:
        try:
            typed = {name: _number(entry.text()) for name, entry in self.numbers.items()}
            scales.check(scale := self._scale_of(self._owner).changed(**typed))
        except PuzzleboxError as error:
            self.error.setText(str(error))
            self.error.show()
            return
        self.error.clear()
        self.error.hide()
        self.draft.change_panel(self._owner, **{self.name: scale})
