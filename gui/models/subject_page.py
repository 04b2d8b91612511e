"""What the pages of all kinds of subject share, and the page of a simulated one."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from puzzlebox.core.project import subjects
from puzzlebox.core.project.subjects import SubjectEntry
from puzzlebox.core.strategies.learners import LEARNERS
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.core.strategies.subject import STRATEGIES, parameters_of
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.forms.form import Form
from puzzlebox.gui.common.layouts import Item, card, clear, column, row, scrolled
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.widgets import Name, label, more_button
from puzzlebox.gui.models.history import History
from puzzlebox.models.protocol.spec import SubjectSpec


class SubjectPage(QWidget):
    def __init__(self, study: Study, subject: SubjectEntry) -> None:
        super().__init__()
        self.study, self.subject = study, subject
        self.name = Name(lambda name: subjects.save(study.editor, replace(self.subject, name=name)))
        self.about = label(role="muted", wrap=True)
        self.form = Form(type(subject.spec), self._change)
        self.history = History(study)
        self.more = more_button(
            "More actions", {"Duplicate": self._duplicate, "Remove from the study…": self._remove}
        )

    def lay_out(self, *items: Item, main: QWidget | None = None) -> None:
        heading = column(
            row((self.name, 1), *([main] if main else []), self.more), self.about, spacing=0
        )
        self.setLayout(
            column(
                scrolled(column(heading, *items, (self.history, 1), spacing=12, margin=2 * SPACE))
            )
        )

    def show_subject(self, subject: SubjectEntry) -> None:
        if subject.id != self.subject.id:
            self.form.forget_errors()
        self.subject = subject
        self.name.show_name(subject.name)
        self.form.show_values(dict(subject.spec))
        self.history.show_subject(subject.name)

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
        self.parameters: Form | None = None
        self._place, self._source = column(), label(role="help", wrap=True)
        self._learner = card(label("The learner's settings", "heading"), self._place, self._source)
        self.lay_out(card(self.form), self._learner, label(why, "help", wrap=True))

    @property
    def spec(self) -> SimulatedSpec:
        assert isinstance(self.subject.spec, SimulatedSpec)
        return self.subject.spec

    def show_subject(self, subject: SubjectEntry) -> None:
        super().show_subject(subject)
        strategy, cls = self.spec.strategy, parameters_of(self.spec.strategy)
        self.about.setText(STRATEGIES[strategy].about)
        self._learner.setVisible(strategy in LEARNERS)
        if strategy in LEARNERS:
            if not self.parameters or self.parameters.cls is not cls:
                clear(self._place)
                self.parameters = Form(cls, self._change_parameter)
                self._place.addWidget(self.parameters)
            self.parameters.show_values(dict(cls.checked(self.spec.parameters)))
            self._source.setText(
                f"{LEARNERS[strategy].source}. Settings not said to be published are ours."
            )

    def _change(self, name: str, levels: list[Any]) -> None:
        kept = {} if name == "strategy" else self.spec.parameters
        self.save(self.spec.changed(parameters=kept, **{name: levels[0]}))

    def _change_parameter(self, name: str, levels: list[Any]) -> None:
        self.save(self.spec.changed(parameters={**self.spec.parameters, name: levels[0]}))


class PersonPage(SubjectPage):
    def __init__(self, study: Study, subject: SubjectEntry) -> None:
        super().__init__(study, subject)
        self.about.setText("People who sit an experiment in this window, one session each.")
        how = (
            "Tick this subject in an experiment and press Run. On the Run tab, press Test a participant, "
            "type a participant code, and hand the computer over. "
            "A person reads what a model would read, one trial at a "
            "time, and answers by key, by click or by drawing. Response times are recorded.\n\n"
            "Unlike a model, a person remembers probes and cannot look back at earlier trials."
        )
        self.lay_out(card(label(how, wrap=True)), card(self.form))
