"""The exact conversation that a subject will get, and how its trials are balanced."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from puzzlebox.core.design.design import Design
from puzzlebox.core.design.preview import Preview, preview
from puzzlebox.core.paradigms.base import Balance
from puzzlebox.core.project import stimuli
from puzzlebox.core.project.file import Project
from puzzlebox.gui.common.background import Latest, on_refusal
from puzzlebox.gui.common.layouts import column, holder, row, tabbed
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.tables import TextTable
from puzzlebox.gui.common.transcript import Transcript
from puzzlebox.gui.common.widgets import Choice, label, spin_box
from puzzlebox.gui.experiments.check import CheckPage
from puzzlebox.models.base.progress import OnProgress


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
        self.conversation, self.balance = Transcript("Preview"), TextTable("Balance")
        self._about = label(role="help", wrap=True)
        self.check = CheckPage(study, save)
        self.views, pages = tabbed(
            {"Preview": self.conversation, "Balance": self.balance, "Design check": self.check}
        )
        self.views.currentChanged.connect(self._show_trial)
        self.condition.on_change(self._update)
        self.session.valueChanged.connect(self._update)
        self.trial.valueChanged.connect(self._show_trial)
        self._pickers = holder(column(self.condition, row((self.session, 1), (self.trial, 1))))
        self.setLayout(column(self.views, self._pickers, (pages, 1), self._about, margin=12))

    def show_design(self, design: Design) -> None:
        self.design = design
        self.condition.offer({condition.name: condition.name for condition in design.conditions()})
        self.condition.setVisible(self.condition.count() > 1)
        self.session.setMaximum(design.sessions)
        self._update()

    def _update(self) -> None:
        design, condition, session = self.design, self.condition.value, self.session.value()

        def work(project: Project, on_progress: OnProgress) -> Preview | None:
            return preview(stimuli.freeze(project, design), condition, session) if design else None

        self._latest.start(self.study.elsewhere(work))

    def _show(self, shown: Preview | None) -> None:
        first_look = shown and not (self.shown and len(self.shown.requests) == len(shown.requests))
        self.shown = shown
        self.balance.show_rows(*(shown.balance if shown else Balance([], [])))
        if shown and first_look:  # the last trial is the one that shows the whole history
            self.trial.setMaximum(len(shown.requests))
            self.trial.setSuffix(f" of {len(shown.requests):,}")
            self.trial.setValue(len(shown.requests) if shown.requests[-1].history else 1)
        self._show_trial()

    def _show_trial(self) -> None:
        scrolled = self.conversation.verticalScrollBar().value()
        self.conversation.show_messages(
            self.shown.conversation(self.trial.value()) if self.shown else []
        )
        self.conversation.verticalScrollBar().setValue(scrolled)
        self.trial.setEnabled(self.views.currentIndex() == 0)
        self._pickers.setVisible(self.views.currentIndex() < 2)
        if self.views.currentIndex() == 2 and self.design:
            self.check.show_design(self.design)
        about = (
            "Everything the subject reads on this trial, if it has been right so far.",
            "This session's trials; Left and Right count where the correct item stands.",
            "Simple strategies, played on this design with no model call.",
        )[self.views.currentIndex()]
        self._about.setText(
            about if self.shown else "There is no preview until the design can be run."
        )
