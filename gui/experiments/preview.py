"""The exact conversation that a subject will get, and how its trials are balanced."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFrame

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.preview import Preview, preview
from puzzlebox.core.paradigms.base import Balance
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.flow import Flow
from puzzlebox.gui.common.layouts import clear, column, holder, row, tabbed
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.transcript import Transcript
from puzzlebox.gui.common.widgets import Choice, button, label, named, spin_box
from puzzlebox.gui.experiments.check import CheckPage
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import points_text


class PreviewPane(QFrame):
    def __init__(self, study: Study, save: Callable[[Design], None]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.study = study
        self.design: Design | None = None
        self.shown: Preview | None = None
        # The editor says what is wrong with a design that is refused.
        self._latest = Latest(self, self._show, on_refusal(lambda reason: self._show(None)))
        self.condition = Choice("Condition")
        self.session = spin_box("Session to preview", 1, 1, "Session ")
        self.trial = spin_box("Trial to preview", 1, 1, "Trial ")
        self.conversation, self.balance = Transcript("Preview", study.project), TextTable("Balance")
        self._answers: dict[int, str] = {}  # by trial: those that the user has given
        self._next_trial = 0  # to turn to, once an answer has been followed
        self._responses = Flow(across=4)
        self._following = holder(self._responses)
        self._about = label(role="help", wrap=True)
        self.check = CheckPage(study, save)
        self.views, pages = tabbed(
            {"Preview": self.conversation, "Balance": self.balance, "Design check": self.check}
        )
        bar = self.conversation.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))  # where this trial is
        self.views.currentChanged.connect(self._show_trial)
        self.condition.on_change(self._forget_answers)
        self.session.valueChanged.connect(self._forget_answers)
        self.trial.valueChanged.connect(self._show_trial)
        self._pickers = holder(column(self.condition, row((self.session, 1), (self.trial, 1))))
        self.setLayout(
            column(self.views, self._pickers, (pages, 1), self._following, self._about, margin=12)
        )

    def start_afresh(self) -> None:
        """For another experiment."""
        self._answers = {}
        self.shown = None

    def _forget_answers(self) -> None:
        self._answers = {}
        self._update()

    def _follow(self, answer: str) -> None:
        trial = self.trial.value()
        self._answers = {n: one for n, one in self._answers.items() if n < trial} | {trial: answer}
        self._next_trial = trial + 1
        self._update()

    def show_design(self, design: Design) -> None:
        self.design = design
        self.condition.offer({condition.name: condition.name for condition in design.conditions()})
        self.condition.setVisible(self.condition.count() > 1)
        self.session.setMaximum(design.sessions)
        self._update()

    def _update(self) -> None:
        design, condition, session = self.design, self.condition.value, self.session.value()
        answers = self._answers

        def work(project: Project, on_progress: OnProgress) -> Preview | None:
            return (
                preview(stimuli.freeze(project, design), condition, session, answers)
                if design
                else None
            )

        self._latest.start(self.study.elsewhere(work))

    def _show(self, shown: Preview | None) -> None:
        first_look = shown and not (self.shown and len(self.shown.requests) == len(shown.requests))
        self.shown = shown
        balance = shown.balance if shown else Balance([], [])
        self.balance.show_rows(balance.headings, balance.rows)
        self.trial.setSuffix(f" of {len(shown.requests):,}" if shown else "")
        if shown:
            self.trial.setMaximum(len(shown.requests))
            if self._next_trial:
                self.trial.setValue(self._next_trial)
            elif first_look and not self._answers:
                self.trial.setValue(1)
        self._next_trial = 0
        self._show_trial()

    def _show_trial(self) -> None:
        self.conversation.show_messages(
            self.shown.conversation(self.trial.value()) if self.shown else []
        )
        self.conversation.moveCursor(QTextCursor.MoveOperation.End)  # which is this trial
        self._offer_answers()
        self.trial.setEnabled(self.views.currentIndex() == 0)
        self._pickers.setVisible(self.views.currentIndex() < 2)
        if self.views.currentIndex() == 2 and self.design:
            self.check.show_design(self.design)
        about = (
            self._trial_text(),
            (self.shown and self.shown.balance.about)
            or "This session's trials, and where the right option stands. If none is right, the "
            "one that you listed first is counted.",
            "Simple strategies, played on this design with no model call.",
        )[self.views.currentIndex()]
        self._about.setText(
            about if self.shown else "There is no preview until the design can be run."
        )

    def _offer_answers(self) -> None:
        clear(self._responses)
        answers = self.shown.possible_answers(self.trial.value()) if self.shown else []
        self._following.setVisible(bool(answers) and self.views.currentIndex() == 0)
        self._responses.addWidget(label("Answer:", "help"))
        for answer in answers:
            chip = button(" ".join(answer[:24].split()), partial(self._follow, answer), role="chip")
            self._responses.addWidget(named(chip, f"Answer {answer}"))
        if self._answers:
            self._responses.addWidget(
                button("Forget my answers", self._forget_answers, role="quiet")
            )

    def _trial_text(self) -> str:
        if not (self.shown and self._answers):
            text = "Everything the subject is shown on this trial, if it has been right so far."
            has_answers = self.shown and self.shown.possible_answers(self.trial.value())
            return f"{text} Click an answer to see what follows it." if has_answers else text
        number = min(max(self._answers), len(self.shown.records))
        record = self.shown.records[number - 1]
        results = [
            f"“{record.outcome.feedback[:80]}”" if record.outcome.feedback else "no feedback"
        ]
        if record.outcome.points is not None:
            results.append(points_text(record.outcome.points))
        return (
            f"On trial {number}, “{record.response.text[:40]}” got {' and '.join(results)}. "
            "Other trials show an example answer, which is the right one if there is one."
        )
