"""Forms for the settings at some place in a design, and for the rows of parts inside them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from puzzlebox.core.paradigms.built.protocol import Protocol
from puzzlebox.gui.common.forms.fields import Field, Spec
from puzzlebox.gui.common.forms.form import Form, FormRow
from puzzlebox.gui.common.layouts import STRETCH, column, discard, holder, row
from puzzlebox.gui.common.widgets import button, icon_button, label, named, plain_tip, restyle
from puzzlebox.gui.experiments.editing.draft import Draft
from puzzlebox.gui.experiments.editing.strip import Cards, PartTools
from puzzlebox.models.base.settings import Settings
from puzzlebox.models.base.units import some_text


class DesignForm(Form):
    def __init__(
        self,
        draft: Draft,
        cls: type[Settings],
        names: Iterable[str] | None = None,
        fold: bool = True,
    ) -> None:
        self.draft = draft
        self.prefix = ""  # of its settings' paths, such as "phases.2."
        super().__init__(cls, self._set, names, fold=fold)
        self.validity_changed.connect(draft.validity_changed)

    def _follows_a_paper(self) -> bool:
        return not isinstance(self.draft.first.settings, Protocol)

    def _set(self, name: str, levels: list[Any]) -> None:
        self.draft.set_levels(self.prefix + name, levels)

    def _spec(self, name: str) -> Spec:
        return replace(
            super()._spec(name),
            offered=lambda kind: self.draft.offered(self.prefix + name, kind),
            factors=not self.draft.is_control,
        )

    def _field(self, name: str) -> Field:
        cls = self.cls.parts_of(name)
        if cls is None:
            return super()._field(name)
        kind = PartLines if self.cls.hints(name).get("rows") else PartCards
        return kind(self, name, cls)

    def show_at(self, prefix: str, settings: Settings) -> None:
        if prefix != self.prefix:
            self.forget_errors()
        self.prefix = prefix
        design = self.draft.design
        varied = {
            name: design.factors[prefix + name]
            for name in self.cls.model_fields
            if prefix + name in design.factors
        }
        self.show_values(dict(settings), varied)
        for name, entry in self.rows.items():
            is_elsewhere = name in varied and not entry.field.takes_several
            is_shared = self.draft.is_control and self.cls.hints(name).get("fixed", False)
            entry.field.setEnabled(not (is_elsewhere or is_shared))
            mistake = self.draft.mistakes.get(prefix + name, "")
            self._remark(name, mistake or (self._levels_text(name) if is_elsewhere else ""))
            restyle(entry.remark, "role", "error" if mistake else "help")
            if not self.cls.parts_of(name):
                restyle(entry.field, "mistaken", bool(mistake))
            if mistake and self.cls.hints(name).get("advanced") and self._advanced.isHidden():
                self._toggle_advanced()

    def _remark(self, name: str, text: str) -> None:
        self.rows[name].remark.setText(text)
        self.rows[name].remark.setVisible(bool(text))

    def _levels_text(self, name: str) -> str:
        levels = some_text(self.draft.design.names_of_levels(self.prefix + name), 6, "; ")
        return f"Varied ({levels}). Change it where the conditions are listed."


class LineForm(DesignForm):
    """Its fields stand side by side, under small captions."""

    def __init__(
        self,
        draft: Draft,
        cls: type[Settings],
        names: Iterable[str] | None = None,
        last: QWidget | None = None,
    ) -> None:
        self._last = last
        self._captions: list[QLabel] = []
        super().__init__(draft, cls, names)

    def _spec(self, name: str) -> Spec:
        return replace(super()._spec(name), compact=True)

    def _row(self, name: str, field: Field) -> FormRow:
        self._captions.append(label(self.cls.title_of(name), "help"))
        field.setFixedHeight(field.fontMetrics().height() + 15)
        whole = holder(column(self._captions[-1], field, STRETCH, spacing=2))
        whole.setToolTip(plain_tip(self.cls.model_fields[name].description or ""))
        if width := self.cls.hints(name).get("width"):
            whole.setFixedWidth(width)
        else:
            whole.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            whole.setMinimumWidth(90)
        return FormRow(field, label(role="error", wrap=True), label(role="error", wrap=True), whole)

    def _lay_out(self, fold: bool) -> None:
        line, below = row(spacing=4), row(spacing=4)
        for name, entry in self.rows.items():
            (below if self.cls.hints(name).get("below") else line).addWidget(entry.whole, 1)
        if self._last:
            line.addWidget(self._last, alignment=Qt.AlignmentFlag.AlignBottom)
        notes = (one for entry in self.rows.values() for one in (entry.error, entry.remark))
        self.setLayout(column(line, below, *notes, spacing=2))

    def show_captions(self, shown: bool) -> None:
        for caption in self._captions:
            caption.setVisible(shown)


class PartsField(Field):
    """A setting that is a row of parts. It edits the draft itself, since parts have paths."""

    wide = True
    help_first = True

    def __init__(self, form: DesignForm, name: str, cls: type[Settings]) -> None:
        super().__init__()
        self.draft = form.draft
        self.cls = cls
        self.title = form.cls.title_of(name)
        self._form = form
        self._name = name

    @property
    def path(self) -> str:
        return self._form.prefix + self._name


class PartLines(PartsField):
    """Every part on a line of its own."""

    def __init__(self, form: DesignForm, name: str, cls: type[Settings]) -> None:
        super().__init__(form, name, cls)
        self.lines: list[LineForm] = []
        self._what = self.title.lower().removesuffix("s")
        self._stack = column(spacing=4)
        add = button(
            f"Add {self._what}", lambda: self.draft.add(self.path, len(self.lines)), "plus", "quiet"
        )
        self.setLayout(column(self._stack, row(add, STRETCH), spacing=2))

    def show_levels(self, levels: Sequence[Any]) -> None:
        parts = levels[0]
        if len(self.lines) != len(parts):
            for line in self.lines:
                line.forget_errors()
        while len(self.lines) > len(parts):
            discard(self.lines.pop())
        while len(self.lines) < len(parts):
            number = len(self.lines) + 1
            remove = icon_button(
                f"Remove {self._what} {number}", "close", partial(self._remove, number)
            )
            self.lines.append(
                named(
                    LineForm(self.draft, self.cls, last=remove),
                    f"{self._what.capitalize()} {number}",
                )
            )
            self._stack.addWidget(self.lines[-1])
        for n, (line, part) in enumerate(zip(self.lines, parts, strict=True)):
            line.show_at(f"{self.path}.{n + 1}.", part)
            has_two_lines = any(part.hints(name).get("below") for name in part.in_use())
            line.show_captions(n == 0 or has_two_lines or part.in_use() != parts[n - 1].in_use())
            line.setContentsMargins(0, 0, 0, 12 if has_two_lines else 0)

    def _remove(self, number: int) -> None:
        self.draft.remove(self.path, number)


class PartCards(PartsField):
    """A row of cards, above the form of the selected one."""

    labelled = False

    def __init__(self, form: DesignForm, name: str, cls: type[Settings]) -> None:
        super().__init__(form, name, cls)
        self.tools = PartTools(self.draft, self.title)
        self.tools.selected.connect(self.refresh)
        self._cards = Cards(self.draft, self.tools)
        self.form = DesignForm(self.draft, cls)
        self.setLayout(column(self._cards, self.form))

    def show_levels(self, levels: Sequence[Any]) -> None:
        self.refresh()

    def refresh(self) -> None:
        self.tools.show_at(self.path)
        self._cards.refresh()
        number = self.tools.number
        self.form.setVisible(number > 0)
        if number:
            self.form.show_at(f"{self.path}.{number}.", self.draft.parts(self.path)[number - 1])
        else:
            self.form.forget_errors()
