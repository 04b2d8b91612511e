"""A settings class as rows of labelled fields, with each error beside its field."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QLabel, QWidget

from puzzlebox.gui.common import theme
from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.forms.fields import Field, Spec, field_for
from puzzlebox.gui.common.layouts import STRETCH, clear, column, holder, row
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import button, icon_button, label
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import SettingError, Settings

Commit = Callable[[str, list[Any]], object]  # (setting, its levels); raises if they will not do
Sets = Callable[[str], list[str]]
OURS = "The paper does not state this; the default is our choice."


@dataclass
class FormRow:
    field: Field
    error: QLabel
    whole: QWidget


class Form(QWidget):
    validity_changed = Signal()

    def __init__(
        self,
        cls: type[Settings],
        commit: Commit,
        names: Iterable[str] | None = None,
        sets: Sets = lambda kind: [],
        factors: bool = False,
        label_width: int = 168,
        fold: bool = True,
    ) -> None:
        super().__init__()
        self.cls, self._commit = cls, commit
        self.rows: dict[str, FormRow] = {}
        plain, advanced = column(spacing=12), column(spacing=12)
        for name in cls.model_fields if names is None else names:
            info, hints = cls.model_fields[name], cls.hints(name)
            if not info.title:
                continue
            part = cls.parts_of(name)
            spec = Spec(info.title, info.annotation, hints, sets, factors)
            field = Parts(part, spec) if part else field_for(spec)
            field.edited.connect(partial(self._edited, name))
            self.rows[name] = self._row(field, spec, info.description or "", label_width)
            (advanced if fold and hints.get("advanced") else plain).addWidget(self.rows[name].whole)
        self._advanced = holder(advanced)
        self._fold = button("Advanced", self._toggle_advanced, "chevron-right", "quiet")
        self.setLayout(column(plain, row(self._fold, STRETCH), self._advanced, spacing=SPACE))
        self._advanced.hide()
        self._fold.setVisible(advanced.count() > 0)

    @staticmethod
    def _row(field: Field, spec: Spec, help_text: str, label_width: int) -> FormRow:
        error = label(role="error", wrap=True)
        notes = " ".join(filter(None, [help_text, OURS * spec.hints.get("ours", False)]))
        body = column(field, error, *([label(notes, "help", True)] if notes else []), spacing=4)
        title = label(spec.title if field.labelled else "", wrap=True)
        title.setBuddy(field)
        if not field.labelled:
            whole = holder(body)
        elif field.wide:
            whole = holder(column(title, body, spacing=4))
        else:
            title.setFixedWidth(label_width)
            title.setContentsMargins(0, 5, 0, 0)
            title.setAlignment(Qt.AlignmentFlag.AlignTop)
            body.addStretch()
            whole = holder(row(title, (body, 1)))
        error.hide()
        return FormRow(field, error, whole)

    def _toggle_advanced(self) -> None:
        opening = self._advanced.isHidden()
        self._advanced.setVisible(opening)
        self._fold.setIcon(theme.icon("chevron-down" if opening else "chevron-right", "accent"))

    @property
    def is_valid(self) -> bool:
        forms = [self, *self.findChildren(Form)]
        return not any(
            r.error.text() and not r.whole.isHidden() for f in forms for r in f.rows.values()
        )

    def show_values(
        self, values: Mapping[str, Any], factors: Mapping[str, list[Any]] | None = None
    ) -> None:
        """A field that is being corrected keeps what was typed in it."""
        levels = {name: [value] for name, value in values.items()} | dict(factors or {})
        for name, entry in self.rows.items():
            if not entry.error.text():
                entry.field.show_levels(levels[name])
            entry.whole.setVisible(self.cls.applies(name, levels))

    def forget_errors(self) -> None:
        for form in [self, *self.findChildren(Form)]:
            for name in form.rows:
                form._say(name, "")

    def _say(self, name: str, text: str) -> None:
        self.rows[name].error.setText(text)
        self.rows[name].error.setVisible(bool(text))

    def _edited(self, name: str) -> None:
        self._say(name, "")
        try:
            self._commit(name, self.rows[name].field.levels())
        except PuzzleboxError as error:
            self._say(name, error.reason if isinstance(error, SettingError) else str(error))
        form: QWidget | None = self
        while form is not None:
            if isinstance(form, Form):
                form.validity_changed.emit()
            form = form.parentWidget()


class Parts(Field):
    """A row of cards, such as a session's phases, above the form of the selected one."""

    labelled = False

    def __init__(self, cls: type[Settings], spec: Spec) -> None:
        super().__init__()
        self.cls = cls
        self.parts: list[Settings] = []
        self.current = 0
        self._cards, self._group = Flow(down=SPACE), QButtonGroup(self)
        self._group.idClicked.connect(self._select)
        self.form = Form(cls, self._change, sets=spec.sets)
        self._earlier = icon_button("Move earlier", "arrow-left", lambda: self._move(-1))
        self._later = icon_button("Move later", "arrow-right", lambda: self._move(1))
        self._remove = icon_button("Remove", "trash-can-outline", self._delete)
        add = button(f"Add {spec.title.lower().removesuffix('s')}", self._add, "plus", "quiet")
        tools = row(add, STRETCH, self._earlier, self._later, self._remove, spacing=0)
        self.setLayout(column(self._cards, tools, self.form))

    def show_levels(self, levels: Sequence[Any]) -> None:
        self.parts = [self.cls.checked(dict(part)) for part in levels[0]]
        self.current = max(min(self.current, len(self.parts) - 1), 0)
        if len(self._group.buttons()) != len(self.parts):
            for old in self._group.buttons():
                self._group.removeButton(old)
            clear(self._cards)
            for index in range(len(self.parts)):
                self._group.addButton(card := button(""), index)
                card.setCheckable(True)
                self._cards.addWidget(card)
        for index, part in enumerate(self.parts):
            heading, summary = part.card()
            self._group.button(index).setText(
                f"{index + 1}. {heading}\n{summary[:36]}".replace("&", "&&")
            )
        self.form.setVisible(bool(self.parts))
        if self.parts:
            self._group.button(self.current).setChecked(True)
            self.form.show_values(dict(self.parts[self.current]))
        self._earlier.setEnabled(self.current > 0)
        self._later.setEnabled(self.current < len(self.parts) - 1)
        self._remove.setEnabled(bool(self.parts))

    def levels(self) -> list[Any]:
        return [[part.model_dump(mode="json") for part in self.parts]]

    def _select(self, index: int) -> None:
        self.current = index
        self.form.forget_errors()
        self.show_levels([self.parts])

    def _commit(self, current: int) -> None:
        self._select(current)
        self.edited.emit()

    def _change(self, name: str, levels: list[Any]) -> None:
        self.parts[self.current] = self.parts[self.current].changed(**{name: levels[0]})
        self.show_levels([self.parts])
        self.edited.emit()

    def _add(self) -> None:
        position = min(self.current + 1, len(self.parts))
        self.parts.insert(position, self.cls())
        self._commit(position)

    def _move(self, step: int) -> None:
        self.parts.insert(self.current + step, self.parts.pop(self.current))
        self._commit(self.current + step)

    def _delete(self) -> None:
        del self.parts[self.current]
        self._commit(self.current)
