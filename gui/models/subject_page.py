"""What the pages of all kinds of subject share, and the page of a simulated one."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from puzzlebox.core.project import subjects
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.gui import dialogs
from puzzlebox.gui.forms.form import Form
from puzzlebox.gui.study import Study
from puzzlebox.gui.theme import SPACE
from puzzlebox.gui.widgets import (
    STRETCH,
    Item,
    Name,
    card,
    column,
    label,
    more_button,
    row,
    scrolled,
)
from puzzlebox.models.simulated import STRATEGIES
from puzzlebox.models.specs import SimulatedSpec, SubjectSpec


class SubjectPage(QWidget):
    def __init__(self, study: Study, subject: SubjectEntry) -> None:
        super().__init__()
        self.study, self.subject = study, subject
        self.name = Name(lambda name: subjects.save(study.editor, replace(self.subject, name=name)))
        self.about = label(role="muted", wrap=True)
        self.form = Form(type(subject.spec), self._change)
        self.more = more_button(
            "More actions", {"Duplicate": self._duplicate, "Remove from the study…": self._remove}
        )

    def lay_out(self, *items: Item, main: QWidget | None = None) -> None:
        heading = column(
            row((self.name, 1), *([main] if main else []), self.more), self.about, spacing=0
        )
        self.setLayout(
            column(scrolled(column(heading, *items, STRETCH, spacing=12, margin=2 * SPACE)))
        )

    def show_subject(self, subject: SubjectEntry) -> None:
        if subject.id != self.subject.id:
            self.form.forget_errors()
        self.subject = subject
        self.name.show_name(subject.name)
        self.form.show_values(dict(subject.spec))

    def save(self, spec: SubjectSpec) -> None:
        subjects.save(self.study.editor, replace(self.subject, spec=spec))

    def _change(self, name: str, levels: list[Any]) -> None:
        self.save(self.subject.spec.changed(**{name: levels[0]}))

    def _duplicate(self) -> None:
        copy = subjects.add(self.study.editor, f"{self.subject.name} copy", self.subject.spec)
        self.study.reveal.emit("Models", ("subjects", copy.id))

    def _remove(self) -> None:
        question = (
            f"Remove “{self.subject.name}” from this study? Its runs, and any downloaded files, "
            "are kept."
        )
        if dialogs.ask(self, question, "Remove"):
            subjects.delete(self.study.editor, self.subject.id)


class SimulatedPage(SubjectPage):
    def __init__(self, study: Study, subject: SubjectEntry) -> None:
        super().__init__(study, subject)
        why = (
            "A simulated subject follows a known rule and sees only what a model would see. Run it "
            "beside a model to learn what that rule alone would score. Its results are marked as "
            "simulated everywhere. On ARC it guesses."
        )
        self.lay_out(card(self.form), label(why, "help", wrap=True))

    def show_subject(self, subject: SubjectEntry) -> None:
        super().show_subject(subject)
        assert isinstance(subject.spec, SimulatedSpec)
        self.about.setText(STRATEGIES[subject.spec.strategy].about)
