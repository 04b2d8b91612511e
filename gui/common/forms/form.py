"""A settings class as rows of labelled fields, with each error beside its field."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from puzzlebox.gui.common import theme
from puzzlebox.gui.common.forms.fields import Field, Spec, field_for
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import button, label
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.settings import SettingError, Settings

Commit = Callable[[str, list[Any]], object]  # (setting, its levels); raises if they will not do
OURS = "The paper does not state this; the default is our choice."


@dataclass
class FormRow:
    field: Field
    error: QLabel  # why what was typed has not been saved
    remark: QLabel  # on the value that is saved
    whole: QWidget


class Form(QWidget):
    validity_changed = Signal()

    def __init__(
        self,
        cls: type[Settings],
        commit: Commit,
        names: Iterable[str] | None = None,
        label_width: int = 168,
        fold: bool = True,
    ) -> None:
        super().__init__()
        self.cls = cls
        self._commit = commit
        self._label_width = label_width
        self.rows: dict[str, FormRow] = {}
        for name in cls.model_fields if names is None else names:
            if cls.model_fields[name].title:
                field = self._field(name)
                field.edited.connect(partial(self._edited, name))
                self.rows[name] = self._row(name, field)
        self._lay_out(fold)
        for entry in self.rows.values():
            entry.error.hide()
            entry.remark.hide()

    def _spec(self, name: str) -> Spec:
        kind = self.cls.model_fields[name].annotation
        return Spec(self.cls.title_of(name), kind, self.cls.hints(name))

    def _field(self, name: str) -> Field:
        return field_for(self._spec(name))

    def _follows_a_paper(self) -> bool:
        return True

    def _row(self, name: str, field: Field) -> FormRow:
        error, remark = label(role="error", wrap=True), label(role="error", wrap=True)
        body = column(field, error, remark, spacing=4)
        notes = [self.cls.model_fields[name].description or ""]
        if self.cls.hints(name).get("ours") and self._follows_a_paper():
            notes.append(OURS)
        if any(notes):
            body.insertWidget(
                0 if field.help_first else -1, label(" ".join(notes).strip(), "help", True)
            )
        if not field.labelled:
            return FormRow(field, error, remark, holder(body))
        title = label(self.cls.title_of(name), wrap=True)
        title.setBuddy(field)
        if field.wide:
            return FormRow(field, error, remark, holder(column(title, body, spacing=4)))
        title.setFixedWidth(self._label_width)
        title.setContentsMargins(0, 5, 0, 0)
        title.setAlignment(Qt.AlignmentFlag.AlignTop)
        body.addStretch()
        return FormRow(field, error, remark, holder(row(title, (body, 1))))

    def _lay_out(self, fold: bool) -> None:
        plain, advanced = column(spacing=12), column(spacing=12)
        for name, entry in self.rows.items():
            is_folded = fold and self.cls.hints(name).get("advanced")
            (advanced if is_folded else plain).addWidget(entry.whole)
        self._advanced = holder(advanced)
        self._fold = button("Advanced", self._toggle_advanced, "chevron-right", "quiet")
        self.setLayout(column(plain, row(self._fold, STRETCH), self._advanced, spacing=SPACE))
        self._advanced.hide()
        self._fold.setVisible(advanced.count() > 0)

    def _toggle_advanced(self) -> None:
        opening = self._advanced.isHidden()
        self._advanced.setVisible(opening)
        self._fold.setIcon(theme.icon("chevron-down" if opening else "chevron-right", "accent"))

    @property
    def is_valid(self) -> bool:
        return not any(one.error.text() and not one.whole.isHidden() for one in self.rows.values())

    def show_values(
        self, values: Mapping[str, Any], factors: Mapping[str, list[Any]] | None = None
    ) -> None:
        """A field that is being corrected keeps what was typed in it."""
        levels = {name: [value] for name, value in values.items()} | dict(factors or {})
        for name, entry in self.rows.items():
            if not entry.error.text():
                entry.field.show_levels(levels[name][: None if entry.field.takes_several else 1])
            entry.whole.setVisible(self.cls.applies(name, levels))

    def forget_errors(self) -> None:
        for name in self.rows:
            self._say(name, "")

    def _say(self, name: str, text: str) -> None:
        self.rows[name].error.setText(text)
        self.rows[name].error.setVisible(bool(text))

    def _edited(self, name: str) -> None:
        self._say(name, "")
        try:
            self._commit(name, self.rows[name].field.levels())
        except PuzzleboxError as error:
            self._say(name, error.reason if isinstance(error, SettingError) else str(error))
        self.validity_changed.emit()
